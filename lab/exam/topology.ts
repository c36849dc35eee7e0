/**
 *   pc, dns - office -OSPF- core =BGP= spine =BGP= leaf - web, app
 *                                        ‖
 *                                       edge -NAT- ext
 *
 * Cores, the edge and odd leaves have a link to every spine. Even leaves have only one, to the first spine.
 */
export const SIZES = {
  small: { spines: 2, leaves: 2, cores: 1, offices: 1, webs: 2, apps: 1, pcsPerOffice: 1 },
  medium: { spines: 2, leaves: 4, cores: 2, offices: 2, webs: 6, apps: 4, pcsPerOffice: 3 },
  large: { spines: 4, leaves: 8, cores: 2, offices: 5, webs: 12, apps: 7, pcsPerOffice: 3 },
};
export type Size = keyof typeof SIZES;

export const DOMAIN = 'corp.test';
/** The bridge on which a router is its hosts' gateway. */
export const LAN = 'br0';

/** One end of a cable. */
export interface Port {
  node: Router | Host;
  name: string;
  mac: string;
  peer: Port;
}

/** One end of a /30 between two routers. */
export interface RoutedPort extends Port {
  node: Router;
  address: string;
  subnet: string;
  protocol: 'bgp' | 'ospf';
  peer: RoutedPort;
}

export interface Router {
  platform: 'frr';
  role: 'spine' | 'leaf' | 'core' | 'office' | 'edge';
  name: string;
  routerId: string;
  as?: number;
  /** The first three numbers of the /24 on its bridge. Its own address there ends in 1. */
  lan?: string;
  ports: Port[];
  /** Its ports to other routers. Uplinks come first. */
  links: RoutedPort[];
}

export interface Host {
  platform: 'linux';
  role: 'web' | 'app' | 'dns' | 'pc' | 'ext';
  name: string;
  address: string;
  gateway: Router;
  /** Only eth0. */
  ports: Port[];
  /** The app server behind a web server's /api/. */
  backend?: Host;
}

export type Device = Router | Host;

export interface Topology {
  routers: Router[];
  hosts: Host[];
}

/** The first item. The topology and the faults rely on there being one. */
export function first<Item>(items: Item[]): Item {
  if (items[0] === undefined) throw new Error('The exam network lacks a part that was asked for');
  return items[0];
}

export function withRole<Item extends Device>(devices: Item[], role: Item['role']): Item[] {
  return devices.filter((device) => device.role === role);
}

export function buildTopology(size: Size): Topology {
  const counts = SIZES[size];
  const routers: Router[] = [];
  const hosts: Host[] = [];
  let cables = 0;
  const times = <Item>(count: number, make: (n: number) => Item): Item[] =>
    Array.from({ length: count }, (_, index) => make(index + 1));
  const nth = <Item>(items: Item[], n: number): Item => first(items.slice((n - 1) % items.length));

  function cable(a: Device, b: Device): [Port, Port] {
    cables++;
    const [near, far] = [a, b].map((node, side) => {
      const mac = `02:00:00:00:${cables.toString(16).padStart(2, '0')}:0${side + 1}`;
      const port = { node, name: `eth${node.ports.length}`, mac } as Port;
      node.ports.push(port);
      return port;
    }) as [Port, Port];
    near.peer = far;
    far.peer = near;
    return [near, far];
  }

  function link(lower: Router, upper: Router, protocol: RoutedPort['protocol']): void {
    for (const [side, port] of cable(upper, lower).entries()) {
      const addressing = { address: `10.0.${cables}.${side + 1}`, subnet: `10.0.${cables}.0/30`, protocol };
      (side === 0 ? upper : lower).links.push(Object.assign(port, addressing) as RoutedPort);
    }
  }

  function router(role: Router['role'], n: number, more: Partial<Router>, uplinks: Router[] = []): Router {
    const routerId = `10.255.0.${routers.length + 1}`;
    const made: Router = { platform: 'frr', role, name: role + n, routerId, ports: [], links: [], ...more };
    routers.push(made);
    for (const upper of uplinks) link(made, upper, role === 'office' ? 'ospf' : 'bgp');
    return made;
  }

  function host(role: Host['role'], n: number, gateway: Router, base: number, backend?: Host): Host {
    const address = `${gateway.lan}.${base + n}`;
    const made: Host = { platform: 'linux', role, name: role + n, address, gateway, ports: [], backend };
    hosts.push(made);
    cable(made, gateway);
    return made;
  }

  const spines = times(counts.spines, (n) => router('spine', n, { as: 65000 }));
  const leaves = times(counts.leaves, (n) =>
    router('leaf', n, { as: 65100 + n, lan: `10.1.${n}` }, n % 2 ? spines : spines.slice(0, 1)),
  );
  const cores = times(counts.cores, (n) => router('core', n, { as: 65200 + n }, spines));
  const offices = times(counts.offices, (n) => router('office', n, { lan: `10.2.${n}` }, [nth(cores, n)]));
  const edge = router('edge', 1, { as: 65300, lan: '203.0.113' }, spines);

  const apps = times(counts.apps, (n) => host('app', n, nth(leaves, n + 2), 40));
  times(counts.webs, (n) => host('web', n, nth(leaves, n), 10, nth(apps, n)));
  times(counts.offices, (n) => host('dns', n, nth(offices, n), 10));
  times(counts.offices * counts.pcsPerOffice, (n) => host('pc', n, nth(offices, n), 100));
  host('ext', 1, edge, 9);
  return { routers, hosts };
}
