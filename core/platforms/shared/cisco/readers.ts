import type { CommandReader, Component } from '../../types/readers';
import { configurationFrom } from '../inventory';
import { blocksOf, fieldsOf, rowsOf } from '../text';
import { macTableFrom, neighbourBlocks, parseRouteListing, routesFrom } from '../topology';

export const ciscoHardware: CommandReader<Component> = {
  command: 'show inventory',
  parse: (text) =>
    blocksOf(text, /^NAME:/).map((block, index) => ({
      ...fieldsOf(block, {
        // NX-OS lists optics without the quotes.
        name: [/^NAME: "([^"]*)/, /^NAME: ([^",]*),/],
        description: /DESCR: "?([^"]*)/,
        model: /^PID:([^,]*)/,
        serial: /SN:(.*)/,
      }),
      chassis: index === 0,
    })),
};

/** A description may hold any word, so the status is known by the VLAN and duplex that follow it. */
export const PORT_STATUS =
  /^(?<name>[A-Za-z][\w/.-]*\d)\s(?:(?<description>.*)\s)?(?<state>[a-z][\w-]+) +(?:routed|trunk|in \S+|f-path|monitor|\d+|--) +(?:a-)?(?:full|half|auto|unconf)\b/i;

export const runningConfig = configurationFrom('show running-config', /^end$/m);

export const ciscoCdp = neighbourBlocks('show cdp neighbors detail', /^Device ID:/, {
  // NX-OS adds its serial number in brackets.
  name: /^Device ID:([^(]*)/,
  address: /^ +IP(?:v4)? address: (\S+)/i,
  localPort: /^Interface: ([^,]+)/,
  port: /\(outgoing port\): (.*)/,
});

export const ciscoRoutes = routesFrom('show ip route', parseRouteListing);

const VLAN_FIRST =
  /^[*+A-Z ]*(?:(?<vlan>\d{1,4})|All|-+|N\/A) +(?<mac>\w{4}\.\w{4}\.\w{4}) .*\s(?<port>\S+)$/;

/** Old Catalyst switches. */
const ADDRESS_FIRST = /^(?<mac>\w{4}\.\w{4}\.\w{4}) +\w+ +(?<vlan>\d{1,4}) +(?<port>\S+)$/;

export const ciscoMacTable = macTableFrom('show mac address-table', (text) => [
  ...rowsOf(text, VLAN_FIRST),
  ...rowsOf(text, ADDRESS_FIRST),
]);
