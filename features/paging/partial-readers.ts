import { loadActor } from '../../core/access/load-actor';
import { holdsRoot } from '../../core/estate/objects';
import type { NewMessage } from '../../core/messages/post';
import type { Pass } from './pass';
import type { Subject } from './subjects/subject';

/**
 * One notice about a storm can be read only by those who can read all of its nodes. This returns the other recipients,
 * each with the subjects that they can read, so that a site's team is still told of its own part.
 */
export async function partialReaders(
  { tx, paths }: Pass,
  { principalIds = [], right }: NewMessage['to'],
  subjects: Subject[],
): Promise<{ userId: number; own: Subject[] }[]> {
  if (subjects.length < 2) return [];
  const userIds = await tx.column<number>`
    select person.id from principals person where kind = 'user' and enabled and exists (
      select from principals self
      where (self.id = person.id or self.id in (select group_id from memberships where user_id = person.id))
        and self.enabled and (self.id = any(${principalIds}) or ${right} = any(self.rights)))`;
  const readers = [];
  for (const userId of userIds) {
    const actor = await loadActor(tx, userId);
    if (!actor || holdsRoot(actor, 'read')) continue;
    const canRead = (id: number): boolean => actor.grants.read.some((top) => paths.get(id)?.includes(top));
    const own = subjects.filter(({ objectIds }) => objectIds.length > 0 && objectIds.every(canRead));
    const missesSome = subjects.some(({ objectIds }) => !objectIds.every(canRead));
    if (own.length > 0 && missesSome) readers.push({ userId, own });
  }
  return readers;
}
