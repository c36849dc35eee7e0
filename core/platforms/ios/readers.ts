import { ciscoCdp, ciscoHardware, ciscoMacTable, ciscoRoutes, runningConfig } from '../shared/cisco/readers';
import { factsFrom, interfaceTable } from '../shared/inventory';
import { arpFrom, neighbourBlocks, TLVS } from '../shared/topology';
import type { Readers } from '../types/readers';

export const readers: Readers = {
  system: factsFrom('show version', 'Cisco', {
    hostname: /^(\S+) uptime is/,
    model: [/^Model number *: (\S+)/i, /^cisco (\S+) .*bytes of (?:physical )?memory/i],
    serial: [/^System serial number *: (\S+)/i, /^Processor board ID ([^\s,]+)/],
    // The IOS XE line above it may hold the name of a special build in place of a version.
    osVersion: [/^Cisco IOS Software.*, Version ([^\s,]+)/, /Software.*, Version ([^\s,]+)/],
  }),
  hardware: ciscoHardware,
  interfaces: interfaceTable(
    'show ip interface brief',
    /^(?<name>\S+) +(?<address>unassigned|[\d.]+) +(?:(?:YES|NO) +\S+ +)?(?:up +(?=\S+$))?(?<state>administratively|up|down|deleted)\b/,
  ),
  configuration: runningConfig,
  lldp: neighbourBlocks('show lldp neighbors detail', /^Local Intf:/, {
    ...TLVS,
    localPort: /^Local Intf: (\S+)/,
  }),
  cdp: ciscoCdp,
  routes: ciscoRoutes,
  arp: arpFrom('show ip arp'),
  macTable: ciscoMacTable,
};
