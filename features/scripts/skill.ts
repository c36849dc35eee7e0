import { z } from 'zod';
import { pageOf } from '../../core/store/page';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { delegate } from '../../engine/loop/delegation';
import { scriptPrompt } from '../../engine/tasks/run-settings';
import { scriptSource, syntaxErrorIn } from './evaluate';
import { executeTool, getNodeTools } from './host-tools';
import { prepareScript, scriptRequest } from './jobs';
import {
  deleteScript,
  findScript,
  libraryScript,
  listScripts,
  requireValidScript,
  saveScript,
  scriptFilter,
  scriptInput,
  scriptName,
  scriptNamed,
  scriptSummary,
} from './library';
import { startScript } from './tasks';

const byName = z.object({ name: scriptName });

const check = defineFunction({
  name: 'check-script',
  description: "Check a script's syntax without running it.",
  input: z.object({ source: scriptSource }),
  output: z.object({ valid: z.boolean(), error: z.string().optional() }),
  right: 'use-assistant',
  effect: 'read',
  notEvidence: true,
  remote: true,
  route: { method: 'POST', path: '/v1/scripting/check' },
  async handler(_, { source }) {
    const error = await syntaxErrorIn(source);
    return { valid: error === undefined, error };
  },
});

const run = defineFunction({
  name: 'run-script',
  description:
    'Run a library script by name, or source of your own. Each change that it makes needs approval. Over HTTP it starts a task, and returns its id.',
  input: scriptRequest,
  right: 'use-assistant',
  effect: 'note',
  output: z.object({ id: z.int() }),
  route: { method: 'POST', path: '/v1/scripting/run', status: 202 },
  async handler(context, request): Promise<unknown> {
    if (!context.call) return startScript(context, request);
    const script = await prepareScript(context, request);
    return delegate(context, {
      task: scriptPrompt(script),
      instructions: '',
      model: { slot: 'delegation' },
      script,
    });
  },
});

const list = defineFunction({
  name: 'list-scripts',
  description: 'List the script library.',
  input: scriptFilter,
  output: pageOf(scriptSummary),
  right: 'use-assistant',
  effect: 'read',
  notEvidence: true,
  route: { method: 'GET', path: '/v1/scripts' },
  handler: ({ db }, filter) => listScripts(db, filter),
});

const get = defineFunction({
  name: 'get-script',
  description: 'Read a library script.',
  input: byName,
  output: libraryScript,
  right: 'use-assistant',
  effect: 'read',
  notEvidence: true,
  route: { method: 'GET', path: '/v1/scripts/:name' },
  handler: ({ db }, { name }) => findScript(db, name),
});

// A library script runs with the rights of whoever starts it, so only admins may change one.
const save = defineFunction({
  name: 'save-script',
  description: 'Add a script to the library, or replace the one of that name. For admins.',
  input: scriptInput,
  output: scriptSummary.pick({ id: true }),
  right: 'administer',
  route: { method: 'PUT', path: '/v1/scripts/:name' },
  effect: {
    async assess(context, { name, source }) {
      await requireValidScript(context, source);
      const verb = (await scriptNamed(context.db, name)) ? 'replaces' : 'adds';
      return { effect: 'write', reason: `It ${verb} the library script ${name}.`, command: source };
    },
  },
  handler: saveScript,
});

const remove = defineFunction({
  name: 'delete-script',
  description: 'Remove a script from the library. For admins.',
  input: byName,
  right: 'administer',
  route: { method: 'DELETE', path: '/v1/scripts/:name' },
  effect: {
    async assess({ db }, { name }) {
      return {
        effect: 'write',
        reason: `It deletes the library script ${(await findScript(db, name)).name}.`,
      };
    },
  },
  handler: ({ db }, { name }) => deleteScript(db, name),
});

export const skill = {
  name: 'scripting',
  description: "Check, run and keep JavaScript that calls functions; run a node's named commands.",
  folder: __dirname,
  functions: [check, run, list, get, save, remove, getNodeTools, executeTool],
} satisfies Skill;
