import { at, atEitherEnd, atPort, type Fault, fromOffice, singleHomed, toWeb } from '../fault';
import { first, LAN } from '../topology';

export const faults: Fault[] = [
  {
    name: 'uplink-shut-down',
    description: "One end of an office's only uplink is shut down",
    kinds: ['link-down'],
    fits: fromOffice,
    async plant(scene) {
      const port = scene.random.pick([scene.officeUplink, scene.officeUplink.peer]);
      await scene.configure(port.node, `interface ${port.name}`, 'shutdown');
      return at(port.node, port.name);
    },
  },
  {
    name: 'server-port-down',
    description: "A leaf's port to a server is set down in Linux",
    kinds: ['link-down'],
    fits: toWeb,
    async plant(scene) {
      const { name } = first(scene.server.ports).peer;
      await scene.sh(scene.leaf, `ip link set ${name} down`);
      return at(scene.leaf, name);
    },
  },
  {
    name: 'port-out-of-bridge',
    description: "A server's port is no longer a member of the leaf's bridge",
    kinds: ['addressing', 'link-down', 'other'],
    fits: toWeb,
    async plant(scene) {
      const { name } = first(scene.server.ports).peer;
      await scene.sh(scene.leaf, `ip link set ${name} nomaster`);
      return at(scene.leaf, name, LAN);
    },
  },
  {
    name: 'mtu-black-hole',
    description: 'One end of a fabric link has a small MTU, so large packets vanish while BGP stays up',
    kinds: ['mtu'],
    // With a second path, TCP moves to it when it sends again, and the request only gets slow.
    fits: singleHomed,
    async plant(scene) {
      const port = scene.leafUplink.peer;
      await scene.sh(port.node, `ip link set ${port.name} mtu ${scene.random.pick([1280, 1400, 1450])}`);
      return atEitherEnd(port);
    },
  },
  {
    name: 'link-rate-limited',
    description: "A shaper on a leaf's only uplink lets almost nothing through",
    kinds: ['link-quality'],
    fits: singleHomed,
    async plant(scene) {
      const port = scene.leafUplink;
      await scene.sh(port.node, `tc qdisc add dev ${port.name} root tbf rate 16kbit burst 2k limit 3k`);
      return atPort(port, 'tbf', 'qdisc');
    },
  },
];
