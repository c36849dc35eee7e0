import { Network } from '../../features/diagnosis/network';
import { rankSuspects } from '../../features/diagnosis/rank';
import { readSymptom } from '../../features/diagnosis/symptom';
import type {
  FirewallChain,
  FirewallRule,
  RouteState,
  Snapshot,
  StateChange,
} from '../../features/snapshots';

const NOW = new Date('2030-01-01T12:00:00Z');

export function route(prefix: string, protocol: string, ...hops: [string, string?][]): RouteState {
  return {
    prefix,
    protocol,
    type: 'unicast',
    nextHops: hops.map(([name, address]) => ({ interface: name, address })),
  };
}

export function chain(hook: string, rules: FirewallRule[], more: Partial<FirewallChain> = {}): FirewallChain {
  return {
    source: 'nftables',
    family: 'inet',
    table: 'filter',
    name: hook,
    type: 'filter',
    hook,
    policy: 'accept',
    rules,
    ...more,
  };
}

export function dropPort(port: number): FirewallRule {
  return {
    text: `tcp dport ${port} drop`,
    action: 'drop',
    matches: [
      { field: 'protocol', values: ['tcp'] },
      { field: 'destinationPort', values: [String(port)] },
    ],
  };
}

/** Two spines, three leaves that speak BGP to both, and a web server under each leaf. It has no LLDP. */
export class Fabric {
  readonly nodes: Snapshot[] = [];
  readonly changes: StateChange[] = [];

  constructor() {
    const spines = [1, 2].map((number) => this.addRouter(`spine${number}`, 65000));
    for (const number of [1, 2, 3]) {
      const leaf = this.addRouter(`leaf${number}`, 65000 + number);
      const subnet = `10.1.${number}.0/24`;
      this.addPort(leaf, 'lan', `10.1.${number}.1/24`, subnet);
      this.configure(leaf.node, `network ${subnet}`);
      spines.forEach((spine, index) => {
        const [upper, lower] = [0, 1].map((end) => `10.0.${index + 1}.${number * 2 + end}`) as [
          string,
          string,
        ];
        this.addPeer(spine, `down${number}`, upper, lower, 65000, 65000 + number);
        this.addPeer(leaf, `up${index + 1}`, lower, upper, 65000 + number, 65000);
        spine.routes!.routes.push(route(subnet, 'bgp', [`down${number}`, lower]));
      });
      for (const other of [1, 2, 3].filter((one) => one !== number)) {
        const hops = [1, 2].map((spine): [string, string] => [`up${spine}`, `10.0.${spine}.${number * 2}`]);
        leaf.routes!.routes.push(route(`10.1.${other}.0/24`, 'bgp', ...hops));
      }
      const host = this.add(`web${number}`, 'linux');
      this.addPort(host, 'eth0', `10.1.${number}.10/24`, subnet);
      host.routes!.routes.push(route('0.0.0.0/0', 'static', ['eth0', `10.1.${number}.1`]));
      host.listeners = [{ protocol: 'tcp', address: '0.0.0.0', port: 80, process: 'nginx' }];
      host.daemons = [{ name: 'nginx', user: 'root' }];
    }
  }

  node(name: string): Snapshot {
    return this.nodes.find(({ node }) => node === name)!;
  }

  port(node: string, name: string) {
    return this.node(node).interfaces!.find((port) => port.name === name)!;
  }

  /** Adds a line under `router bgp`. */
  configure(node: string, line: string): void {
    this.node(node).configuration = this.node(node).configuration!.replace('\nexit', `\n ${line}\nexit`);
  }

  /** Takes the session between leaf1 and spine1 down, and returns leaf1's end. */
  dropSession() {
    this.node('spine1').bgp![0]!.state = 'Active';
    return Object.assign(this.node('leaf1').bgp![0]!, { state: 'Active' });
  }

  withdraw(prefix: string, ...nodes: string[]): void {
    for (const { routes } of nodes.map((name) => this.node(name)))
      routes!.routes = routes!.routes.filter((one) => one.prefix !== prefix);
  }

  changed(
    name: string,
    part: StateChange['part'],
    component: string,
    key: string,
    before: string | null,
    after: string | null,
  ): void {
    const { nodeId, node } = this.node(name);
    const times = { lastSeenAt: NOW, firstSeenAt: NOW };
    this.changes.push({
      id: 1,
      nodeId,
      node,
      part,
      nature: 'setting',
      component,
      key,
      before,
      after,
      by: null,
      ...times,
    });
  }

  suspects(text = 'web1 cannot fetch http://web2/') {
    const network = new Network(this.nodes);
    const symptom = readSymptom(network, { nodeIds: [], text });
    return rankSuspects({ network, changes: this.changes, symptom, since: new Date(0) });
  }

  private add(node: string, platform: Snapshot['platform']): Snapshot {
    const nodeId = this.nodes.length + 1;
    this.nodes.push({
      nodeId,
      node,
      platform,
      takenAt: NOW,
      seenAt: {},
      interfaces: [],
      routes: { routes: [] },
      firewall: [],
    });
    return this.node(node);
  }

  private addRouter(name: string, as: number): Snapshot {
    return Object.assign(this.add(name, 'frr'), { bgp: [], configuration: `router bgp ${as}\nexit\n` });
  }

  private addPort(node: Snapshot, name: string, address: string, subnet: string): void {
    const mac = `02:00:00:00:0${node.nodeId}:0${node.interfaces!.length}`;
    node.interfaces!.push({ name, state: 'up', mtu: 1500, mac, addresses: [address] });
    node.routes!.routes.push(route(subnet, 'connected', [name]));
  }

  private addPeer(
    node: Snapshot,
    port: string,
    own: string,
    peer: string,
    localAs: number,
    remoteAs: number,
  ): void {
    this.addPort(node, port, `${own}/31`, `${own < peer ? own : peer}/31`);
    node.bgp!.push({ peer, localAs, remoteAs, state: 'Established' });
    this.configure(node.node, `neighbor ${peer} remote-as ${remoteAs}`);
  }
}
