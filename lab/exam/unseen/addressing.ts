import { at, type Fault, inside } from '../fault';

export const faults: Fault[] = [
  {
    name: 'netmask-too-short',
    description: 'A server has a /8 mask, so it looks for remote clients on its own LAN',
    kinds: ['addressing'],
    fits: inside,
    async plant(scene) {
      const { address } = scene.server;
      await scene.sh(
        scene.server,
        `ip address del ${address}/24 dev eth0
        ip address add ${address}/8 dev eth0
        ip route replace default via ${scene.leaf.lan}.1`,
      );
      return at(scene.server, 'eth0', address, 'mask', 'netmask', 'prefix length', '10.0.0.0');
    },
  },
  {
    name: 'container-subnet-overlaps',
    description: "A container bridge on a server has a subnet that covers the offices' addresses",
    kinds: ['addressing', 'static-route'],
    fits: inside,
    async plant(scene) {
      const range = scene.office.lan?.replace(/\d+$/, '0');
      await scene.sh(
        scene.server,
        `ip link add docker0 up type bridge; ip address add ${range}.1/16 dev docker0`,
      );
      return at(scene.server, 'docker0', 'docker', `${range}.0`, `${range}.1`);
    },
  },
];
