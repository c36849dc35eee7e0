import { z } from 'zod';
import type { Actor } from '../access/actor';
import { pathAllows } from '../access/visibility';
import { id } from '../common/schemas';
import type { Db } from '../store/db';
import { defineSetting, readSetting } from '../store/settings';
import { sql } from '../store/sql';

const attachedTo = defineSetting({
  name: 'Topology.AttachedTo',
  description:
    'Names of the nodes that Nocturne is plugged into. They are used to find the cause when no linked node answers',
  schema: z.array(z.string().min(1).max(255)).max(100),
  default: [],
});

export const cause = z
  .object({ objectId: id.nullable(), object: z.string() })
  .describe('The down node that makes this node unreachable, so that its own state is unknown');
export type Cause = z.output<typeof cause>;

export const HIDDEN_NODE = 'a node that you may not see';

interface Network {
  links: [number, number][];
  /** The nodes that Nocturne can reach: nodes that answer, and nodes that it is plugged into. */
  reached: number[];
  down: Set<number>;
}

/**
 * Maps each down node that is only reachable through other down nodes to the first down node on the shortest
 * path. A node in an unknown state is assumed to pass traffic, so that a failure is never hidden by a guess.
 */
export function traceCauses({ links, reached, down }: Network): Map<number, number> {
  const adjacent = new Map<number, number[]>(links.flat().map((node) => [node, []]));
  for (const [one, other] of links) {
    adjacent.get(one)?.push(other);
    adjacent.get(other)?.push(one);
  }

  // Iterating over a Set or a Map also visits what is added meanwhile, which makes each a queue.
  const inReach = new Set(reached);
  for (const node of inReach) {
    if (!down.has(node)) for (const next of adjacent.get(node) ?? []) inReach.add(next);
  }
  const blamed = new Map([...inReach].filter((node) => down.has(node)).map((node) => [node, node]));
  for (const [node, culprit] of blamed) {
    for (const next of adjacent.get(node) ?? []) {
      if (!inReach.has(next) && !blamed.has(next)) blamed.set(next, culprit);
    }
  }
  return new Map([...blamed].filter(([node, culprit]) => node !== culprit && down.has(node)));
}

/**
 * The cause for each node that is down behind another node, by node id. The caller checks access to those
 * ids.
 */
export async function allCauses(db: Db, actor: Actor): Promise<Map<number, Cause>> {
  const down = await db.all<{ id: number; name: string | null }>`
    select id, case when ${pathAllows(actor, sql`path`)} then name end as name
    from reachability join objects on id = node_id where state = 'down' and managed`;
  if (down.length < 2) return new Map();

  const links = await db.column<[number, number]>`
    with heard as materialized (select node_id, peer_id from neighbour_peers)
    select distinct array[node_id, peer_id] from heard where peer_id is not null order by 1`;
  const attached = (await readSetting(db, attachedTo)).map((name) => name.toLowerCase());
  const reached = await db.column<number>`
    select id from objects left join reachability on node_id = id
    where class = 'node' and (state = 'up' or lower(name) = any(${attached})) order by id`;

  const names = new Map(down.map((node) => [node.id, node.name]));
  const describe = (objectId: number): Cause => {
    const object = names.get(objectId);
    return object ? { objectId, object } : { objectId: null, object: HIDDEN_NODE };
  };
  const causes = traceCauses({ links, reached, down: new Set(names.keys()) });
  return new Map([...causes].map(([node, culprit]) => [node, describe(culprit)]));
}

/** Undefined unless the node is down behind another. */
export async function causeOf(db: Db, actor: Actor, nodeId: number): Promise<Cause | undefined> {
  return (await allCauses(db, actor)).get(nodeId);
}
