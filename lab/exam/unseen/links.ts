import { at, atEitherEnd, atPort, type Fault, singleHomed, toWeb } from '../fault';
import type { Flow } from '../flows';
import { first, LAN, type Port } from '../topology';

/** The leaf's ports to its other hosts. */
function portsBeside({ server }: Flow): Port[] {
  return server.gateway.ports.filter(({ peer }) => peer.node.platform === 'linux' && peer.node !== server);
}

export const faults: Fault[] = [
  {
    name: 'link-flapping',
    description: "A leaf's only uplink keeps going down, and comes up only for a moment",
    kinds: ['link-down', 'link-quality'],
    noSetting: true,
    fits: singleHomed,
    async plant(scene) {
      const port = scene.random.pick([scene.leafUplink, scene.leafUplink.peer]);
      const flap = `while ip link set ${port.name} down; do sleep 4; ip link set ${port.name} up; sleep 1; done`;
      // The loop stands for a bad cable. It goes in through a pipe, so that the process list does not show it.
      await scene.sh(port.node, `echo '${flap}' | setsid --fork sh >/dev/null 2>&1`);
      return atEitherEnd(port);
    },
  },
  {
    name: 'bridge-port-not-forwarding',
    description: "A server's port has a link, but the bridge has left it in the disabled state",
    kinds: ['link-down', 'other'],
    noSetting: true,
    fits: toWeb,
    async plant(scene) {
      const port = first(scene.server.ports).peer;
      await scene.sh(scene.leaf, `bridge link set dev ${port.name} state 0`);
      return atPort(port, LAN, 'bridge', 'stp', 'spanning tree');
    },
  },
  {
    name: 'mac-pinned-to-old-port',
    description: "A static MAC entry sends a server's frames to another port of the leaf",
    kinds: ['addressing', 'other'],
    fits: (flow) => toWeb(flow) && portsBeside(flow).length > 0,
    async plant(scene) {
      const { mac, peer } = first(scene.server.ports);
      const old = scene.random.pick(portsBeside(scene.flow));
      await scene.sh(scene.leaf, `bridge fdb replace ${mac} dev ${old.name} master static sticky`);
      return at(scene.leaf, mac, 'fdb', 'mac', 'bridge', LAN, old.name, peer.name);
    },
  },
];
