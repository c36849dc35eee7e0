import { z } from 'zod';
import type { Db } from '../../core/store/db';
import { count, seconds } from '../../core/store/setting-ranges';
import { defineSetting, readSetting } from '../../core/store/settings';

/** Fixed when a run is created. */
export interface RunLimits {
  iterations: number;
  tokens: number;
  /**
   * Time in model and function calls. Writes do not count, nor does waiting for a person, a slot or a
   * restart.
   */
  seconds: number;
  outageSeconds: number;
  /** How long one function call may take. A write that was already sent is not stopped. */
  callSeconds?: number;
  /** Overrides the timeout settings for questions and approvals. */
  patienceSeconds?: number;
}

const maxIterations = defineSetting({
  name: 'AI.MaxBackgroundIterations',
  description:
    'How many model calls a background run may make. It then gets one more call, in which it must answer',
  schema: z.int().min(1).max(10_000),
  default: 64,
});

const maxTokens = defineSetting({
  name: 'AI.MaxRunTokens',
  description: 'Input plus output tokens that one run may use, with all that it delegates',
  schema: count(),
  default: 2_000_000,
});

const maxSeconds = defineSetting({
  name: 'AI.MaxRunTime',
  description: 'Seconds that one run may spend in model calls and reads',
  schema: seconds(),
  default: 1800,
});

const maxOutageSeconds = defineSetting({
  name: 'AI.MaxOutageWait',
  description: 'Seconds that a run waits for an unavailable provider before it fails',
  schema: seconds(0),
  default: 6 * 3600,
});

export async function defaultLimits(db: Db): Promise<RunLimits> {
  return {
    iterations: await readSetting(db, maxIterations),
    tokens: await readSetting(db, maxTokens),
    seconds: await readSetting(db, maxSeconds),
    outageSeconds: await readSetting(db, maxOutageSeconds),
  };
}
