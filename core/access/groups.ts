import { z } from 'zod';
import { requireFound } from '../common/errors';
import { id, timestamp } from '../common/schemas';
import type { Db } from '../store/db';
import { oldestFirst, type Page, pageRequest, toPage } from '../store/page';
import { allOf, assignments, sql } from '../store/sql';
import { RIGHTS } from './actor';
import { changePrincipals, idsByName, principalName, requireFreeName, rightList } from './principals';

export const groupRow = z.object({
  id,
  name: z.string(),
  rights: z.array(z.enum(RIGHTS)),
  members: z.array(z.string()),
  createdAt: timestamp,
});
type Group = z.output<typeof groupRow>;

const GROUPS = sql`
  select id, name, rights, created_at, array(
    select person.name from memberships join principals person on person.id = user_id
    where group_id = team.id order by person.name) as members
  from principals team where kind = 'group'`;

export const groupChanges = z
  .object({
    name: principalName,
    rights: rightList,
    members: z.array(z.string()).describe('The names of all of its users'),
  })
  .partial();

export const newGroup = groupChanges.extend({ name: principalName });

export const groupFilter = pageRequest.extend({ name: z.string().optional() });

export async function listGroups(db: Db, filter: z.output<typeof groupFilter>): Promise<Page<Group>> {
  const rows = await db.all<Group>`
    ${GROUPS} and ${allOf(filter.name !== undefined && sql`lower(name) = lower(${filter.name})`)}
    ${oldestFirst(sql`id`, filter)}`;
  return toPage(rows, filter);
}

export async function getGroup(db: Db, groupId: number): Promise<Group> {
  return requireFound(await db.first<Group>`${GROUPS} and id = ${groupId}`, `Group ${groupId}`);
}

export function createGroup(db: Db, group: z.output<typeof newGroup>): Promise<Group> {
  return changePrincipals(db, async (tx) => {
    await requireFreeName(tx, group.name);
    const created = await tx.one<{ id: number }>`
      insert into principals (kind, name) values ('group', ${group.name}) returning id`;
    return updateGroup(tx, created.id, group);
  });
}

export function updateGroup(db: Db, groupId: number, changes: z.output<typeof groupChanges>): Promise<Group> {
  return changePrincipals(db, async (tx) => {
    const group = await getGroup(tx, groupId);
    const { name = group.name, rights, members } = changes;
    await requireFreeName(tx, name, groupId);
    await tx.run`update principals set ${assignments({ name, rights })} where id = ${groupId}`;
    if (members) {
      const userIds = await idsByName(tx, 'user', members, 'members');
      await tx.run`delete from memberships where group_id = ${groupId}`;
      await tx.run`insert into memberships (user_id, group_id) select unnest(${userIds}::integer[]), ${groupId}`;
    }
    return getGroup(tx, groupId);
  });
}

export function deleteGroup(db: Db, groupId: number): Promise<void> {
  return changePrincipals(db, async (tx) => {
    await getGroup(tx, groupId);
    await tx.run`delete from principals where id = ${groupId}`;
  });
}
