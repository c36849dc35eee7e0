/** A function call, with its arguments as the JSON text that the script produced. */
interface ScriptCall {
  name: string;
  arguments: string;
}

/** A call that an earlier pass made, and how it ended. */
export interface CallAnswer {
  name: string;
  /** Compared with what the script asks for this time. */
  arguments: string;
  status: string;
  ok: boolean;
  text: string;
  /** What the script's clock shows from then on. */
  time: number;
}

/**
 * One pass of a script, from its first line. The same job always has the same outcome, unless it reaches the time
 * limit.
 */
export interface ScriptJob {
  source: string;
  /** JSON text. */
  input: string;
  /** What its clock shows at the start. It also seeds Math.random. */
  time: number;
  timeMs: number;
  /** Absent for a pure script, which has no functions. */
  answers?: CallAnswer[];
  compileOnly?: boolean;
}

export type ScriptStop =
  | { kind: 'returned'; json: string }
  | { kind: 'called'; call: ScriptCall }
  | { kind: 'failed'; error: string; line?: number };

export type Pass = ScriptStop & { log: string };

export const BOUNDS = {
  memoryBytes: 128 * 2 ** 20,
  stackBytes: 2 ** 19,
  resultLength: 64_000,
  argumentsLength: 2_000_000,
  logLength: 16_000,
};
