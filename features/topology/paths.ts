import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { asIp } from '../../core/common/network-names';
import { id } from '../../core/common/schemas';
import { findNode, type ObjectRef } from '../../core/estate/objects';
import { objectStatus } from '../../core/estate/status';
import type { Db } from '../../core/store/db';
import { allLinks, bothWays, type Link, linkEnd, viewOf } from './links';
import { ownersOf } from './locate';

const MAX_HOPS = 32;

const hopEnd = linkEnd.extend({ status: objectStatus.optional() });
export const cablePath = z.object({
  connected: z
    .literal(true)
    .nullable()
    .describe('Null if no known links join the two, which does not mean that none do'),
  note: z.string().optional(),
  hops: z.array(z.object({ from: hopEnd, to: hopEnd })),
});

/** The path with the fewest links. */
export async function findPath(
  db: Db,
  actor: Actor,
  fromRef: ObjectRef,
  toRef: ObjectRef,
): Promise<z.output<typeof cablePath>> {
  const [from, to] = [await findNode(db, actor, fromRef), await findNode(db, actor, toRef)];
  const path = shortestPath(bothWays(await allLinks(db)), from.id, to.id);
  const ends = path?.flatMap(({ near, far }) => [near, far]) ?? [];
  const show = await viewOf(db, actor, ends);
  return {
    connected: path ? true : null,
    note: path
      ? undefined
      : 'No discovered cables join these nodes. check-path follows their routes instead.',
    hops: path?.map(({ near, far }) => ({ from: show(near), to: show(far) })) ?? [],
  };
}

function shortestPath(links: Link[], from: number, to: number): Link[] | undefined {
  const leaving = new Map<number, Link[]>(links.map(({ near }) => [near.nodeId, []]));
  for (const link of links) leaving.get(link.near.nodeId)?.push(link);

  const arrivedBy = new Map<number, Link | undefined>([[from, undefined]]);
  for (const node of arrivedBy.keys()) {
    for (const link of leaving.get(node) ?? []) {
      if (link.far.nodeId !== null && !arrivedBy.has(link.far.nodeId)) arrivedBy.set(link.far.nodeId, link);
    }
  }
  if (!arrivedBy.has(to)) return undefined;
  const path: Link[] = [];
  for (let link = arrivedBy.get(to); link; link = arrivedBy.get(link.near.nodeId)) path.push(link);
  return path.reverse();
}

const routeHop = z.object({
  nodeId: id,
  node: z.string(),
  prefix: z.string(),
  nextHop: z.string().nullable(),
});
type RouteHop = z.output<typeof routeHop>;
export const routeTrace = z.object({ hops: z.array(routeHop), outcome: z.string() });

/** Follows the stored route tables. It sends nothing. */
export async function traceRoute(
  db: Db,
  actor: Actor,
  fromRef: ObjectRef,
  destination: string,
): Promise<z.output<typeof routeTrace>> {
  const ip = asIp(destination) ?? asIp((await findNode(db, actor, destination)).address);
  if (!ip || ip.includes(':'))
    throw new Refusal('invalid', 'to: give an IPv4 address, or a node that has one');
  const start = await findNode(db, actor, fromRef);
  const hops: RouteHop[] = [];
  const end = (outcome: string): z.output<typeof routeTrace> => ({ hops, outcome });

  for (let at = { nodeId: start.id, node: start.name }; hops.length < MAX_HOPS; ) {
    const { nodeId, node } = at;
    if (hops.some((hop) => hop.nodeId === nodeId)) return end(`The route loops back to ${node}`);
    const route = await db.first<Pick<RouteHop, 'prefix' | 'nextHop'>>`
      select prefix::text, host(next_hop) as next_hop from routes where node_id = ${nodeId} and prefix >>= ${ip}::inet
      order by masklen(prefix) desc, metric, routes.next_hop nulls first limit 1`;
    if (!route) return end(await whyNoRoute(db, nodeId, node));
    hops.push({ nodeId, node, ...route });
    if (route.nextHop === null) return end(`${ip} is on a network of ${node}`);

    const [next, rival] = await ownersOf(db, actor, { ip: route.nextHop });
    if (!next) return end(`The next hop ${route.nextHop} is not a node that you can see`);
    if (rival) return end(`The next hop ${route.nextHop} is on both ${next.node} and ${rival.node}`);
    at = next;
  }
  return end(`The route is longer than ${MAX_HOPS} hops`);
}

async function whyNoRoute(db: Db, nodeId: number, node: string): Promise<string> {
  const known = await db.first`select from routes where node_id = ${nodeId} limit 1`;
  return known ? `${node} has no route there` : `The routes of ${node} have not been collected`;
}
