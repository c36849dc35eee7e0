import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { followTopic } from '../../core/store/follow';
import type { Services, Skill } from './operation';

const TOPIC = 'skills';

/** Makes every process reload its stored skills. Call it in the transaction that changes their rows. */
export function publishSkills(tx: Db): Promise<void> {
  return publish(tx, TOPIC);
}

/** Loads the sources' skills into the registry and keeps them current. Returns the function that stops. */
export function followStoredSkills(
  { db, bus, registry }: Pick<Services, 'db' | 'bus' | 'registry'>,
  sources: ((db: Db) => Promise<Skill[]>)[],
): Promise<() => Promise<void>> {
  return followTopic(bus, TOPIC, async () => {
    const skills = await Promise.all(sources.map((source) => source(db)));
    registry.setStoredSkills(skills.flat());
  });
}
