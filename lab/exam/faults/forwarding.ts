import { at, type Fault, toWeb } from '../fault';

export const faults: Fault[] = [
  {
    name: 'static-black-hole',
    description: 'A spine has a static route that discards the traffic to a server',
    kinds: ['static-route'],
    fits: toWeb,
    async plant(scene) {
      const spine = scene.random.pick(scene.spines);
      await scene.configure(spine, `ip route ${scene.server.address}/32 blackhole`);
      return at(spine, scene.server.address, 'blackhole');
    },
  },
  {
    name: 'forwarding-off',
    description: 'A router has stopped forwarding, while its sessions stay up',
    kinds: ['kernel-setting'],
    async plant(scene) {
      const router = scene.random.pick(scene.routers);
      await scene.sh(router, 'sysctl -qw net.ipv4.ip_forward=0');
      return at(router, 'ip_forward', 'forwarding');
    },
  },
  {
    name: 'policy-route-dead-end',
    description: "A routing rule sends a client's packets to a table that has no way out",
    kinds: ['static-route', 'routing-policy'],
    fits: ({ direction }) => direction === 'inside',
    async plant(scene) {
      const router = scene.random.pick([scene.core, ...scene.spines]);
      const source = `${scene.office.lan}.0`;
      await scene.sh(
        router,
        `ip route add unreachable default table 20; ip rule add priority 200 from ${source}/24 lookup 20`,
      );
      return at(router, 'rule', 'table 20', 'lookup 20', source);
    },
  },
];
