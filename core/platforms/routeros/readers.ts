import { chassisFrom, configurationFrom, factsFrom, toInterface } from '../shared/inventory';
import { blocksOf, type TextFields, valueIfKnown } from '../shared/text';
import { ADDRESS, arpFrom, macTableFrom, neighboursFrom, routesFrom } from '../shared/topology';
import type { Interface, Neighbour, Readers, Route } from '../types/readers';

/** The items of a RouterOS `print terse` or `print detail`. Terse output does not quote values that hold spaces. */
function parseItems(text: string): TextFields[] {
  // RouterOS 7 gives a dynamic route no number.
  return blocksOf(text, /^ {0,3}\d+ |^ *D[ A-Za-z+]{0,8} dst-address=/).map((block) => {
    const [head = '', ...parts] = block.split(/\s([a-z][a-z\d-]*)=/);
    const item: TextFields = { flags: /^ *\d*([ A-Za-z+]*)/.exec(head)?.[1] };
    for (let at = 0; at < parts.length; at += 2) {
      item[parts[at] as string] ??= valueIfKnown(parts[at + 1]?.trim().replace(/^"|"$/g, ''));
    }
    return item;
  });
}

function parseInterfaces(text: string): Interface[] {
  return parseItems(text).map(({ name, comment, flags = '', 'mac-address': mac }) => {
    const carrier = flags.includes('R') ? 'up' : 'down';
    return toInterface(
      { name, description: comment, mac, state: flags.includes('X') ? 'disabled' : carrier },
      [],
    );
  });
}

function parseNeighbours(text: string): Neighbour[] {
  return parseItems(text).map((item) => ({
    // The local name is `port,bridge`, and the neighbour's name for its port is `bridge/port`.
    localPort: item.interface?.split(',')[0],
    port: item['interface-name']?.replace(/^bridge[^/]*\//, ''),
    name: item.identity,
    chassis: item['mac-address'],
    address: item.address,
  }));
}

function parseRoutes(text: string): Route[] {
  return parseItems(text)
    .filter(
      (item) =>
        item.flags?.includes('A') && (item['routing-table'] ?? item['routing-mark'] ?? 'main') === 'main',
    )
    .map((item) => ({
      prefix: item['dst-address'],
      nextHop: new RegExp(`^${ADDRESS}`).exec(item.gateway ?? '')?.[0],
    }));
}

function parseMacTable(text: string): TextFields[] {
  return parseItems(text).map((item) => ({
    mac: item['mac-address'],
    vlan: /^\d{1,4}$/.exec(item.vid ?? '')?.[0],
    port: item.flags?.includes('L') ? undefined : (item['on-interface'] ?? item.interface),
  }));
}

export const readers: Readers = {
  system: factsFrom('/system resource print', 'MikroTik', {
    model: /board-name: (.*)/,
    osVersion: /^ *version: (\S+)/,
  }),
  hardware: chassisFrom('/system routerboard print', /^ *model:(.*)/, /serial-number:(.*)/),
  software: { command: '/system package print terse without-paging', parse: parseItems },
  interfaces: { command: '/interface print terse without-paging', parse: parseInterfaces },
  configuration: configurationFrom('/export', /^\/[a-z]/m),
  lldp: neighboursFrom('/ip neighbor print detail without-paging', parseNeighbours),
  routes: routesFrom('/ip route print terse without-paging', parseRoutes),
  arp: arpFrom('/ip arp print without-paging'),
  macTable: macTableFrom('/interface bridge host print terse without-paging', parseMacTable),
};
