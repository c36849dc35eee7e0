import type { RouteState, RoutingRule, Snapshot } from '../../snapshots';
import { contains, lengthOf } from '../addresses';

export interface Lookup {
  route?: RouteState;
  /** The policy rule that refused the packet, or that chose a table other than the main one. */
  rule?: RoutingRule;
}

/** The longest match. `table` is missing for the main table. */
export function bestRoute(node: Snapshot, destination: string, table?: string): RouteState | undefined {
  return node.routes?.routes
    .filter((route) => route.table === table && contains(route.prefix, destination))
    .sort(
      (one, other) =>
        lengthOf(other.prefix) - lengthOf(one.prefix) || (one.metric ?? 0) - (other.metric ?? 0),
    )[0];
}

function applies(
  { family, from, to, text }: RoutingRule,
  destination: string,
  source?: string,
  arrivedOn = 'lo',
): boolean {
  if (
    family !== (destination.includes(':') ? 6 : 4) ||
    /\b(?:fwmark|l3mdev|oif|uidrange|suppress_)/.test(text)
  )
    return false;
  const covers = (range: string | undefined, address = ''): boolean =>
    range === undefined || range === 'all' || contains(range, address);
  const match =
    covers(from, source) &&
    covers(to, destination) &&
    (/\biif (\S+)/.exec(text)?.[1] ?? arrivedOn) === arrivedOn;
  return match !== /\bnot\b/.test(text);
}

/** Follows the node's policy rules, and then its tables. */
export function lookUp(
  node: Snapshot,
  destination: string,
  source?: string,
  arrivedOn?: { name: string; vrf?: string },
): Lookup {
  if (arrivedOn?.vrf) return { route: bestRoute(node, destination, arrivedOn.vrf) };
  for (const rule of node.rules ?? []) {
    if (rule.action === 'goto' || !applies(rule, destination, source, arrivedOn?.name)) continue;
    if (rule.action !== 'lookup') return { rule };
    const isMain = rule.table === 'main';
    const route = bestRoute(node, destination, isMain ? undefined : rule.table);
    if (route && route.type !== 'throw') return isMain ? { route } : { route, rule };
  }
  return { route: bestRoute(node, destination) };
}

export function describeRoute({ prefix, type, protocol, nextHops, table }: RouteState): string {
  const via = nextHops.map((hop) => hop.address ?? hop.interface).join(', ');
  return `${prefix} ${type === 'unicast' ? `via ${via}` : type} (${protocol}${table ? `, table ${table}` : ''})`;
}

/** Whether a person or DHCP set it, and no routing protocol. */
export function isStatic({ protocol }: RouteState): boolean {
  return ['static', 'kernel', 'boot', 'dhcp'].includes(protocol);
}
