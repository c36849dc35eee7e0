import { at, atEitherEnd, atPort, type Fault, fromOffice, lanNames } from '../fault';
import type { Scene } from '../scene';
import { LAN, type RoutedPort } from '../topology';

/** Adds lines to one end of the office's uplink, and returns that end. */
async function setInterface(scene: Scene, ...lines: string[]): Promise<RoutedPort> {
  const port = scene.random.pick([scene.officeUplink, scene.officeUplink.peer]);
  await scene.configure(port.node, `interface ${port.name}`, ...lines);
  return port;
}

export const faults: Fault[] = [
  {
    name: 'ospf-area-mismatch',
    description: 'The two ends of a link are in different areas',
    kinds: ['routing-session'],
    fits: fromOffice,
    plant: async (scene) => atEitherEnd(await setInterface(scene, 'no ip ospf area 0', 'ip ospf area 1')),
  },
  {
    name: 'ospf-timer-mismatch',
    description: 'The two ends of a link have different hello intervals',
    kinds: ['routing-session'],
    fits: fromOffice,
    plant: async (scene) => atEitherEnd(await setInterface(scene, 'ip ospf hello-interval 2')),
  },
  {
    name: 'ospf-passive-uplink',
    description: 'An uplink is passive, so it has no neighbour',
    kinds: ['routing-session'],
    fits: fromOffice,
    plant: async (scene) => atPort(await setInterface(scene, 'ip ospf passive')),
  },
  {
    name: 'ospf-mtu-mismatch',
    description: 'The two ends have different MTUs, so the adjacency stays in ExStart',
    kinds: ['mtu', 'routing-session'],
    fits: fromOffice,
    async plant(scene) {
      const port = scene.random.pick([scene.officeUplink, scene.officeUplink.peer]);
      await scene.sh(
        port.node,
        `ip link set ${port.name} mtu 9000; vtysh -c 'clear ip ospf interface ${port.name}'`,
      );
      return atEitherEnd(port);
    },
  },
  {
    name: 'ospf-lan-missing',
    description: "An office's LAN is no longer in OSPF",
    kinds: ['routing-policy'],
    fits: fromOffice,
    async plant(scene) {
      await scene.configure(scene.office, `interface ${LAN}`, 'no ip ospf area 0');
      return at(scene.office, ...lanNames(scene.office));
    },
  },
];
