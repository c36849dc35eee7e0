import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { id } from '../../core/common/schemas';
import { allCauses, cause } from '../../core/estate/causes';
import { findNode, type ObjectRef, objectRef } from '../../core/estate/objects';
import { objectStatus, STATUS } from '../../core/estate/status';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { visibleIn } from '../inventory';
import { allLinks, type Link, type LinkEnd, linkEnd, viewOf } from './links';

const MAX_NODES = 400;

const mapNode = z.object({
  id,
  name: z.string(),
  status: objectStatus,
  consequenceOf: cause.optional(),
  outside: z.boolean().describe('Not in the container, but linked to a node that is'),
  x: z.number().nullable(),
  y: z.number().nullable(),
  note: z.string(),
});
type MapNode = z.output<typeof mapNode>;

export const networkMap = z.object({
  nodes: z.array(mapNode),
  links: z.array(z.object({ from: linkEnd, to: linkEnd })),
  total: z.int().describe(`Linked nodes. Of more than ${MAX_NODES}, those with the most links are given`),
});

function endsOf(links: Link[]): LinkEnd[] {
  return links.flatMap(({ near, far }) => [near, far]);
}

/** The linked nodes in a container, and the nodes that they are linked to. */
export async function getMap(
  db: Db,
  actor: Actor,
  container?: ObjectRef,
): Promise<z.output<typeof networkMap>> {
  const inScope = new Set(
    await db.column<
      number | null
    >`select id from objects where class = 'node' and ${await visibleIn(db, actor, container)}`,
  );
  const touching = (await allLinks(db)).filter(
    ({ near, far }) => inScope.has(near.nodeId) || inScope.has(far.nodeId),
  );

  const rows = await db.all<Omit<MapNode, 'outside'> & { total: number }>`
    select id, name, ${STATUS} as status, x, y, coalesce(note, '') as note, total
    from (
      select id, count(*) as links, count(*) over () as total
      from unnest(${endsOf(touching).map(({ nodeId }) => nodeId)}::integer[]) as ends(id) join objects using (id)
      where ${await visibleIn(db, actor, undefined)}
      group by id order by links desc, id limit ${MAX_NODES}
    ) linked join objects using (id) left join map_marks on node_id = id
    order by lower(name)`;
  const causes = await allCauses(db, actor);
  const nodes = rows.map(({ total: _, ...node }) => ({
    ...node,
    outside: !inScope.has(node.id),
    consequenceOf: causes.get(node.id),
  }));

  const drawn = new Set<number | null>([null, ...nodes.map((node) => node.id)]);
  const atDrawn = touching.filter(
    ({ near, far }) => drawn.has(near.nodeId) || (far.nodeId && drawn.has(far.nodeId)),
  );
  const show = await viewOf(db, actor, endsOf(atDrawn));
  const links = atDrawn
    .map(({ near, far }) => [linkEnd.parse(show(near)), linkEnd.parse(show(far))] as const)
    .map(([near, far]) => (near.nodeId === null ? { from: far, to: near } : { from: near, to: far }))
    .filter(({ from, to }) => drawn.has(from.nodeId) && drawn.has(to.nodeId));
  return { nodes, links, total: rows[0]?.total ?? 0 };
}

const coordinate = z.number().min(-100_000).max(100_000);

export const mapMark = z.object({
  node: objectRef,
  position: z
    .object({ x: coordinate, y: coordinate })
    .nullable()
    .optional()
    .describe('Null lets the map place it'),
  note: z.string().max(500).optional(),
});

/** What is left out is kept. */
export async function markNode(
  db: Db,
  actor: Actor,
  { node, position, note }: z.output<typeof mapMark>,
): Promise<void> {
  const { id: nodeId } = await findNode(db, actor, node, 'modify');
  const placed = position === undefined ? sql`` : sql`, x = excluded.x, y = excluded.y`;
  await db.run`
    insert into map_marks (node_id, x, y, note) values (${nodeId}, ${position?.x}, ${position?.y}, ${note ?? ''})
    on conflict (node_id) do update set note = coalesce(${note}, map_marks.note) ${placed}`;
}
