import { z } from 'zod';
import { cause } from './causes';
import { citations } from './evidence';

export const FINISH = 'finish-iteration';
export const LOAD_SKILL = 'load-skill';
export const ASK_CONFIRMATION = 'ask-user-confirmation';

const MAX_MEMENTO_LENGTH = 32_000;

/** How a background run ends. State that is left out is kept. */
export const report = z.object({
  explanation: z.string().min(1).max(20_000).describe('What you found and did, and what shows it'),
  evidence: citations.optional(),
  causes: z
    .array(cause)
    .max(20)
    .optional()
    .describe('After a diagnosis: each root cause, but not its effects. Empty if nothing is wrong'),
  nextRunSeconds: z
    .number()
    .min(0)
    .max(366 * 86_400)
    .optional()
    .describe('Run again after this long. A one-off task ends when it is left out'),
  memento: z
    .unknown()
    .refine(
      (value) => (JSON.stringify(value)?.length ?? 0) <= MAX_MEMENTO_LENGTH,
      `Longer than ${MAX_MEMENTO_LENGTH} characters`,
    )
    .optional()
    .describe('Notes for your next iteration, as text or JSON. They replace the last ones'),
  focus: z.string().max(255).optional().describe('Operators: what you are concentrating on'),
  watchList: z
    .array(z.string().max(255))
    .max(100)
    .optional()
    .describe('Operators: what to check again next time'),
  onlyIfChanged: z
    .boolean()
    .optional()
    .describe('Operators: with an empty watch list, sleep until something changes'),
});
export type Report = z.output<typeof report>;
