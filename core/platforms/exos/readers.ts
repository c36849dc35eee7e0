import { configurationFrom, factsFrom, interfaceTable } from '../shared/inventory';
import { arpFrom, macTableFrom, neighbourSections } from '../shared/topology';
import type { Readers } from '../types/readers';

export const readers: Readers = {
  system: factsFrom('show version', 'Extreme Networks', {
    serial: /^(?:Switch|Chassis|Slot-1) *: \S+ (\S+)/,
    osVersion: /^Image *: .* version (\S+)/,
  }),
  interfaces: interfaceTable(
    'show ports no-refresh',
    /^(?<name>\d+(?::\d+)*) .*\s(?<state>[ED] +(?:A|R|NP|L|D))\b/,
  ),
  configuration: configurationFrom('show configuration', /^(?:# Module|configure) /m),
  lldp: neighbourSections('show lldp neighbors detailed', /^LLDP Port (\S+) detected/, /^ +Neighbor:/),
  arp: arpFrom('show iparp'),
  macTable: macTableFrom(
    'show fdb',
    /^(?<mac>\S+) +[^\s(]+\((?<vlan>\d{4})\) +\d+ [a-zA-Z ]+(?<port>\d[\d:]*)/,
  ),
};
