import { z } from 'zod';
import { requireFound } from '../../../core/common/errors';
import { id } from '../../../core/common/schemas';
import { escapeRegExp, sliceWhole } from '../../../core/common/text';
import type { Db } from '../../../core/store/db';
import { defineFunction } from '../../gate/operation';
import { lineageOf } from '../../loop/lineage';

const PAGE_LENGTH = 8000;
const MATCH_LENGTH = 400;

export const readOutput = defineFunction({
  name: 'read-output',
  description: 'Page through, or search, the whole output of an earlier call that was cut short.',
  input: z.object({
    call: id,
    offset: z.int().min(0).default(0).describe('The character to start at'),
    search: z
      .string()
      .min(1)
      .max(200)
      .optional()
      .describe('Show only lines with this text, in any letter case'),
  }),
  right: 'use-assistant',
  effect: 'read',
  bookkeeping: true,
  handler: ({ db, call }, input): Promise<string> =>
    readCallOutput(db, requireFound(call, 'The run').runId, input),
});

/** Part of the output of a call in this run, or in one that it continues. */
export async function readCallOutput(
  db: Db,
  runId: number,
  { call, offset, search }: { call: number; offset: number; search?: string },
): Promise<string> {
  const [stored] = await db.column<string>`
    select coalesce(output, result) from calls
    where id = ${call} and status <> 'open' and run_id in (${lineageOf(runId)})`;
  const output = requireFound(stored, `Call ${call}`);
  return search ? matchingLines(output, search, offset) : page(output, offset);
}

function page(output: string, offset: number): string {
  const end = offset + PAGE_LENGTH;
  const footer = end < output.length ? `[More from offset ${end} of ${output.length}]` : '[End of output]';
  return `${sliceWhole(output, offset, end)}\n${footer}`;
}

function matchingLines(output: string, search: string, offset: number): string {
  const pattern = new RegExp(escapeRegExp(search), 'gi');
  pattern.lastIndex = offset;
  let shown = '';
  for (let match = pattern.exec(output); match; match = pattern.exec(output)) {
    // A line can be the whole output, so only the text around the match is shown.
    const windowStart = Math.max(match.index - MATCH_LENGTH / 2, 0);
    const start = windowStart + output.slice(windowStart, match.index).lastIndexOf('\n') + 1;
    if (shown.length > PAGE_LENGTH) return `${shown}[More matches from offset ${start}]`;
    const [line = ''] = sliceWhole(output, start, start + MATCH_LENGTH).split('\n', 1);
    shown += `@${start}: ${line}\n`;
    pattern.lastIndex = Math.max(pattern.lastIndex, start + line.length);
  }
  return shown || 'No line matches.';
}
