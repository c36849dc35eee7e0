import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { dateOf, moment } from '../../core/common/moment';
import { findNode, objectRef, selectNodes } from '../../core/estate/objects';
import { type Context, defineFunction } from '../../engine/gate/operation';
import { changesSince } from '../snapshots';
import { Network } from './network';
import { describeHops, type TracedFlow } from './path/flow';
import { rankSuspects, suspect } from './rank';
import { coverage, endOf, live, MAX_NODES, nodesAround, readOf, snapshotsOf } from './scope';
import { type Complaint, readSymptom } from './symptom';

const input = z.object({
  nodes: z.array(objectRef).max(MAX_NODES).optional().describe('Where the symptom is'),
  symptom: z.string().max(20_000).optional().describe('What is wrong, with any addresses, ports and names'),
  from: objectRef.optional(),
  to: z.string().min(1).max(255).optional().describe('A node or an IP address'),
  port: z.int().min(1).max(65_535).optional(),
  since: moment.default('-24h').describe('Of the changes to consider'),
  live,
  limit: z.int().min(1).max(50).default(6),
});

export const suspectReport = coverage.extend({
  suspects: z.array(suspect).describe('The likeliest cause first'),
  more: z.int().describe('How many lower suspects are left out'),
  path: z.string().optional().describe("The symptom's traffic, and its reply"),
});

async function complaintOf(
  context: Context,
  { nodes, symptom, from, to, port }: z.output<typeof input>,
): Promise<Complaint> {
  const { db, actor } = context;
  const named = nodes?.length ? await selectNodes(db, actor, { names: nodes }) : [];
  const end = to === undefined ? undefined : await endOf(context, to);
  return {
    nodeIds: [...named.map(({ id }) => id), ...(end?.nodeIds ?? [])],
    text: symptom,
    fromId: from === undefined ? undefined : (await findNode(db, actor, from)).id,
    to: end?.to,
    port,
  };
}

function describeFlow({ to, port, forward, back }: TracedFlow): string {
  const request = `To ${to}${port ? ` port ${port}` : ''}: ${describeHops(forward)}`;
  return back.length > 0 ? `${request} Reply: ${describeHops(back)}` : request;
}

export const findSuspects = defineFunction({
  name: 'find-suspects',
  description:
    'Rank the likely causes of a fault: what changed, ends that disagree, breaks on the path, failed services.',
  route: { method: 'POST', path: '/v1/diagnosis/suspects' },
  right: 'use-assistant',
  remote: true,
  effect: {
    async assess(context, request) {
      const nodes = await nodesAround(context, await complaintOf(context, request));
      if (nodes.length === 0)
        throw new Refusal(
          'invalid',
          `Name the nodes that have the symptom. Only an estate of 1 to ${MAX_NODES} nodes is checked as a whole`,
        );
      return readOf(nodes);
    },
  },
  input,
  output: suspectReport,
  async handler(context, request) {
    const complaint = await complaintOf(context, request);
    const { snapshots, coverage } = await snapshotsOf(context, request.live, complaint);
    const network = new Network(snapshots);
    const since = dateOf(request.since);
    const changes = await changesSince(
      context,
      snapshots.map(({ nodeId }) => nodeId),
      since,
    );
    const symptom = readSymptom(network, complaint);
    const suspects = rankSuspects({ network, changes, symptom, since });
    const [flow] = symptom.flows;
    return {
      suspects: suspects.slice(0, request.limit),
      more: Math.max(suspects.length - request.limit, 0),
      path: flow && describeFlow(flow),
      ...coverage,
    };
  },
});
