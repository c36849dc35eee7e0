import { z } from 'zod';
import { requireFound } from '../../core/common/errors';
import { findNode, objectRef } from '../../core/estate/objects';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { assessCommands, command, rationale } from './commands';
import { executeFleetCommand } from './fleet';
import { commandSender, resultOf, timeoutSeconds } from './sending';

const executeSshCommand = defineFunction({
  name: 'execute-ssh-command',
  description:
    'Run a command on one node. A plain read runs at once, but a script, a variable or a change needs approval. On a network device you are already in its CLI, with paging off. On frr, `linux: COMMAND` uses its Linux shell.',
  input: z.object({
    node: objectRef,
    command,
    rationale,
    timeoutSeconds: timeoutSeconds.optional(),
  }),
  right: 'use-assistant',
  remote: true,
  effect: {
    usually: 'by command',
    assess: async ({ db, actor }, input) => ({
      ...(await assessCommands(db, [await findNode(db, actor, input.node)], [input.command])),
      rationale: input.rationale,
    }),
  },
  async handler(context, input) {
    const send = await commandSender(context, input);
    return resultOf(
      context,
      await send(requireFound(context.assessment.targets?.[0], 'The node'), input.command),
    );
  },
});

export const functions = [executeSshCommand, executeFleetCommand];

export const skill = {
  name: 'ssh',
  description: 'Load it before you change a network device. Reading needs no skill.',
  folder: __dirname,
  functions,
} satisfies Skill;
