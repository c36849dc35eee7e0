import { at, atPort, type Fault, fromOffice } from '../fault';

export const faults: Fault[] = [
  {
    name: 'ospf-duplicate-router-id',
    description: 'An office router has the same router ID as its core',
    kinds: ['routing-session', 'addressing'],
    fits: fromOffice,
    async plant(scene) {
      const { office, officeUplink, core } = scene;
      await scene.configure(office, 'router ospf', `ospf router-id ${core.routerId}`);
      await scene.sh(office, "vtysh -c 'clear ip ospf process'");
      return [officeUplink, officeUplink.peer].map((port) => atPort(port, 'router-id', core.routerId));
    },
  },
  {
    name: 'ospf-network-type-mismatch',
    description: 'One end of a link is broadcast and the other is point-to-point, so no route uses the link',
    kinds: ['routing-session'],
    fits: fromOffice,
    async plant(scene) {
      const port = scene.random.pick([scene.officeUplink, scene.officeUplink.peer]);
      await scene.configure(port.node, `interface ${port.name}`, 'ip ospf network broadcast');
      return [port, port.peer].map((end) => atPort(end, 'network type', 'broadcast', 'point-to-point'));
    },
  },
  {
    name: 'ospf-default-not-originated',
    description: 'A core no longer gives its offices a default route',
    kinds: ['routing-policy'],
    fits: fromOffice,
    async plant(scene) {
      await scene.configure(scene.core, 'router ospf', 'no default-information originate');
      return at(scene.core, 'default', 'originate', '0.0.0.0', 'router ospf');
    },
  },
];
