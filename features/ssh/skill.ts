import { z } from 'zod';
import { requireFound } from '../../core/common/errors';
import { findNode, objectRef } from '../../core/estate/objects';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { assessCommands, command } from './commands';
import { executeFleetCommand } from './fleet';
import { commandSender, resultOf, timeoutSeconds } from './sending';

const executeSshCommand = defineFunction({
  name: 'execute-ssh-command',
  description:
    'Run a command on one node over SSH. One that only reads runs at once, a change needs approval, and a dangerous one is blocked.',
  input: z.object({
    node: objectRef.describe('Name, address or id'),
    command,
    timeoutSeconds: timeoutSeconds.optional(),
  }),
  right: 'use-assistant',
  remote: true,
  effect: {
    assess: async ({ db, actor }, input) =>
      assessCommands(db, [await findNode(db, actor, input.node)], [input.command]),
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
  description: 'How to work well over SSH. Load it before you change a network device.',
  folder: __dirname,
  functions,
} satisfies Skill;
