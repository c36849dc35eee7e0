import { MAX_ROUTES, numberIn } from '../../shared/state';
import { blocksOf, linesOf, rowsOf } from '../../shared/text';
import type { NextHop, RouteState, RouteTable, RoutingRule } from '../../types/network-state';
import type { NodeAccess } from '../../types/state';

/** The lines that hold next hops and the node's own addresses count too. */
const MAX_LINES = 4 * MAX_ROUTES;
const ROUTE = /^(?:(blackhole|unreachable|prohibit|throw) )?(default|[\da-f.:]+(?:\/\d+)?)(?: |$)/;
/** A route that `ip route add` made has no protocol. FRR's have numbers where its table of names is missing. */
const PROTOCOLS: Record<string, string> = {
  boot: 'static',
  kernel: 'connected',
  186: 'bgp',
  187: 'isis',
  188: 'ospf',
  189: 'rip',
  196: 'static',
};

function wordAfter(name: string, text: string): string | undefined {
  const words = text.split(/\s+/).filter((word) => word !== 'inet6' && word !== 'lock');
  return words.includes(name) ? words[words.indexOf(name) + 1] : undefined;
}

function toNextHop(line: string): NextHop[] {
  const name = wordAfter('dev', line);
  return name && !/ dead\b/.test(line) ? [{ address: wordAfter('via', line), interface: name }] : [];
}

export function parseRoutes(text: string): RouteState[] {
  return blocksOf(text, /^\S/).flatMap((block) => {
    const lines = block.split('\n');
    const [first = ''] = lines;
    const [, type = 'unicast', target] = ROUTE.exec(first) ?? [];
    if (!target || /^(?:fe80|ff00):/.test(target) || / error -101\b/.test(first)) return [];
    // Only IPv6 routes have a preference, and `default` does not show its family.
    const [everything, length] =
      target.includes(':') || / pref /.test(first) ? ['::/0', 128] : ['0.0.0.0/0', 32];
    const prefix = target === 'default' ? everything : target;
    const protocol = wordAfter('proto', first) ?? 'boot';
    return {
      prefix: prefix.includes('/') ? prefix : `${prefix}/${length}`,
      type: type as RouteState['type'],
      protocol: PROTOCOLS[protocol] ?? protocol,
      nextHops: type === 'unicast' ? lines.flatMap(toNextHop) : [],
      metric: numberIn(wordAfter('metric', first)),
      table: wordAfter('table', first),
      mtu: numberIn(wordAfter('mtu', first)),
    };
  });
}

export async function readRoutes(node: NodeAccess): Promise<RouteTable | undefined> {
  const all = await node.run(`ip route show table all | head -n ${MAX_LINES}`);
  if (!all) return undefined;
  const routes = parseRoutes(all);
  if (routes.length <= MAX_ROUTES && linesOf(all).length < MAX_LINES) return { routes };

  const learned = String.raw`proto (bgp|ospf|isis|rip|bird|zebra|18[6-9])\b`;
  const own = await node.run(
    `ip -o route show table all | grep -E -v '${learned}' | head -n ${MAX_LINES}; ip -o route show default`,
  );
  if (own === undefined) return undefined;
  // With -o, a backslash stands for the line break before each next hop.
  const lines = [...new Set(own.split('\n').reverse())].join('\n').replaceAll('\\', '\n');
  return { routes: parseRoutes(lines).slice(0, MAX_ROUTES), partial: true };
}

export function parseRules(text: string, family: 4 | 6): RoutingRule[] {
  return rowsOf(text, /^(?<priority>\d+):\s+(?<rule>.*)/).map(({ priority, rule = '' }) => {
    const from = wordAfter('from', rule);
    return {
      priority: Number(priority),
      family,
      from: from === 'all' ? undefined : from,
      to: wordAfter('to', rule),
      action: /\b(blackhole|unreachable|prohibit|goto|nop)\b/.exec(rule)?.[1] ?? 'lookup',
      table: wordAfter('lookup', rule),
      text: rule,
    };
  });
}

export async function readRules(node: NodeAccess): Promise<RoutingRule[] | undefined> {
  const [v4, v6 = ''] = await Promise.all([node.run('ip -4 rule show'), node.run('ip -6 rule show')]);
  return v4 === undefined ? undefined : [...parseRules(v4, 4), ...parseRules(v6, 6)];
}
