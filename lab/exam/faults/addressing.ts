import { at, atPort, type Fault, singleHomed, toWeb } from '../fault';
import type { Flow } from '../flows';
import { type Host, LAN, type Topology, withRole } from '../topology';

function appsBeside({ server }: Flow, { hosts }: Topology): Host[] {
  return withRole(hosts, 'app').filter(({ gateway }) => gateway === server.gateway);
}

export const faults: Fault[] = [
  {
    name: 'wrong-gateway',
    description: "A server's default route points at an address that nothing has",
    kinds: ['static-route', 'addressing'],
    fits: toWeb,
    async plant(scene) {
      const wrong = `${scene.leaf.lan}.254`;
      await scene.sh(scene.server, `ip route replace default via ${wrong}`);
      return at(scene.server, 'default', 'gateway', '0.0.0.0', wrong);
    },
  },
  {
    name: 'link-subnet-mismatch',
    description: "One end of a leaf's only uplink has an address in another subnet",
    kinds: ['addressing'],
    fits: singleHomed,
    async plant(scene) {
      const port = scene.random.pick([scene.leafUplink, scene.leafUplink.peer]);
      const wrong = port.address.replace('10.0.', '10.9.');
      await scene.configure(
        port.node,
        `interface ${port.name}`,
        `no ip address ${port.address}/30`,
        `ip address ${wrong}/30`,
      );
      return atPort(port, wrong);
    },
  },
  {
    name: 'duplicate-address',
    description: "Another host has taken a server's address",
    kinds: ['addressing'],
    fits: (flow, topology) => appsBeside(flow, topology).length > 0,
    async plant(scene) {
      const other = scene.random.pick(appsBeside(scene.flow, scene.network.topology));
      const { address } = scene.server;
      await scene.sh(
        other,
        `ip address add ${address}/24 dev eth0; busybox arping -q -U -c 2 -I eth0 ${address} || true`,
      );
      return [at(other, 'eth0', address), at(scene.server, 'eth0', address)];
    },
  },
  {
    name: 'static-arp-wrong',
    description: 'A leaf has a permanent ARP entry with the wrong MAC address for a server',
    kinds: ['addressing'],
    fits: toWeb,
    async plant(scene) {
      const { address } = scene.server;
      await scene.sh(
        scene.leaf,
        `ip neigh replace ${address} lladdr 02:00:00:00:f3:01 dev ${LAN} nud permanent`,
      );
      return at(scene.leaf, address, 'arp', 'neigh', LAN);
    },
  },
];
