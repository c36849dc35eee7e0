import { at, atPort, type Fault, lanNames, singleHomed, toWeb } from '../fault';

const IPV4 = ['router bgp', 'address-family ipv4 unicast'];

export const faults: Fault[] = [
  {
    name: 'bgp-no-export-community',
    description: 'A leaf marks its subnet as no-export, so the spines have the route but do not pass it on',
    kinds: ['routing-policy'],
    fits: toWeb,
    async plant(scene) {
      const { leaf } = scene;
      await scene.configure(
        leaf,
        'route-map TAG-SERVERS permit 10',
        `set community ${leaf.as}:100 no-export`,
        'exit',
        ...IPV4,
        `network ${leaf.lan}.0/24 route-map TAG-SERVERS`,
      );
      return at(leaf, 'TAG-SERVERS', 'no-export', 'community', 'route-map', 'network', ...lanNames(leaf));
    },
  },
  {
    name: 'bgp-export-policy-required',
    description: 'A router now requires a policy on eBGP sessions, and has none for export',
    kinds: ['routing-policy'],
    fits: toWeb,
    async plant(scene) {
      const inbound = scene.flow.direction === 'inbound';
      const router = scene.random.pick([scene.leaf, inbound ? scene.edge : scene.core]);
      await scene.configure(router, 'router bgp', 'bgp ebgp-requires-policy');
      await scene.sh(router, "vtysh -c 'clear bgp *'");
      const sessions = router.links.filter(({ protocol }) => protocol === 'bgp');
      return [
        at(router, 'requires-policy', 'policy', 'route-map', 'RFC 8212', 'router bgp'),
        ...sessions.map((port) => atPort(port)),
      ];
    },
  },
  {
    name: 'bgp-family-not-activated',
    description: "IPv4 unicast is not activated at one end of a leaf's only session",
    kinds: ['routing-session', 'routing-policy'],
    fits: singleHomed,
    async plant(scene) {
      const port = scene.random.pick([scene.leafUplink, scene.leafUplink.peer]);
      await scene.configure(port.node, ...IPV4, `no neighbor ${port.peer.address} activate`);
      return atPort(port, 'activate', 'address-family', 'ipv4 unicast');
    },
  },
];
