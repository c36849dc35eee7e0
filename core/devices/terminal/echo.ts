import { LOG_LINE } from './patterns';

const MAX_ECHO_LINES = 60;
/** Line editors scroll or wrap a command from about this length, in ways that cannot all be undone. */
const LONG_COMMAND = 50;

function squeeze(text: string): string {
  return text.replace(/\s/g, '');
}

/**
 * How many of the first lines are the command's echo, with any stray prompts and log lines before it.
 * The echo may be wrapped, scrolled sideways, cut by a log line or painted twice. 0 when there is none.
 */
export function echoLength(lines: string[], command: string, isPrompt: (line: string) => boolean): number {
  const wanted = squeeze(command);
  let seen = '';
  for (const [index, line] of lines.slice(0, MAX_ECHO_LINES).entries()) {
    const typed = squeeze(withoutPrompt(line, isPrompt));
    if (typed === '') continue;
    if (typed === wanted || seen + typed === wanted) {
      return index + (isRepaint(lines[index + 1], command, isPrompt) ? 2 : 1);
    }
    if (wanted.startsWith(seen + typed)) seen += typed;
    else if (LOG_LINE.test(line) && !typed.includes(wanted)) continue;
    else return isFragment(typed, wanted) ? index + 1 : 0;
  }
  return 0;
}

function withoutPrompt(line: string, isPrompt: (line: string) => boolean): string {
  for (const { index } of line.slice(0, 200).matchAll(/[>#\]}]/g)) {
    if (isPrompt(line.slice(0, index + 1))) return line.slice(index + 1);
  }
  return line;
}

function isRepaint(line: string | undefined, command: string, isPrompt: (line: string) => boolean): boolean {
  if (line === undefined) return false;
  const typed = withoutPrompt(line, isPrompt);
  return typed !== line && squeeze(typed) === squeeze(command);
}

function isFragment(typed: string, wanted: string): boolean {
  if (typed.startsWith(wanted)) return LOG_LINE.test(typed);
  if (wanted.length < LONG_COMMAND) return false;
  const scrolled = /^(?:\$|\.\.\.)|\$$/;
  const visible = typed.replace(scrolled, '');
  if (visible !== typed) return wanted.includes(visible.slice(0, 12));
  // A wrap made with a bare carriage return leaves the command's end written over its start.
  for (let length = 1; length < Math.min(typed.length, wanted.length); length++) {
    if (wanted.endsWith(typed.slice(0, length)) && wanted.includes(typed.slice(length))) return true;
  }
  return false;
}
