import { z } from 'zod';
import type { Actor } from '../access/actor';
import { objectAllows, pathAllows } from '../access/visibility';
import { requireFound } from '../common/errors';
import { id, timestamp, unlisted } from '../common/schemas';
import { PLATFORMS } from '../platforms';
import type { Db } from '../store/db';
import { oldestFirst, type Page, pageRequest, toPage } from '../store/page';
import { allOf, type Sql, sql } from '../store/sql';
import {
  findObject,
  inSubtree,
  type ObjectClass,
  type ObjectRef,
  objectClass,
  objectRef,
  ROOT_ID,
  taggedWith,
} from './objects';
import { objectStatus, STATUS, STATUS_IN_BULK } from './status';

const MAX_SEARCH_RESULTS = 50;

export const objectName = z.object({ id, name: z.string(), class: objectClass });

export const objectMatch = objectName.extend({
  within: z
    .string()
    .describe('The objects above it that you can see, such as "Europe/Oslo", without the root'),
});
type ObjectMatch = z.output<typeof objectMatch>;

export const objectRow = objectName.extend({
  parentId: id.nullable().describe('Null at the top of what the caller may see'),
  status: objectStatus,
  address: z.string().nullable(),
  platform: z.enum(PLATFORMS).nullable(),
  tags: z.array(z.string()),
  childCount: z.int(),
});
type ObjectRow = z.output<typeof objectRow>;

export const objectDetails = objectRow.extend({
  nodesBelow: z.int().describe('At any depth'),
  containersBelow: z.int(),
  aliases: z.array(z.string()),
  description: z.string(),
  managed: z.boolean(),
  archivedAt: timestamp.nullable().describe('When its source stopped listing it'),
  ancestors: z.array(objectName).describe('From the top down'),
  responsible: z
    .array(z.object({ id, name: z.string(), objectId: id }))
    .describe('The responsible users and groups, with inherited ones last'),
  ssh: z.object({
    port: z.int().optional(),
    jumpHostId: id.optional(),
    legacyAlgorithms: z.boolean().optional(),
    consoleServer: z.boolean().optional(),
  }),
  login: z.enum(['own', 'shared', 'inherited', 'none']),
  credentialId: id.nullable().describe('Set when the login is shared'),
  rights: z.object({ control: z.boolean(), modify: z.boolean() }).describe('Your rights on the object'),
  createdAt: timestamp,
});
type ObjectDetails = z.output<typeof objectDetails>;

export const objectFilter = pageRequest.extend({
  text: z.string().max(255).optional().describe('Part of a name, alias or address'),
  class: objectClass.optional(),
  scope: objectRef.optional().describe('A node or container'),
  parentId: unlisted(z.int32().min(0).optional().describe('Its children; 0 for the top level')),
  tag: z.string().max(255).optional(),
  platform: z.enum(PLATFORMS).optional(),
  status: objectStatus.optional(),
});

function visibleParent(actor: Actor): Sql {
  return sql`case when ${pathAllows(actor, sql`trim_array(objects.path, 1)`)} then objects.parent_id end`;
}

function rowFor(actor: Actor): Sql {
  return sql`id, name, class, ${visibleParent(actor)} as parent_id, ${STATUS} as status, address, platform, tags,
    (select count(*) from objects child where child.parent_id = objects.id) as child_count`;
}

function mentions(text: string): Sql {
  return sql`strpos(lower(concat_ws(E'\\n', name, address, array_to_string(aliases, E'\\n'))), lower(${text})) > 0`;
}

