import { z } from 'zod';
import { listedTo } from '../../core/common/schemas';
import { cause } from './causes';
import { citations } from './evidence';

export const FINISH = 'finish-iteration';
export const LOAD_SKILL = 'load-skill';
export const ASK_CONFIRMATION = 'ask-user-confirmation';

const MAX_MEMENTO_LENGTH = 32_000;

/** A model may copy a whole suspect from its briefing. The other fields are dropped. */
const copiedCause = cause.loose().transform((given) => cause.parse(given));

/** How a background run ends. State that is left out is kept. */
export const report = z.object({
  explanation: z.string().min(1).max(20_000).describe('What you found and did, and what shows it'),
  evidence: citations.optional(),
  causes: z
    .array(copiedCause)
    .max(20)
    .optional()
    .describe('After a diagnosis: each root cause, but not its effects. Empty if nothing is wrong'),
  nextRunSeconds: z
    .number()
    .min(0)
    .max(366 * 86_400)
    .optional()
    .describe('To run again later. Without it, a one-off task ends'),
  memento: z
    .unknown()
    .refine(
      (value) => (JSON.stringify(value)?.length ?? 0) <= MAX_MEMENTO_LENGTH,
      `Longer than ${MAX_MEMENTO_LENGTH} characters`,
    )
    .optional()
    .describe('Notes for your next iteration, replacing the last ones'),
  focus: listedTo(['operator'], z.string().max(255).optional().describe('What you are concentrating on')),
  watchList: listedTo(
    ['operator'],
    z.array(z.string().max(255)).max(100).optional().describe('What to check again next time'),
  ),
  onlyIfChanged: listedTo(
    ['operator'],
    z.boolean().optional().describe('With an empty watch list, sleep until something changes'),
  ),
});
export type Report = z.output<typeof report>;
