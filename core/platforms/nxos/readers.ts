import { ciscoCdp, ciscoHardware, ciscoMacTable, ciscoRoutes, PORT_STATUS } from '../shared/cisco/readers';
import { configurationFrom, factsFrom, toInterface } from '../shared/inventory';
import { linesOf } from '../shared/text';
import { arpFrom, neighbourBlocks, TLVS } from '../shared/topology';
import type { Interface, Readers } from '../types/readers';

/** NX-OS lists tunnels in a table of their own, where a reason follows the status. */
const TUNNEL_STATUS =
  /^(?<name>(?:Tunnel|nve)\d+)\s+(?<description>.+?)\s+(?<state>connected(?= (?:none|--))|down {2,}admin|(?:up|down)(?= {2}))/;

function parseInterfaces(text: string): Interface[] {
  return linesOf(text).flatMap((line) => {
    const fields = (PORT_STATUS.exec(line) ?? TUNNEL_STATUS.exec(line))?.groups;
    return fields ? toInterface(fields, []) : [];
  });
}

export const readers: Readers = {
  system: factsFrom('show version', 'Cisco', {
    hostname: /Device name: (\S+)/,
    model: [/^ *cisco (?:Nexus ?\d+ )?(\S.*?) (?:\(.*\) )?chassis/i, /^ *cisco (\S+) \("/],
    serial: /Processor Board ID (\S+)/i,
    osVersion: /^ *(?:NXOS|system): +version (\S+)/,
  }),
  hardware: ciscoHardware,
  interfaces: { command: 'show interface status', parse: parseInterfaces },
  configuration: configurationFrom('show running-config', /^(?:version|hostname) /m),
  lldp: neighbourBlocks('show lldp neighbors detail', /^Chassis id:/, {
    ...TLVS,
    localPort: /^Local Port id: (\S+)/,
  }),
  cdp: ciscoCdp,
  routes: ciscoRoutes,
  arp: arpFrom('show ip arp vrf all'),
  macTable: ciscoMacTable,
};