export async function listObjects(
  db: Db,
  actor: Actor,
  filter: z.output<typeof objectFilter>,
): Promise<Page<ObjectRow>> {
  const { text, parentId, tag, platform, status } = filter;
  const scope = filter.scope && (await findObject(db, actor, filter.scope));
  const parent = parentId && (await findObject(db, actor, parentId));
  const rows = await db.all<ObjectRow>`
    select ${rowFor(actor)} from objects
    where ${allOf(
      pathAllows(actor, sql`path`),
      text && mentions(text),
      filter.class && sql`class = ${filter.class}`,
      scope && inSubtree(scope.id),
      parent && sql`parent_id = ${parent.id}`,
      parentId === 0 && sql`${visibleParent(actor)} is null`,
      tag && taggedWith(actor, tag),
      platform && sql`platform = ${platform}`,
      status && sql`${STATUS_IN_BULK} = ${status}`,
    )} ${oldestFirst(sql`id`, filter)}`;
  return toPage(rows, filter);
}

/**
 * Best match first, because clients take the first: exact name, exact alias or address, prefix, then
 * substring. Text such as "oslo/core" also finds a Core that lies in Oslo.
 */
export function searchObjects(
  db: Db,
  actor: Actor,
  typed: string,
  only?: ObjectClass,
): Promise<ObjectMatch[]> {
  const within = sql`array_to_string(array(
    select above.name from objects above
    where above.id = any(trim_array(objects.path, 1)) and above.id <> ${ROOT_ID} and ${pathAllows(actor, sql`above.path`)}
    order by cardinality(above.path)), '/')`;
  const slash = typed.lastIndexOf('/');
  const [place, text] = [typed.slice(0, Math.max(slash, 0)).trim(), typed.slice(slash + 1).trim()];
  const matches = place
    ? sql`${mentions(typed)} or (class <> 'interface' and ${mentions(text)} and strpos(lower(${within}), lower(${place})) > 0)`
    : mentions(typed);
  return db.all<ObjectMatch>`
    select id, name, class, ${within} as within from objects
    where ${allOf(pathAllows(actor, sql`path`), only && sql`class = ${only}`, matches)}
    order by case
        when lower(name) in (lower(${typed}), lower(${text})) then 0
        when lower(${typed}) = any(lookup_keys(name, aliases, address)) then 1
        when starts_with(lower(name), lower(${typed})) then 2
        else 3 end,
      class <> 'node', length(name), lower(name), id
    limit ${MAX_SEARCH_RESULTS}`;
}

export async function getObject(db: Db, actor: Actor, ref: ObjectRef): Promise<ObjectDetails> {
  const object = await findObject(db, actor, ref);
  const visibleLine = sql`(
    select * from objects line where line.id = any(objects.path) and ${pathAllows(actor, sql`line.path`)})`;
  const row = await db.first<ObjectDetails>`
    select ${rowFor(actor)}, aliases, description, managed, archived_at, created_at,
      (select count(*) from objects where ${inSubtree(object.id)} and id <> ${object.id} and class = 'node') as nodes_below,
      (select count(*) from objects where ${inSubtree(object.id)} and id <> ${object.id} and class = 'container') as containers_below,
      array(
        select json_build_object('id', id, 'name', name, 'class', class) from ${visibleLine} line
        where line.id <> objects.id order by cardinality(line.path)) as ancestors,
      array(
        select json_build_object('id', principals.id, 'name', principals.name, 'objectId', line.id)
        from ${visibleLine} line join responsible_users on object_id = line.id
        join principals on principals.id = principal_id
        order by cardinality(line.path) desc, position) as responsible,
      case when ${objectAllows(actor, sql`(objects.ssh ->> 'jumpHostId')::integer`)} then ssh
        else ssh - 'jumpHostId' end as ssh,
      coalesce(
        (select case when owner_id is null then 'shared' else 'own' end from credentials where id = credential_id),
        ${object.credentialId === null ? 'none' : 'inherited'}) as login,
      (select id from credentials where id = credential_id and owner_id is null) as credential_id,
      json_build_object(
        'control', ${pathAllows(actor, sql`path`, 'control')},
        'modify', ${pathAllows(actor, sql`path`, 'modify')}) as rights
    from objects where id = ${object.id}`;
  return requireFound(row, object.name);
}
