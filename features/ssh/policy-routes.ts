import { z } from 'zod';
import { commandRules } from '../../core/devices/command-rules';
import { COMMAND_CLASSES } from '../../core/devices/policy';
import { PLATFORMS } from '../../core/platforms';
import { readSetting } from '../../core/store/settings';
import { defineOperation } from '../../engine/gate/operation';
import { classifyForNode, command } from './commands';

export const operations = [
  defineOperation({
    name: 'classify-command',
    description: "Try a command against the policy, with the admins' rules. Nothing is sent to any node.",
    route: { method: 'POST', path: '/v1/policy/classify' },
    right: 'use-assistant',
    audited: false,
    input: z.strictObject({
      platform: z.enum(PLATFORMS).nullable().describe('Null for a node of unknown platform'),
      command,
    }),
    output: z.object({
      class: z.enum(COMMAND_CLASSES),
      reason: z.string(),
      heavy: z.boolean().describe('A read that needs approval on many nodes at once'),
      contacts: z
        .array(
          z.object({
            host: z.string(),
            kind: z.enum(['request', 'probe', 'lookup']),
            resolver: z.string().optional(),
          }),
        )
        .optional()
        .describe('The hosts that it would reach or look up. One outside the estate needs approval'),
      printsSecret: z.literal(true).optional().describe('Its output would be hidden'),
    }),
    handler: async ({ db }, input) =>
      classifyForNode(input.platform, input.command, await readSetting(db, commandRules)),
  }),
];
