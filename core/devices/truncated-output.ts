import { lastSafeBreak } from '../redact/wraps';

/** A line that wraps, or that is long enough to belong to a key. */
const MAY_RUN_ON = /\\$|^.{40}/m;

/**
 * What may be shown of output that broke off. Redaction cannot recognise half a secret, so the
 * unfinished line goes, along with any lines that run on into it.
 */
export function trimTruncatedOutput(output: string): string {
  const wholeLines = output.slice(0, output.lastIndexOf('\n') + 1);
  const safe = lastSafeBreak(output, output.length);
  return MAY_RUN_ON.test(wholeLines.slice(safe)) ? output.slice(0, safe) : wholeLines;
}
