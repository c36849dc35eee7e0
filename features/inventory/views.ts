import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { pathAllows } from '../../core/access/visibility';
import { id, timestamp } from '../../core/common/schemas';
import { findNode, findObject, inSubtree, type ObjectRef, objectRef } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { oldestFirst, pageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';

const text = z.string().nullable();

export const byNode = z.object({ node: objectRef.describe('Name, address or id') });
export const listRequest = byNode.extend({
  filter: z.string().max(255).optional().describe('Text in any field'),
  ...pageRequest.shape,
});
type ListRequest = z.output<typeof listRequest>;

export const freshness = z.object({
  collectedAt: timestamp.nullable().describe('Null if it never was, which is not the same as having none'),
  problem: text.describe('Why the last attempt failed'),
});
type Freshness = z.output<typeof freshness>;

export const componentRow = z.object({
  id: z.int(),
  name: z.string(),
  description: text,
  model: text,
  serial: text,
});
export const packageRow = z.object({ id: z.int(), name: z.string(), version: text });
export const interfaceRow = z.object({
  id,
  name: z.string(),
  state: z.enum(['up', 'down', 'disabled', 'unknown', 'absent']).describe('When it was collected'),
  description: text,
  mac: text,
  addresses: z.array(z.string()),
});

const ROWS = {
  hardware: (nodeId) =>
    sql`select id, name, description, model, serial from hardware_components where node_id = ${nodeId}`,
  software: (nodeId) => sql`select id, name, version from software_packages where node_id = ${nodeId}`,
  interfaces: (nodeId) => sql`
    select id, name, coalesce(state, 'unknown') as state, interface_details.description, mac::text,
      array(select host(own) from unnest(addresses) as own) as addresses
    from objects left join interface_details on object_id = id where parent_id = ${nodeId}`,
} satisfies Record<string, (nodeId: number) => Sql>;

export async function listCollected<Row extends { id: number }>(
  db: Db,
  actor: Actor,
  part: keyof typeof ROWS,
  request: ListRequest,
): Promise<Freshness & { items: Row[]; next: number | null }> {
  const node = await findNode(db, actor, request.node);
  const { filter } = request;
  const matches = sql`exists (
    select from jsonb_each_text(to_jsonb(listed) - 'id') where strpos(lower(value), lower(${filter})) > 0)`;
  const rows = await db.all<Row>`
    select * from (${ROWS[part](node.id)}) listed
    where ${allOf(filter && matches)} ${oldestFirst(sql`id`, request)}`;
  return { ...(await freshnessOf(db, node.id, [part])), ...toPage(rows, request) };
}

/** Of the part that was collected last. */
export async function freshnessOf(db: Db, nodeId: number, parts: string[]): Promise<Freshness> {
  const last = await db.first<Freshness>`
    select collected_at, problem from collections where node_id = ${nodeId} and part = any(${parts})
    order by collected_at desc nulls last, part desc limit 1`;
  return last ?? { collectedAt: null, problem: null };
}

export const packageSearch = z.object({
  name: z.string().trim().min(1).max(255).describe('The whole name, in which * stands for any text'),
  version: z.string().max(255).optional().describe('How the version begins'),
  container: objectRef.optional(),
  ...pageRequest.shape,
});
export const installedPackage = packageRow.extend({ nodeId: id, node: z.string(), collectedAt: timestamp });
export const packageMatches = z.object({
  items: z.array(installedPackage),
  next: z.int().nullable(),
  nodesSearched: z.int(),
  nodesWithoutList: z.int().describe('Their packages were never collected, so they may have it too'),
});

export async function findPackage(
  db: Db,
  actor: Actor,
  search: z.output<typeof packageSearch>,
): Promise<z.output<typeof packageMatches>> {
  const nodes = sql`
    select id as node_id, name as node, collected_at
    from objects left join collections on node_id = id and part = 'software'
    where class = 'node' and ${await visibleIn(db, actor, search.container)}`;
  const pattern = search.name
    .toLowerCase()
    .replace(/[\\%_]/g, '\\$&')
    .replaceAll('*', '%');
  const rows = await db.all<z.output<typeof installedPackage>>`
    select * from software_packages join (${nodes}) nodes using (node_id)
    /* These packages were collected, so collected_at is not null. */
    where ${allOf(sql`lower(name) like ${pattern}`, search.version && sql`starts_with(version, ${search.version})`)}
    ${oldestFirst(sql`id`, search)}`;
  const coverage = await db.one<{ nodesSearched: number; nodesWithoutList: number }>`
    select count(collected_at) as nodes_searched, count(*) - count(collected_at) as nodes_without_list
    from (${nodes}) nodes`;
  return { ...coverage, ...toPage(rows, search) };
}

/** A condition on `objects`: the actor can see it, and it lies in the container if one is given. */
export async function visibleIn(db: Db, actor: Actor, container: ObjectRef | undefined): Promise<Sql> {
  const scope = container === undefined ? undefined : await findObject(db, actor, container);
  return allOf(pathAllows(actor, sql`objects.path`), scope && inSubtree(scope.id));
}
