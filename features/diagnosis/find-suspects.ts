import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { dateOf, moment } from '../../core/common/moment';
import { pluralize } from '../../core/common/text';
import { findNode, objectRef, selectNodes } from '../../core/estate/objects';
import { type Context, defineFunction } from '../../engine/gate/operation';
import { changesSince } from '../snapshots';
import { Network } from './network';
import { describeHops, outcomeOf, type TracedFlow } from './path/flow';
import { rankSuspects, type Suspect, suspect } from './rank';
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
  live: z.boolean().describe('The nodes were read just now'),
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
  // After a request that was lost, the reply's path is only a guess.
  return back.length > 0 && outcomeOf(forward) !== 'blocked'
    ? `${request} Reply: ${describeHops(back)}`
    : request;
}

/** A fault with this score explains the symptom well enough that mere changes need only be named. */
const CONVINCING = 80;

const CHECKED =
  'links, MTU, addresses, ARP, routes, BGP, OSPF, filters, NAT, kernel settings, resolvers, listening ports, daemons, disk space, inodes, certificates';

/** Says what was ruled out, because a model that is not told reads it all again. */
function forModel({ suspects, path, checked, live, stale, unseen }: z.output<typeof suspectReport>): string {
  const isExplained = suspects.some(({ isFault, score }) => isFault && score >= CONVINCING);
  const isMinor = ({ isFault, score }: Suspect): boolean => isExplained && !isFault && score < CONVINCING;
  const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);
  return JSON.stringify({
    suspects: suspects
      .filter((one) => !isMinor(one))
      .map(({ node, component, kind, summary, effects, isFault }) => ({
        node,
        component,
        kind,
        seen: isFault ? 'a fault' : 'only a change or an oddity',
        summary,
        effects,
      })),
    changedWithNoHarmSeen: unlessEmpty(
      suspects.filter(isMinor).map(({ node, component }) => `${node} ${component}`),
    ),
    path,
    checked: `${pluralize(checked, 'node')}, ${live ? 'read just now' : 'from stored snapshots'}: ${CHECKED}, where the platform shows them`,
    notChecked: "services' replies, logs and the text of their files",
    stale: unlessEmpty(stale),
    unseen: unlessEmpty(unseen),
  });
}

export const findSuspects = defineFunction({
  name: 'find-suspects',
  description:
    'Rank the likely causes of a fault: what changed, ends that disagree, breaks on the path, failed services.',
  route: { method: 'POST', path: '/v1/diagnosis/suspects' },
  right: 'use-assistant',
  remote: true,
  effect: {
    usually: 'read',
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
  asText: forModel,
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
      live: request.live,
      more: Math.max(suspects.length - request.limit, 0),
      path: flow && describeFlow(flow),
      ...coverage,
    };
  },
});
