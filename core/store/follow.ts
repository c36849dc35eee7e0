import { messageOf } from '../common/errors';
import { logger } from '../common/log';
import { sleepUnlessAborted } from '../common/waiting';
import type { Bus } from './bus';

const log = logger('store');
const RETRY_MS = 2000;

/**
 * Calls `load` now and after each change of the topic, to keep a copy of some rows in memory. Only a failure of the
 * first load is thrown. Returns the function that stops.
 */
export async function followTopic(
  bus: Bus,
  topic: string,
  load: () => Promise<void>,
): Promise<() => Promise<void>> {
  const stopped = new AbortController();
  const changes = bus.changes(topic, stopped.signal);

  const reload = async (): Promise<void> => {
    try {
      await load();
    } catch (error) {
      log.warn({ topic, reason: messageOf(error) }, 'a change could not be read');
      if (await sleepUnlessAborted(RETRY_MS, stopped.signal)) await reload();
    }
  };
  const follow = async (): Promise<void> => {
    for await (const _ of changes) await reload();
  };

  // Subscribed before the first load, so that no change falls between the two.
  await changes.next();
  await load();
  const following = follow();
  return () => {
    stopped.abort();
    return following;
  };
}
