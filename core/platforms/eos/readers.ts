import { ciscoRoutes, PORT_STATUS, runningConfig } from '../shared/cisco/readers';
import { chassisFrom, factsFrom, interfaceTable } from '../shared/inventory';
import { arpFrom, macTableFrom, neighbourSections } from '../shared/topology';
import type { Readers } from '../types/readers';

export const readers: Readers = {
  system: factsFrom('show version', 'Arista', {
    model: /^Arista (\S+)/,
    serial: /^Serial number:(.*)/,
    osVersion: /^Software image version: +(\S+)/,
  }),
  hardware: chassisFrom('show version', /^Arista (\S+)/, /^Serial number:(.*)/),
  interfaces: interfaceTable('show interfaces status', PORT_STATUS),
  configuration: runningConfig,
  lldp: neighbourSections('show lldp neighbors detail', /^Interface (\S+) detected/, /^ +Neighbor /),
  routes: ciscoRoutes,
  arp: arpFrom('show ip arp'),
  macTable: macTableFrom('show mac address-table', /^ *(?<vlan>\d{1,4}) +(?<mac>\S+) +[A-Z]+ +(?<port>\S+)/),
};
