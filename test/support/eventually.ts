import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `check` returns something truthy without throwing, and returns it. */
export async function eventually<T>(
  check: () => T | Promise<T>,
  deadlineMs = Number(process.env.NOCTURNE_TEST_PATIENCE_MS ?? 45_000),
): Promise<NonNullable<T>> {
  const giveUp = Date.now() + deadlineMs;
  for (;;) {
    try {
      const value = await check();
      if (value) return value;
      throw new Error(`Still false after ${deadlineMs} ms: ${check}`);
    } catch (error) {
      if (Date.now() > giveUp) throw error;
    }
    await sleep(40);
  }
}
