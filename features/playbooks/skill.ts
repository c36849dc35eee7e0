import { byId } from '../../core/common/schemas';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { activatePlaybook, assessPlaybook } from './approval';
import { createPlaybook, stopPlaybook } from './editing';
import { draftFromFix, playbookFromFix } from './from-fix';
import { playbookInput } from './input';
import { findPlaybook, nameOf, SUBMIT } from './records';
import {
  getPlaybook,
  listPlaybookRuns,
  listPlaybooks,
  playbookDetail,
  playbookFilter,
  playbookRunView,
  playbookSummary,
} from './views';

const right = 'use-assistant';

const list = defineFunction({
  name: 'list-playbooks',
  description: 'List playbooks, newest first.',
  input: playbookFilter,
  output: pageOf(playbookSummary),
  right,
  effect: 'read',
  route: { method: 'GET', path: '/v1/playbooks' },
  handler: ({ db, actor }, filter) => listPlaybooks(db, actor, filter),
});

const get = defineFunction({
  name: 'get-playbook',
  description: "A playbook's trigger, plan, limits and approval.",
  input: byId,
  output: playbookDetail,
  right,
  effect: 'read',
  notEvidence: true,
  route: { method: 'GET', path: '/v1/playbooks/:id' },
  handler: ({ db, actor }, { id }) => getPlaybook(db, actor, id),
});

const listRuns = defineFunction({
  name: 'list-playbook-runs',
  description: 'What a playbook did about each alarm that it matched, newest first.',
  input: pageRequest.extend(byId.shape),
  output: pageOf(playbookRunView),
  right,
  effect: 'read',
  route: { method: 'GET', path: '/v1/playbooks/:id/runs' },
  handler: ({ db, actor }, input) => listPlaybookRuns(db, actor, input),
});

const draft = defineFunction({
  name: 'draft-playbook',
  description: 'Draft a playbook. It sends nothing until it is submitted and a person approves it.',
  input: playbookInput,
  right,
  effect: 'note',
  handler: async (context, input) => ({ id: await createPlaybook(context, input) }),
});

const submit = defineFunction({
  name: SUBMIT,
  description: 'Ask a person to approve a playbook, so that it runs by itself from then on.',
  input: byId,
  right,
  effect: { assess: (context, { id }) => assessPlaybook(context, id) },
  handler: (context, { id }) => activatePlaybook(context, id),
});

const suspend = defineFunction({
  name: 'suspend-playbook',
  description: 'Stop a playbook until it is approved again. A run that has already sent a command finishes.',
  input: byId,
  output: playbookDetail,
  right,
  effect: {
    // It names no targets, so that a freeze on its nodes cannot keep anyone from stopping it.
    async assess({ db, actor }, { id }) {
      return {
        effect: 'write',
        reason: `${nameOf(await findPlaybook(db, actor, id))} would stop fixing its alarm.`,
      };
    },
  },
  route: { method: 'POST', path: '/v1/playbooks/:id/suspend' },
  async handler({ db, actor }, { id }) {
    await stopPlaybook(db, actor, id, 'suspended');
    return getPlaybook(db, actor, id);
  },
});

const fromFix = defineFunction({
  name: 'get-playbook-from-fix',
  description: "A playbook that would repeat an approved fix, by the approval's id. Nothing is stored.",
  input: byId,
  output: playbookFromFix,
  right,
  effect: 'read',
  notEvidence: true,
  route: { method: 'GET', path: '/v1/approvals/:id/playbook' },
  handler: ({ db, actor }, { id }) => draftFromFix(db, actor, id),
});

export const skill = {
  name: 'playbooks',
  description: 'Fixes that are approved once, and then run by themselves when their alarm comes.',
  folder: __dirname,
  functions: [list, get, listRuns, fromFix, draft, submit, suspend],
} satisfies Skill;
