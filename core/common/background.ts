import { messageOf } from './errors';
import { logger } from './log';
import { sleepUnlessAborted } from './waiting';

const log = logger('nocturne');

/** Does `work` after each pause, until `signal` aborts. A failure is logged as "cannot" and `what`. */
export async function repeat(
  what: string,
  pauseMs: number,
  signal: AbortSignal,
  work: () => Promise<void>,
): Promise<void> {
  while (await sleepUnlessAborted(pauseMs, signal)) {
    await work().catch((error: unknown) => log.warn({ reason: messageOf(error) }, `cannot ${what}`));
  }
}

export type StopFunction = () => Promise<void>;

export function inBackground(work: (signal: AbortSignal) => Promise<void>): StopFunction {
  const stopping = new AbortController();
  const finished = work(stopping.signal);
  return () => {
    stopping.abort();
    return finished;
  };
}
