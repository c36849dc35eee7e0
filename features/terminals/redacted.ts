import { storable } from '../../core/common/text';
import type { ScreenLine } from './mirror';

export type Redact = (text: string) => Promise<string>;

/** A line that reaches the right edge may continue on the next line. Such lines are joined if that reveals a secret. */
export async function joinWrappedLines(lines: ScreenLine[], redact: Redact): Promise<string[]> {
  const merged: string[] = [];
  let run: string[] = [];
  for (const [index, line] of lines.entries()) {
    const text = storable(line.text);
    if (line.full && index < lines.length - 1) {
      run.push(text);
    } else if (run.length === 0) {
      merged.push(text);
    } else {
      // If the previous line reached the edge by chance, joining would change this line's first word.
      const joined = run.join('') + (await redact(text));
      const redacted = await redact(joined);
      merged.push(redacted === joined ? [...run, text].join('\n') : redacted);
      run = [];
    }
  }
  return merged;
}

export async function redactLines(lines: ScreenLine[], redact: Redact): Promise<string[]> {
  if (lines.length === 0) return [];
  return (await redact((await joinWrappedLines(lines, redact)).join('\n'))).split('\n');
}

/**
 * Returns the lines that overlap some rows. The whole text is redacted first, because a part may not look like a
 * secret.
 */
export async function redactRows(
  lines: ScreenLine[],
  first: number,
  last: number,
  redact: Redact,
): Promise<string> {
  const whole = await redactLines(lines, redact);
  const countBefore = async (index: number): Promise<number> =>
    index >= lines.length ? whole.length : (await redactLines(lines.slice(0, index), redact)).length;
  const indexOf = (row: number): number => lines.filter((line) => line.row < row).length;

  let start = indexOf(first);
  while (lines[start - 1]?.full) start--;
  return whole.slice(await countBefore(start), await countBefore(indexOf(last) + 1)).join('\n');
}
