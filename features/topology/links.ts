import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { pathAllows } from '../../core/access/visibility';
import { id } from '../../core/common/schemas';
import { HIDDEN_NODE } from '../../core/estate/causes';
import { objectStatus, STATUS } from '../../core/estate/status';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';

export const linkEnd = z.object({
  nodeId: id.nullable().describe('Null for a device that is not a node, or that you may not see'),
  name: z.string(),
  port: z.string().nullable(),
});
export type LinkEnd = z.output<typeof linkEnd>;

/** A neighbour as one node reports it. */
interface LinkReport {
  nodeId: number;
  localPort: string;
  localKey: string;
  peerId: number | null;
  /** What the neighbour calls itself. */
  label: string;
  port: string | null;
  portKey: string | null;
}

/** A cable as seen from `near`. It may name objects that the actor cannot see, so never return it in a reply. */
export interface Link {
  near: LinkEnd & { nodeId: number };
  far: LinkEnd;
}

/**
 * Returns one link for each cable, however many ends and protocols report it. A node is sure only of its own port
 * names, so two reports are the same cable if either port matches, or if each of the two nodes reports only one.
 */
function mergeLinkReports(reports: LinkReport[]): Link[] {
  const byPair = new Map<string, LinkReport[]>();
  for (const sighting of reports) {
    const { nodeId, peerId, label } = sighting;
    const pair = JSON.stringify(peerId === null ? [nodeId, label] : [nodeId, peerId].sort());
    const known = byPair.get(pair) ?? [];
    const isRepeat = known.some((other) => other.nodeId === nodeId && other.localKey === sighting.localKey);
    if (!isRepeat && peerId !== nodeId) byPair.set(pair, [...known, sighting]);
  }
  return [...byPair.values()].flatMap(mergePair);
}

function mergePair(reports: LinkReport[]): Link[] {
  const ours = reports.filter(({ nodeId }) => nodeId === reports[0]?.nodeId);
  const theirs = new Set(reports.filter((sighting) => !ours.includes(sighting)));
  const merged = ours.map((our) => {
    const their = [...theirs].find(
      ({ localKey, portKey }) => reports.length === 2 || localKey === our.portKey || portKey === our.localKey,
    );
    if (their) theirs.delete(their);
    return { ...our, port: their?.localPort ?? our.port };
  });
  return [...merged, ...theirs].map(({ nodeId, localPort, peerId, label, port }) => ({
    near: { nodeId, name: '', port: localPort },
    far: { nodeId: peerId, name: label, port },
  }));
}

export async function allLinks(db: Db): Promise<Link[]> {
  return mergeLinkReports(
    await db.all<LinkReport>`
      select node_id, local_port, local_key, peer_id, port, port_key,
        coalesce(name, host(address), mac::text, 'unnamed') as label
      from neighbour_peers order by node_id, protocol desc, local_key`,
  );
}

/** Each link twice, once from each end that is a node. */
export function bothWays(links: Link[]): Link[] {
  return links.flatMap(({ near, far }) =>
    far.nodeId === null
      ? { near, far }
      : [
          { near, far },
          { near: { ...far, nodeId: far.nodeId }, far: near },
        ],
  );
}

export const peer = linkEnd.extend({ localPort: z.string().nullable(), status: objectStatus.optional() });
export type Peer = z.output<typeof peer>;

type Shown = LinkEnd & Pick<Peer, 'status'>;

/** Returns a function that shows each of these ends as the actor may see it. */
export async function viewOf(db: Db, actor: Actor, ends: LinkEnd[]): Promise<(end: LinkEnd) => Shown> {
  const rows = await db.all<Omit<Shown, 'port'>>`
    select id as node_id, name, ${STATUS} as status from objects
    where id = any(${ends.flatMap(({ nodeId }) => nodeId ?? [])}) and ${pathAllows(actor, sql`path`)}`;
  const visible = new Map(rows.map((row) => [row.nodeId, row]));
  return (end) => {
    if (end.nodeId === null) return end;
    const node = visible.get(end.nodeId);
    return node ? { ...node, port: end.port } : { nodeId: null, name: HIDDEN_NODE, port: null };
  };
}

/** What is cabled to a node. The caller checks that the actor may see that node. */
export async function peersOf(db: Db, actor: Actor, nodeId: number): Promise<Peer[]> {
  const links = bothWays(await allLinks(db)).filter(({ near }) => near.nodeId === nodeId);
  const show = await viewOf(
    db,
    actor,
    links.map(({ far }) => far),
  );
  return links.map(({ near, far }) => ({ localPort: near.port, ...show(far) }));
}
