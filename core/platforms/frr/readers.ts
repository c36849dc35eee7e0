import { runningConfig } from '../shared/cisco/readers';
import { factsFrom, interfaceTable } from '../shared/inventory';
import { parseRouteListing, routesFrom } from '../shared/topology';
import type { Readers } from '../types/readers';

export const readers: Readers = {
  system: factsFrom('show version', undefined, {
    hostname: /^FRRouting \S+ \(([^)]+)\)/,
    osVersion: /^(FRRouting \S+)/,
  }),
  interfaces: interfaceTable(
    'show interface brief',
    /^(?<name>\S+) +(?<state>up|down) +\S+(?: +(?<address>\S+))?/,
  ),
  configuration: runningConfig,
  // FRR also lists the routes that were not selected. They lack the mark `>`.
  routes: routesFrom('show ip route', (text) => parseRouteListing(text.replace(/^[A-Za-z] .*$/gm, ''))),
};
