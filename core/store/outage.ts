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

/** Every error of the driver passes here, since any other server could fail with the same code. */
export function noteOutage(error: Error & { code?: string; severity?: string }): never {
  const { code = '', severity = '', message } = error;
  if (OUTAGE_CODE.test(code) || OUTAGE_SEVERITY.test(severity) || OUTAGE_MESSAGE.test(message))
    outages.add(error);
  throw error;
}

/** An error that `isOutage` knows. */
export function outage(message: string): Error {
  const error = new Error(message);
  outages.add(error);
  return error;
}

export function isDiskFull(error: unknown): boolean {
  return isOutage(error) && Object(error).code === DISK_FULL;
}

/** Whether the error says that the database is away or full, and nothing against what was asked of it. */
export function isOutage(error: unknown): boolean {
  return outages.has(Object(error));
}

/**
 * Tries for as long as the outage lasts, so it is for what only this process knows.
 * `store` must be safe to repeat, as a commit can succeed unheard.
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
