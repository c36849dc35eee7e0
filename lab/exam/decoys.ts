import { DNSMASQ_CONF, NGINX_CONF, RESTART_DNSMASQ } from './host-setup';
import type { Scene } from './scene';
import { type Device, DOMAIN, first, type Host, type Router } from './topology';

type Decoy<Node> = (scene: Scene, node: Node) => Promise<unknown>;

/** Harmless changes. Many have the form of a fault, and differ only in what they apply to. */
const ON_ROUTERS: Decoy<Router>[] = [
  (scene, router) => {
    const { name, peer } = scene.random.pick(router.links);
    return scene.configure(
      router,
      `interface ${name}`,
      `description to ${peer.node.name} ${peer.name}, circuit 4471`,
    );
  },
  (scene, router) => scene.configure(router, 'ip prefix-list BOGONS seq 10 deny 192.168.0.0/16 le 32'),
  (scene, router) => scene.configure(router, 'ip route 198.51.100.64/26 blackhole'),
  (scene, router) => scene.configure(router, 'route-map MAINTENANCE permit 10', 'set metric 50'),
  (scene, router) => scene.sh(router, 'nft add rule inet filter forward udp dport 1900 counter drop'),
  (scene, router) => scene.sh(router, 'nft add rule inet filter input ip saddr 198.51.100.7 counter drop'),
  (scene, router) => scene.sh(router, 'sysctl -qw net.ipv4.conf.all.log_martians=1'),
  (scene, router) =>
    router.role === 'office'
      ? scene.configure(router, `interface ${first(router.links).name}`, 'ip ospf cost 20')
      : scene.configure(
          router,
          'router bgp',
          `neighbor ${first(router.links).peer.address} description uplink A`,
        ),
];

const ON_HOSTS: Decoy<Host>[] = [
  (scene, host) => scene.sh(host, `echo '10.1.1.200 backup.${DOMAIN}' >>/etc/hosts`),
  (scene, host) => scene.sh(host, 'sysctl -qw net.ipv4.tcp_keepalive_time=600'),
  (scene, host) => scene.sh(host, "echo 'Patching is on Tuesdays.' >/etc/motd"),
  (scene, host) => scene.sh(host, `ip route add 198.51.100.0/24 via ${host.gateway.lan}.1 dev eth0 onlink`),
];

const tuneNginx: Decoy<Host> = (scene, host) =>
  scene.sh(host, `sed -i 's/keepalive_timeout 30/keepalive_timeout 15/' ${NGINX_CONF}; nginx -s reload`);
const addRecord: Decoy<Host> = (scene, host) =>
  scene.sh(host, `echo 'host-record=wiki.${DOMAIN},10.1.1.201' >>${DNSMASQ_CONF}; ${RESTART_DNSMASQ}`);

/** The nodes that get a decoy: two that the flow passes, and two anywhere. */
export function decoyNodes(scene: Scene): Device[] {
  const near = scene.random.shuffle([scene.client, ...scene.routers, scene.server]).slice(0, 2);
  const others = scene.network.devices.filter((device) => !near.some((node) => node === device));
  return scene.random.shuffle([...near, ...scene.random.shuffle(others).slice(0, 2)]);
}

export async function plantDecoy(scene: Scene, device: Device): Promise<void> {
  if (device.platform === 'frr') {
    await scene.random.pick(ON_ROUTERS)(scene, device);
    return;
  }
  const own = { web: tuneNginx, app: tuneNginx, ext: tuneNginx, dns: addRecord, pc: undefined }[device.role];
  await scene.random.pick([...ON_HOSTS, ...(own ? [own, own, own] : [])])(scene, device);
}
