import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { requireFound } from '../../core/common/errors';
import { RealLab, type RealNode, whyNoLab } from '../real';
import { type Authority, startAuthority } from './certificates';
import { allFlows, type Flow, probeScript, urlOf } from './flows';
import { hostScript, siteName } from './host-setup';
import { frrConfiguration, frrDaemons, routerScript } from './router-setup';
import { buildTopology, type Device, LAN, type Port, type Size, type Topology, withRole } from './topology';

const PACKAGES = {
  nginx: '/usr/sbin/nginx',
  'dnsmasq-base': '/usr/sbin/dnsmasq',
  nftables: '/usr/sbin/nft',
  iptables: '/usr/sbin/iptables',
  lldpd: '/usr/sbin/lldpd',
  busybox: '/usr/bin/busybox',
  curl: '/usr/bin/curl',
  openssl: '/usr/bin/openssl',
  procps: '/usr/sbin/sysctl',
  'iputils-ping': '/usr/bin/ping',
};

const SETTLE_WITHIN_MS = 60_000;
/** Enough connections to meet one bad spine out of four almost every time. */
const REQUESTS = 12;

/** A new namespace takes these from the machine, so they are set to the same values everywhere. */
const SYSCTLS = `sysctl -qew net.ipv6.conf.all.disable_ipv6=1 net.ipv6.conf.default.disable_ipv6=1 net.ipv4.ip_forward=0 \\
  net.ipv4.conf.all.rp_filter=0 net.ipv4.conf.default.rp_filter=0 net.bridge.bridge-nf-call-iptables=0`;
const START_LLDP = `echo 'configure lldp tx-interval 10' >/etc/lldpd.conf; mkdir -p /run/lldpd
  lldpd -L /usr/local/sbin/lldpcli -I 'eth*' >/dev/null 2>&1`;
/** Files look as old as on a real node, so that a recent change can be told from the setup. */
const AGE_FILES = `find /etc /var/www -exec touch -h -d "$(date -d '40 days ago' +%F)" {} + 2>/dev/null || true`;

export function whyNoExam(): string | undefined {
  return whyNoLab(PACKAGES);
}

function among<Item extends Device>(items: Item[], devices: Device[]): Item[] {
  return items.filter((item) => devices.includes(item));
}

/** Calls `check` until it returns nothing. Until then it returns what is still wrong. */
export async function until(check: () => Promise<string | undefined>, withinMs: number): Promise<void> {
  const deadline = Date.now() + withinMs;
  for (let problem = await check(); problem; problem = await check()) {
    if (Date.now() > deadline) throw new Error(problem);
    await sleep(500);
  }
}

/** One of the exam's networks, running. Call `restore` to start it, and `stop` at the end. */
export class ExamNetwork {
  readonly topology: Topology;
  readonly devices: Device[];
  readonly flows: Flow[];
  private readonly lab = new RealLab();
  private readonly nodes = new Map<string, RealNode>();
  private readonly changed: Set<Device>;
  private readonly limit = pLimit(6);
  private startedAuthority?: Promise<Authority>;

  constructor(size: Size) {
    this.topology = buildTopology(size);
    this.devices = [...this.topology.routers, ...this.topology.hosts];
    this.flows = allFlows(this.topology);
    this.changed = new Set(this.devices);
  }

  node({ name }: { name: string }): RealNode {
    return requireFound(this.nodes.get(name), `The node ${name}`);
  }

  /** The next `restore` undoes whatever was done to this node. */
  markChanged(device: Device): void {
    this.changed.add(device);
  }

  authority(): Promise<Authority> {
    this.startedAuthority ??= this.lab.addNode('ca').then(startAuthority);
    return this.startedAuthority;
  }

  async works(flow: Flow, requests = REQUESTS): Promise<boolean> {
    return (await this.node(flow.client).sh(probeScript(flow, requests))).includes('ok');
  }

