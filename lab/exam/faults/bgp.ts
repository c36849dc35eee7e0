import {
  at,
  atEitherEnd,
  atPort,
  type Fault,
  fromOffice,
  inside,
  lanNames,
  singleHomed,
  toWeb,
} from '../fault';
import type { Scene } from '../scene';
import { type RoutedPort, withRole } from '../topology';

/** Adds a `neighbor` line at one end of the leaf's only session, and returns that end. */
async function setNeighbor(scene: Scene, setting: string): Promise<RoutedPort> {
  const port = scene.random.pick([scene.leafUplink, scene.leafUplink.peer]);
  await scene.configure(port.node, 'router bgp', `neighbor ${port.peer.address} ${setting}`);
  return port;
}

const IPV4 = ['router bgp', 'address-family ipv4 unicast'];

export const faults: Fault[] = [
  {
    name: 'bgp-neighbor-shut-down',
    description: "A leaf's only BGP session is shut down at one end",
    kinds: ['routing-session'],
    fits: singleHomed,
    plant: async (scene) => atPort(await setNeighbor(scene, 'shutdown')),
  },
  {
    name: 'bgp-wrong-remote-as',
    description: 'A neighbour is configured with the wrong AS number',
    kinds: ['routing-session'],
    fits: singleHomed,
    plant: async (scene) =>
      atPort(await setNeighbor(scene, `remote-as ${scene.random.pick([65010, 65120, 64900])}`)),
  },
  {
    name: 'bgp-password-mismatch',
    description: 'Only one end of a BGP session has a password',
    kinds: ['routing-session', 'permissions'],
    fits: singleHomed,
    plant: async (scene) => atEitherEnd(await setNeighbor(scene, 'password Maple-Harbour-71')),
  },
  {
    name: 'bgp-prefix-limit',
    description: 'A prefix limit that is too low closes a session',
    kinds: ['routing-session', 'routing-policy'],
    fits: singleHomed,
    async plant(scene) {
      const port = scene.leafUplink;
      await scene.configure(port.node, ...IPV4, `neighbor ${port.peer.address} maximum-prefix 1`);
      return atPort(port, 'maximum-prefix');
    },
  },
  {
    name: 'bgp-network-missing',
    description: 'A leaf no longer announces its servers',
    kinds: ['routing-policy'],
    fits: toWeb,
    async plant(scene) {
      await scene.configure(scene.leaf, ...IPV4, `no network ${scene.leaf.lan}.0/24`);
      return at(scene.leaf, ...lanNames(scene.leaf), 'network');
    },
  },
  {
    name: 'bgp-prefix-filtered',
    description: "A spine's prefix list denies a leaf's servers",
    kinds: ['routing-policy'],
    fits: singleHomed,
    async plant(scene) {
      const { node } = scene.leafUplink.peer;
      await scene.configure(node, `ip prefix-list INTERNAL seq 5 deny ${scene.leaf.lan}.0/24`);
      return at(node, 'INTERNAL', 'FABRIC-IN', `${scene.leaf.lan}.0`);
    },
  },
  {
    name: 'bgp-redistribution-missing',
    description: 'A core no longer passes its offices from OSPF into BGP',
    kinds: ['routing-policy'],
    fits: fromOffice,
    async plant(scene) {
      await scene.configure(scene.core, ...IPV4, 'no redistribute ospf');
      return at(scene.core, 'redistribute', 'redistribution', 'FROM-OSPF', `${scene.office.lan}.0`);
    },
  },
  {
    name: 'bgp-prefix-hijacked',
    description: "A second leaf announces a leaf's subnet, and draws some of its traffic",
    kinds: ['routing-policy'],
    fits: (flow) => inside(flow) && singleHomed(flow),
    async plant(scene) {
      const leaves = withRole(scene.network.topology.routers, 'leaf');
      const other = scene.random.pick(leaves.filter(({ links }) => links.length > 1));
      const prefix = `${scene.leaf.lan}.0`;
      await scene.configure(
        other,
        'router bgp',
        'no bgp network import-check',
        'exit',
        ...IPV4,
        `network ${prefix}/24`,
      );
      return at(other, prefix, 'network');
    },
  },
  {
    name: 'bgpd-crashed',
    description: "A leaf's BGP daemon has died",
    kinds: ['service-down', 'routing-session'],
    noSetting: true,
    fits: toWeb,
    async plant(scene) {
      await scene.sh(scene.leaf, 'kill -9 "$(cat /run/frr/bgpd.pid)"');
      return at(scene.leaf, 'bgpd', 'bgp', 'frr');
    },
  },
];
