import { type LineStream, RECENT_LINES } from './line-stream';
import { LOG_LINE } from './patterns';
import { MAX_TAIL } from './screen';

/** After Ctrl-C, FRR may print its prompt twice on one line. */
const PRINTED_TWICE = /^(.+[#>]) ?\1$/;

export interface ShownPrompt {
  text: string;
  /** Its index in the stream's lines. The unfinished line is one past the last. */
  index: number;
}

/** The prompts that the screen ends with, last first, looking past blank lines, log lines and `filler`. */
export function trailingPrompts(
  wire: LineStream,
  isPrompt: (line: string) => boolean,
  filler?: RegExp,
): ShownPrompt[] {
  const prompts: ShownPrompt[] = [];
  const end = wire.lines.length;
  for (let index = end; index >= Math.max(0, end - RECENT_LINES); index--) {
    const line = wire.lines[index] ?? wire.tail;
    if (line.length > MAX_TAIL) break;
    if (filler?.test(line)) continue;
    const logged = LOG_LINE.test(line);
    const text = logged ? (/^.*?[>#\]]/.exec(line)?.[0] ?? '') : line.replace(PRINTED_TWICE, '$1');
    if (isPrompt(text)) prompts.push({ text, index });
    else if (line !== '' && !logged) break;
  }
  return prompts;
}
