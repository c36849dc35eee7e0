import { z } from 'zod';
import { asIp } from '../../core/common/network-names';
import { withTimeout } from '../../core/common/waiting';
import { type EstateNode, findNode, selectNodes } from '../../core/estate/objects';
import { defineSetting, readSetting } from '../../core/store/settings';
import type { Assessment, CallContext, Context, Target } from '../../engine/gate/operation';
import { type Refreshed, readSnapshots, refreshSnapshots, type Snapshot } from '../snapshots';
import { ownersOf, peersOf } from '../topology';
import { addressesIn } from './addresses';
import { Network } from './network';
import { type Complaint, readSymptom } from './symptom';

/** Up to this many nodes, all are read. In a larger estate, this many around the symptom are. */
export const MAX_NODES = 100;
/** How many links away from a named node the search for a path goes. */
const MAX_DISTANCE = 8;

const deadline = defineSetting({
  name: 'Diagnosis.Deadline',
  description:
    'Milliseconds that a check waits for fresh snapshots. A node that is late is judged by its stored one.',
  schema: z.int().min(100).max(120_000),
  default: 3000,
});

export const live = z.boolean().default(true).describe('False uses stored snapshots, and sends nothing');

export const coverage = z.object({
  checked: z.int().describe('Nodes whose snapshots were used'),
  stale: z.array(z.string()).describe('Nodes that did not answer in time, so an older snapshot was used'),
  unseen: z.array(z.string()).describe('Nodes with no snapshot. Nothing is known of them'),
});

export function readOf(nodes: EstateNode[]): Assessment {
  const targets = nodes.map(
    ({ id, name, platform }): Target => ({ id, name, platform: platform ?? undefined }),
  );
  return { effect: 'read', targets };
}

/** The nodes that the stored snapshots show to be next on the symptom's paths, or beside its nodes. */
async function nextRing(
  context: Context,
  known: Snapshot[],
  complaint: Complaint,
  isFirst: boolean,
): Promise<number[]> {
  const { db, actor } = context;
  const symptom = readSymptom(new Network(known), complaint);
  const hops = symptom.flows.flatMap(({ forward, back }) => [...forward, ...back]);
  const named = isFirst ? known : [];
  const addresses = [
    ...addressesIn(`${complaint.text ?? ''} ${complaint.to ?? ''}`),
    ...hops.flatMap(({ via, next }) => (via && !next ? via : [])),
    ...named.flatMap(({ bgp = [], ospfNeighbours = [], resolver, routes }) => [
      ...bgp.map(({ peer }) => peer),
      ...ospfNeighbours.map(({ address }) => address),
      ...(resolver?.nameservers ?? []),
      ...(routes?.routes.flatMap(({ nextHops }) => nextHops.map(({ address }) => address)) ?? []),
    ]),
  ];
  const ids: number[] = [];
  for (const ip of [...new Set(addresses.flatMap((address) => asIp(address) ?? []))].slice(0, MAX_NODES))
    ids.push(...(await ownersOf(db, actor, { ip })).map(({ nodeId }) => nodeId));
  for (const { nodeId } of named.slice(0, 5))
    ids.push(...(await peersOf(db, actor, nodeId)).flatMap((peer) => peer.nodeId ?? []));
  return ids;
}

/** Every node of a small estate. Otherwise the named nodes, their neighbours and the paths between them. */
export async function nodesAround(context: Context, complaint: Complaint): Promise<EstateNode[]> {
  const all = await selectNodes(context.db, context.actor, {});
  if (all.length <= MAX_NODES) return all;
  const ids = new Set([complaint.fromId ?? [], complaint.nodeIds].flat().slice(0, MAX_NODES));
  const known: Snapshot[] = [];
  let fresh = [...ids];
  for (let distance = 0; distance < MAX_DISTANCE; distance++) {
    known.push(...(await readSnapshots(context, fresh)));
    const ring = await nextRing(context, known, complaint, distance === 0);
    fresh = [...new Set(ring)].filter((id) => !ids.has(id)).slice(0, MAX_NODES - ids.size);
    for (const id of fresh) ids.add(id);
    if (fresh.length === 0) break;
  }
  return all.filter(({ id }) => ids.has(id));
}

/** The end of a path: an address as it is, or else the node of that name. */
export async function endOf({ db, actor }: Context, to: string): Promise<{ to: string; nodeIds: number[] }> {
  const address = asIp(to);
  if (address) return { to: address, nodeIds: [] };
  const node = await findNode(db, actor, to);
  return { to: node.name, nodeIds: [node.id] };
}

/** Reads the nodes that the symptom names or crosses first, so that the others do not make them miss the deadline. */
async function refreshNearestFirst(
  context: CallContext,
  targets: Target[],
  complaint: Complaint,
): Promise<Refreshed> {
  const deadlineMs = await readSetting(context.db, deadline);
  const network = new Network(
    await readSnapshots(
      context,
      targets.map(({ id }) => id),
    ),
  );
  const symptom = readSymptom(network, complaint);
  const hops = symptom.flows.flatMap(({ forward, back }) => [...forward, ...back]);
  const near = [
    complaint.fromId,
    ...complaint.nodeIds,
    ...[...symptom.nodes, ...hops.map(({ node }) => node)].map(({ nodeId }) => nodeId),
  ];
  const beside = [...symptom.nodes].flatMap((node) => network.neighboursOf(node).map(({ nodeId }) => nodeId));
  const rest = targets
    .filter(({ id }) => !near.includes(id))
    .sort((one, other) => Number(beside.includes(other.id)) - Number(beside.includes(one.id)));

  const first = refreshSnapshots(
    context,
    targets.filter(({ id }) => near.includes(id)),
    { deadlineMs },
  );
  const startedAt = Date.now();
  // A node that is down must not use up the time of all the others.
  await withTimeout(deadlineMs / 2, first);
  const second = refreshSnapshots(context, rest, {
    deadlineMs: Math.max(deadlineMs - (Date.now() - startedAt), 1),
  });
  const both = await Promise.all([first, second]);
  return { snapshots: both.flatMap(({ snapshots }) => snapshots), stale: both.flatMap(({ stale }) => stale) };
}

/** The snapshots of the call's targets. */
export async function snapshotsOf(
  context: CallContext,
  isLive: boolean,
  complaint: Complaint = { nodeIds: [] },
): Promise<{ snapshots: Snapshot[]; coverage: z.output<typeof coverage> }> {
  const { targets = [] } = context.assessment;
  const { snapshots, stale } = isLive
    ? await refreshNearestFirst(context, targets, complaint)
    : {
        snapshots: await readSnapshots(
          context,
          targets.map(({ id }) => id),
        ),
        stale: [],
      };
  const seen = new Set(snapshots.map(({ nodeId }) => nodeId));
  return {
    snapshots,
    coverage: {
      checked: snapshots.length,
      stale: stale.filter(({ nodeId }) => seen.has(nodeId)).map(({ node }) => node),
      unseen: targets.filter(({ id }) => !seen.has(id)).map(({ name }) => name),
    },
  };
}
