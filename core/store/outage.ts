import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_MS = 500;
const DISK_FULL = '53100';

/** Postgres's classes for a failed connection, a shutdown, a start-up and a full disk, and the network's own codes. */
const OUTAGE_CODE =
  /^(08...|57P0[1-3]|25P03|53[13]00|ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|EHOSTUNREACH|EAI_AGAIN)$/;
/** The driver gives these no code. */
const OUTAGE_MESSAGE =
  /^(Connection terminated|Client has encountered a connection error|timeout exceeded when trying to connect)/;

/** These end the connection, whatever their code. On a full disk, a new one fails with only an "internal error". */
const OUTAGE_SEVERITY = /^(FATAL|PANIC)$/;

const outages = new WeakSet<object>();

/**
 * Marks outages among the driver's errors. The code alone is not enough, as other servers fail with the same
 * codes.
 */
export function noteOutage(error: Error & { code?: string; severity?: string }): never {
  const { code = '', severity = '', message } = error;
  if (OUTAGE_CODE.test(code) || OUTAGE_SEVERITY.test(severity) || OUTAGE_MESSAGE.test(message))
    outages.add(error);
  throw error;
}

/** Creates an error that `isOutage` recognises. */
export function outage(message: string): Error {
  const error = new Error(message);
  outages.add(error);
  return error;
}

export function isDiskFull(error: unknown): boolean {
  return isOutage(error) && Object(error).code === DISK_FULL;
}

/** Whether the error means that the database is unavailable or full, and not that the statement was wrong. */
export function isOutage(error: unknown): boolean {
  return outages.has(Object(error));
}

/**
 * Retries for as long as the outage lasts, so use it for data that only this process has. `store` must be
 * safe to repeat, because a commit can succeed even if its reply is lost.
 */
export async function retryOnDbOutage<Result>(store: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await store();
    } catch (error) {
      if (!isOutage(error)) throw error;
      await sleep(RETRY_MS);
    }
  }
}
