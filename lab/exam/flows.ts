import { PAGE_END, siteName } from './host-setup';
import { first, type Host, type Topology, withRole } from './topology';

/** A request that monitoring makes again and again. */
export interface Flow {
  /** From a PC to a web server, from a PC to the outside, or from the outside to the published web server. */
  direction: 'inside' | 'outbound' | 'inbound';
  client: Host;
  server: Host;
  tls: boolean;
  /** The request posts a form to /api/, which a web server passes on to its app server. */
  api: boolean;
}

export function allFlows({ hosts }: Topology): Flow[] {
  const webs = withRole(hosts, 'web');
  const ext = first(withRole(hosts, 'ext'));
  const pairs = [
    ...withRole(hosts, 'pc').flatMap((client) => [
      ...webs.map((server) => ({ direction: 'inside' as const, client, server })),
      { direction: 'outbound' as const, client, server: ext },
    ]),
    { direction: 'inbound' as const, client: ext, server: first(webs) },
  ];
  return pairs.flatMap((pair) =>
    [false, true].flatMap((tls) =>
      (pair.server.backend ? [false, true] : [false]).map((api) => ({ ...pair, tls, api })),
    ),
  );
}

export function urlOf({ server, tls, api }: Flow): string {
  return `${tls ? 'https' : 'http'}://${siteName(server)}/${api ? 'api/orders' : ''}`;
}

/**
 * Prints `ok` if every request gets the whole page. Each has its own connection, so that they spread over the
 * equal-cost paths. The time to connect is too short for a second try, which could take another path.
 */
export function probeScript(flow: Flow, requests: number): string {
  // The form is too large for nginx to keep in memory.
  const form = flow.api ? `--data "order=$(printf '%030000d' 0)"` : '';
  return `pages=$(RES_OPTIONS='timeout:1 attempts:1' curl --silent --fail --fail-early --ipv4 --connect-timeout 0.95 --max-time 3 \\
      --header 'Connection: close' ${form} ${`${urlOf(flow)} `.repeat(requests)} | grep -o '${PAGE_END}' | wc -l)
    [ "$pages" != ${requests} ] || echo ok`;
}

/** What monitoring knows about a failing flow. It is the same for every cause, and for a false alarm. */
export interface Alert {
  name: string;
  message: string;
  from: string;
  to: string;
  port: number;
}

export function alertFor(flow: Flow): Alert {
  const { client, server, tls, api } = flow;
  return {
    name: 'HttpProbeFailed',
    message: `Some or all ${api ? 'POST' : 'GET'} requests from ${client.name} to ${urlOf(flow)} (served by ${server.name}) are failing.`,
    from: client.name,
    to: server.name,
    port: tls ? 443 : 80,
  };
}
