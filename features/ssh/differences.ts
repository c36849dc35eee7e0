import { diffArrays } from 'diff';
import { comparableLines } from './volatile';

/** Bounds the work, since up to 2,000 outputs are compared. More differences than this are not small. */
const MAX_EDITS = 40;

/** An output as it is shown, and as it is compared. Both have the same number of lines. */
export interface ComparedOutput {
  text: string;
  general: string;
}

function indentOf(line = ''): number {
  return line.length - line.trimStart().length;
}

/** The lines that an output lacks (-) and adds (+), under their section's heading. Undefined unless that is much shorter. */
export function differences(common: ComparedOutput, own: ComparedOutput): string | undefined {
  const parts = diffArrays(comparableLines(common.general), comparableLines(own.general), {
    maxEditLength: MAX_EDITS,
  });
  if (!parts) return undefined;
  const [before, after] = [common.text.split('\n'), own.text.split('\n')];
  const shown: string[] = [];
  let unchanged: string[] = [];
  for (const { added, removed, count } of parts) {
    const fromCommon = added ? [] : before.splice(0, count);
    const lines = removed ? fromCommon : after.splice(0, count);
    if (!added && !removed) {
      unchanged = lines;
      continue;
    }
    const heading = unchanged.findLast((line) => line.trim() && indentOf(line) < indentOf(lines[0]));
    shown.push(...(heading ? [`  ${heading}`] : []), ...lines.map((line) => `${added ? '+' : '-'} ${line}`));
    unchanged = [];
  }
  const text = shown.join('\n');
  return text.length < own.text.length / 2 ? text : undefined;
}
