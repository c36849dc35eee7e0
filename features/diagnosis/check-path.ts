import { z } from 'zod';
import { asIp } from '../../core/common/network-names';
import { id } from '../../core/common/schemas';
import { findNode, objectRef } from '../../core/estate/objects';
import { type Context, defineFunction } from '../../engine/gate/operation';
import { Network, type Port } from './network';
import { describeVerdict } from './path/filter';
import { describeHops, OUTCOMES, outcomeOf, traceFlow } from './path/flow';
import { describeRoute } from './path/route';
import type { Hop } from './path/trace';
import { coverage, endOf, live, nodesAround, readOf, snapshotsOf } from './scope';
import { type Complaint, resolveName } from './symptom';

const input = z.object({
  from: objectRef,
  to: z.string().min(1).max(255).describe('A node or an IP address'),
  port: z.int().min(1).max(65_535).optional().describe('Without it, a ping is followed'),
  protocol: z.enum(['tcp', 'udp']).optional(),
  live,
});

const hop = z.object({
  distance: z.int().describe('Hops at the same distance are equal-cost branches'),
  nodeId: id,
  node: z.string(),
  in: z.string().optional(),
  route: z.string().optional(),
  out: z.string().optional(),
  next: z.string().optional().describe('The next node'),
  mtu: z.int().optional().describe('The smaller of the two ends of the link'),
  drops: z.string().optional().describe('On the link since the snapshot before, and what shapes its traffic'),
  filter: z.string().optional().describe('The rules that match. "unknown" if the filters were not read'),
  problem: z.string().optional(),
  unknown: z.string().optional().describe('Why it cannot be followed further'),
});

const direction = z.object({
  outcome: z.enum(OUTCOMES),
  summary: z.string(),
  mtu: z.int().optional().describe('The smallest on any branch'),
  hops: z.array(hop),
});

export const pathReport = coverage.extend({ forward: direction, back: direction });

function smallest(values: (number | undefined)[]): number | undefined {
  const known = values.flatMap((value) => value ?? []);
  return known.length > 0 ? Math.min(...known) : undefined;
}

function dropsOn(out: Port | undefined, next: Port | undefined): string | undefined {
  const [sent, received] = [out?.countersRise, next?.countersRise];
  const counts = {
    'dropped on sending': sent?.outDrops,
    'errors on sending': sent?.outErrors,
    'dropped on receiving': received?.inDrops,
    'errors on receiving': received?.inErrors,
  };
  const qdiscs = out?.node.qdiscs?.filter((qdisc) => qdisc.interface === out.name) ?? [];
  const parts = [
    ...Object.entries(counts).flatMap(([what, count]) => (count ? `${count} ${what}` : [])),
    ...qdiscs.map(({ kind, options }) => `${kind} ${options}`),
  ];
  return parts.join(', ') || undefined;
}

function filtersOn({ node, verdicts }: Hop): string | undefined {
  if (!node.firewall) return 'unknown';
  const telling = verdicts.filter(({ rule, action }) => rule || action === 'drop');
  return (
    telling
      .map((one) => `${one.certain ? '' : 'perhaps '}${one.action} by ${describeVerdict(one)}`)
      .join('; ') || undefined
  );
}

function viewOf(step: Hop): z.output<typeof hop> {
  const { distance, node, route, out, next, stop } = step;
  return {
    distance,
    nodeId: node.nodeId,
    node: node.node,
    in: step.in?.name,
    route: route && describeRoute(route),
    out: out?.name,
    next: next?.node.node,
    mtu: smallest([out?.mtu, next?.mtu, route?.mtu]),
    drops: dropsOn(out, next),
    filter: filtersOn(step),
    [stop?.why === 'unknown' ? 'unknown' : 'problem']: stop?.text,
  };
}

function directionOf(steps: Hop[], whyEmpty: string): z.output<typeof direction> {
  const hops = steps.map(viewOf);
  const summary = steps.length > 0 ? describeHops(steps) : whyEmpty;
  return { outcome: outcomeOf(steps), summary, mtu: smallest(hops.map(({ mtu }) => mtu)), hops };
}

async function complaintOf(
  context: Context,
  { from, to, port }: z.output<typeof input>,
): Promise<Complaint & { to: string }> {
  return {
    fromId: (await findNode(context.db, context.actor, from)).id,
    port,
    ...(await endOf(context, to)),
  };
}

export const checkPath = defineFunction({
  name: 'check-path',
  description: 'Follow traffic and its reply through live routes and filters, on every equal-cost branch.',
  route: { method: 'POST', path: '/v1/diagnosis/path' },
  right: 'use-assistant',
  remote: true,
  effect: {
    usually: 'read',
    assess: async (context, request) =>
      readOf(await nodesAround(context, await complaintOf(context, request))),
  },
  input,
  output: pathReport,
  async handler(context, request) {
    const complaint = await complaintOf(context, request);
    const { snapshots, coverage } = await snapshotsOf(context, request.live, complaint);
    const network = new Network(snapshots);
    const { fromId, to: end } = complaint;
    const from = snapshots.find(({ nodeId }) => nodeId === fromId);
    const to = asIp(end) ?? resolveName(network, end);
    if (!from || !to) {
      const unknown = directionOf(
        [],
        from ? `No snapshot shows an address of ${end}.` : 'The first node has no snapshot.',
      );
      return { forward: unknown, back: unknown, ...coverage };
    }
    const { forward, back } = traceFlow(network, {
      from,
      to,
      port: request.port,
      protocol: request.protocol,
    });
    return {
      forward: directionOf(forward, ''),
      back: directionOf(back, `${to} is not on another node with a snapshot.`),
      ...coverage,
    };
  },
});