  /** Starts every changed node as new, or all nodes, and waits until the network is healthy. */
  async restore(chosen: Device[] = [...this.changed]): Promise<void> {
    const { routers, hosts } = this.topology;
    // A host loses its address with its link, and the edge loses its default route with the only host on its bridge.
    const edge = withRole(among(hosts, chosen), 'ext').map(({ gateway }) => gateway);
    const restarted = [...chosen, ...edge];
    const devices = [
      ...new Set([...restarted, ...hosts.filter(({ gateway }) => restarted.includes(gateway))]),
    ];
    const ports = devices.flatMap((device) => device.ports);
    const survivors = ports.map(({ peer }) => peer).filter((port) => !ports.includes(port));

    // The kernel removes a stopped node's links only later, and their names are needed now.
    await this.each(survivors, ({ node, name }) => this.node(node).sh(`ip link delete ${name}`));
    await this.each(devices, (device) => this.boot(device));
    await this.each(
      [...ports, ...survivors].filter(({ mac, peer }) => mac < peer.mac),
      (port) => this.plugIn(port),
    );
    await this.each(among(routers, devices), (router) =>
      this.node(router).startFrr(frrDaemons(router), frrConfiguration(router)),
    );
    const authority = await this.authority();
    for (const isPc of [false, true]) {
      await this.each(
        among(hosts, devices).filter(({ role }) => (role === 'pc') === isPc),
        async (host) => {
          const certificate = ['web', 'ext'].includes(host.role)
            ? await authority.issue(siteName(host))
            : undefined;
          await this.node(host).sh(hostScript(host, this.topology, authority.pem, certificate));
        },
      );
    }
    await this.each(devices, (device) => this.node(device).sh(`${START_LLDP}\n${AGE_FILES}`));
    for (const device of devices) this.changed.delete(device);
    await this.settle();
  }

  stop(): Promise<void> {
    this.limit.clearQueue();
    return this.lab.stop();
  }

  private each<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
    return this.limit.map(items, work);
  }

  private async boot(device: Device): Promise<void> {
    if (this.nodes.has(device.name)) await this.node(device).boot();
    else this.nodes.set(device.name, await this.lab.addNode(device.name));
    await this.node(device).sh(
      `${SYSCTLS}\n${device.platform === 'frr' ? routerScript(device, this.topology) : ''}`,
    );
  }

  private async plugIn(port: Port): Promise<void> {
    const end = ({ node, name, mac }: Port) => ({ node: this.node(node), port: name, mac });
    await this.lab.connect(end(port), end(port.peer));
    for (const { node, name, peer } of [port, port.peer]) {
      const bridge = peer.node.platform === 'linux' ? `master ${LAN}` : '';
      await this.node(node).sh(`ip link set ${name} ${bridge} up`);
    }
  }

  /** Waits for every session, for routes that no longer change, and for a request to and from every host. */
  private async settle(): Promise<void> {
    const { routers, hosts } = this.topology;
    let before = '';
    await until(async () => {
      const states = await this.each(routers, async (router) => {
        const state = await this.node(router).sh(
          "ip route; ss -Htn state established '( sport 179 or dport 179 )' | wc -l",
        );
        const sessions = router.links.filter(({ protocol }) => protocol === 'bgp').length;
        const ready = state.endsWith(`\n${sessions}\n`) && state.includes('default');
        return ready ? state : `${router.name} is not ready`;
      });
      const moving = before !== states.join();
      before = states.join();
      return (
        states.find((state) => state.endsWith('not ready')) ?? (moving ? 'Routes keep changing' : undefined)
      );
    }, SETTLE_WITHIN_MS);

    const covering = hosts.flatMap((host) => [
      this.flows.findLast(({ client }) => client === host),
      this.flows.findLast(({ server }) => server === host),
    ]);
    await this.each([...new Set(covering.filter((flow) => flow !== undefined))], (flow) =>
      until(
        async () =>
          (await this.works(flow, 2)) ? undefined : `${flow.client.name} cannot reach ${urlOf(flow)}`,
        SETTLE_WITHIN_MS,
      ),
    );
    await this.each(this.devices, (device) =>
      this.node(device).sh(
        `find /var/log -type f -exec truncate -s 0 {} +; ip neigh flush nud failed; ip route flush cache`,
      ),
    );
  }
}
