import { z } from 'zod';
import { describeError, Sandbox } from './sandbox';

export const scriptSource = z
  .string()
  .min(1)
  .max(100_000)
  .describe('JavaScript: the body of a function, which reads `input` and returns its result');

export type Evaluation =
  { ok: true; value: unknown; log: string } | { ok: false; error: string; log: string };

/** Separate from the sandbox of runs, so that a metric or a rule never waits for a long script. */
const sandbox = new Sandbox();

const DEFAULT_TIME_MS = 1000;

/**
 * Runs a pure script, such as `return input.used / input.size`. It has no functions to call.
 * Input and value are JSON. A fault of the script is returned, never thrown.
 */
export async function evaluateScript(
  source: string,
  input: unknown,
  { timeMs = DEFAULT_TIME_MS } = {},
): Promise<Evaluation> {
  const pass = await sandbox.run({ source, input: JSON.stringify(input ?? null), time: Date.now(), timeMs });
  if (pass.kind === 'called') throw new Error('A pure script made a call');
  return pass.kind === 'returned'
    ? { ok: true, value: JSON.parse(pass.json), log: pass.log }
    : { ok: false, error: describeError(pass), log: pass.log };
}

/** The first syntax error, with its line. Nothing runs. */
export async function syntaxErrorIn(source: string): Promise<string | undefined> {
  const pass = await sandbox.run({
    source,
    input: 'null',
    time: 0,
    timeMs: DEFAULT_TIME_MS,
    compileOnly: true,
  });
  if (pass.kind !== 'failed') return undefined;
  // A bracket that was left open is only noticed past the end.
  const line = pass.line && Math.min(pass.line, source.split('\n').length);
  return describeError({ ...pass, line });
}
