import { createTwoFilesPatch, OMIT_HEADERS } from 'diff';
import { z } from 'zod';
import { Refusal } from '../../core/common/errors';

const MAX_CHANGED_LINES = 2000;

export const textEdits = z
  .array(z.object({ find: z.string().min(1), replace: z.string() }))
  .min(1)
  .max(50);

export function applyEdits(original: string, edits: z.output<typeof textEdits>): string {
  return edits.reduce((text, { find, replace }, index) => {
    const parts = text.split(find);
    if (parts.length !== 2)
      throw new Refusal('invalid', `edits.${index}.find: it occurs ${parts.length - 1} times, not once`);
    return parts.join(replace);
  }, original);
}

export function diffForApproval(before: string, after: string): string {
  const diff = createTwoFilesPatch('', '', before, after, '', '', {
    maxEditLength: MAX_CHANGED_LINES,
    headerOptions: OMIT_HEADERS,
  });
  if (diff === undefined)
    throw new Refusal(
      'too-large',
      `More than ${MAX_CHANGED_LINES} changed lines are too many for a person to approve`,
    );
  return diff;
}
