import { anyOf } from '../../platforms/shared/patterns';
import type { Cli } from '../../platforms/types/cli';
import { LOG_LINE } from './patterns';

/** What a display command prints further down, such as a log, may quote errors. */
const DISPLAY_LINES = 3;

/** Most platforms point at the word that they refuse, whatever they say about it. */
const POINTS_AT_FAULT = /^\s*\^$|at '\^' (?:marker|position)\.?$/;

/** In a configuration mode a line that works prints little, so these words are enough to show a refusal. */
const REFUSED_CONFIGURATION = anyOf(
  /^(?:invalid|illegal|malformed|unknown|incomplete|duplicate|error|failed|unable to|can(?:not|'t| not)|could(?: not|n't))\b/,
  /^(?:no such|no corresponding|must|please (?:specify|configure|remove|disable|enable)|specify)\b/,
  /^\w.*\b(?:not (?:allowed|permitted|present|available in tcam)|must be|should be|please specify)\b/,
);
const ADVICE = /^(?:warning|info|note|notice)\b/i;

export interface OutputContext {
  command: string;
  /** The command only prints. */
  display: boolean;
  /** It was typed in a configuration mode. */
  configuring: boolean;
}

/** Whether the lines of a reply say that the device refused the command. */
export function outputReportsError(
  cli: Cli,
  lines: string[],
  { command, display, configuring }: OutputContext,
): boolean {
  const written = lines.filter((line) => line !== '');
  const isError = (line: string): boolean =>
    POINTS_AT_FAULT.test(line) || (cli.error.test(line) && !cli.notice?.test(line));
  if (display) return written.slice(0, DISPLAY_LINES).some(isError);
  if (written.some(isError)) return true;
  // Only the first line counts, because a warning may run on in any words.
  const first = written.find((line) => !LOG_LINE.test(line));
  if (!configuring || first === undefined || ADVICE.test(first) || cli.notice?.test(first)) return false;
  return cli.printsWhileConfiguring?.test(command) === false || REFUSED_CONFIGURATION.test(first);
}
