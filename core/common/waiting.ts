import { setTimeout as sleep } from 'node:timers/promises';

/** Settles as `promise` does, or rejects with the reason of the first signal to abort. */
export function unlessAborted<Value>(promise: Promise<Value>, ...signals: AbortSignal[]): Promise<Value> {
  const { promise: outcome, resolve, reject } = withResolvers<Value>();
  const onAbort = (): void => reject(signals.find(({ aborted }) => aborted)?.reason);
  for (const signal of signals) signal.addEventListener('abort', onAbort);
  if (signals.some(({ aborted }) => aborted)) onAbort();
  promise.then(resolve, reject);
  return outcome.finally(() => {
    for (const signal of signals) signal.removeEventListener('abort', onAbort);
  });
}

/** The value of `promise`, or undefined once the time is up. */
export function withTimeout<Value>(timeoutMs: number, promise: Promise<Value>): Promise<Value | undefined> {
  const { promise: timeUp, resolve } = withResolvers<undefined>();
  const timer = setTimeout(resolve, timeoutMs, undefined);
  return Promise.race([promise, timeUp]).finally(() => clearTimeout(timer));
}

/** Sleeps, and says whether it slept to the end. An abort cuts it short without an error. */
export function sleepUnlessAborted(durationMs: number, signal: AbortSignal): Promise<boolean> {
  return sleep(durationMs, true, { signal }).catch(() => false);
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function withResolvers<Value>(): PromiseWithResolvers<Value> {
  const resolvers = {} as PromiseWithResolvers<Value>;
  resolvers.promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
  return resolvers;
}

/**
 * Aborts with `signal`, or after the timeout. `AbortSignal.timeout` is avoided because Node 20 may
 * garbage-collect it when only `AbortSignal.any` refers to it.
 */
export function withDeadline(signal: AbortSignal, timeoutMs: number): AbortSignal {
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(new DOMException('It took too long', 'TimeoutError')), timeoutMs).unref();
  return AbortSignal.any([signal, deadline.signal]);
}
