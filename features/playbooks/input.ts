import { z } from 'zod';
import { patternError } from '../../core/common/pattern';
import { objectRef } from '../../core/estate/objects';
import { REACHABILITY_SOURCE } from '../../core/estate/reachability';
import { ALERT_FORMATS } from '../alerts';
import { changePlan, zonedTime } from '../changes';
import { RULE_SOURCE } from '../event-rules';
import { THRESHOLD_SOURCE } from '../metrics';

const MAX_NODES = 500;

/** These sources need a token, or are Nocturne's own polling. A rule may act on syslog or a trap, which anyone can send. */
export const TRUSTED_SOURCES = [
  ...ALERT_FORMATS.map(({ name }) => name),
  THRESHOLD_SOURCE,
  REACHABILITY_SOURCE,
];

const trigger = z.strictObject({
  alarm: z
    .string()
    .min(1)
    .superRefine((source, context) => {
      const message = patternError(source);
      if (message) context.addIssue({ code: 'custom', message });
    })
    .describe("An RE2 pattern, searched for in the alarm's message"),
  source: z
    .enum([...TRUSTED_SOURCES, RULE_SOURCE])
    .optional()
    .describe(
      "The alarm's source. If left out, every source but `rule` (syslog and traps), which needs a pre-check",
    ),
});

export const playbookInput = changePlan
  .omit({ window: true, waves: true, steps: true, files: true, restore: true, hosts: true })
  .extend({
    trigger,
    nodes: z
      .array(objectRef)
      .min(1)
      .max(MAX_NODES)
      .describe("Of one platform. A run acts only on the alarm's node"),
    maxRunsPerDay: z.int().min(1).max(1000).describe('In any 24 hours, on all nodes together'),
    cooldownSeconds: z
      .int()
      .min(0)
      .max(86_400)
      .default(300)
      .describe('The shortest time between two runs on one node'),
    maxNodesAtOnce: z.int().min(1).max(25).default(1),
    expiresAt: zonedTime.optional().describe('In 90 days if left out'),
    watchOnly: z
      .boolean()
      .default(false)
      .describe('Only record what it would have done. This needs no approval'),
  });
export type PlaybookInput = z.output<typeof playbookInput>;
