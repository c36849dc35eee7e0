import { messageOf } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { sleepUnlessAborted } from '../../core/common/waiting';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import type { Services, Skill } from './operation';

const log = logger('ai.skills');
const TOPIC = 'skills';
const RETRY_MS = 2000;

/** Makes every process reload its stored skills. Call it in the transaction that changes their rows. */
export function publishSkills(tx: Db): Promise<void> {
  return publish(tx, TOPIC);
}

/** Loads the sources' skills into the registry and keeps them current. Returns the function that stops. */
export async function followStoredSkills(
  { db, bus, registry }: Pick<Services, 'db' | 'bus' | 'registry'>,
  sources: ((db: Db) => Promise<Skill[]>)[],
): Promise<() => Promise<void>> {
  const stopped = new AbortController();
  const changes = bus.changes(TOPIC, stopped.signal);

  const load = async (): Promise<void> => {
    const skills = await Promise.all(sources.map((source) => source(db)));
    registry.setStoredSkills(skills.flat());
  };
  const reload = async (): Promise<void> => {
    try {
      await load();
    } catch (error) {
      log.warn({ reason: messageOf(error) }, 'the stored skills could not be read');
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
