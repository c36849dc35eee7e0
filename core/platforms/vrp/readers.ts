import { configurationFrom, factsFrom, interfaceTable } from '../shared/inventory';
import { rowsOf } from '../shared/text';
import { arpFrom, macTableFrom, neighbourSections, routesFrom } from '../shared/topology';
import type { Readers, Route } from '../types/readers';

function parseRoutes(text: string): Route[] {
  const row = /^ *(?<prefix>[\d.]+\/\d+) +(?<protocol>\S+) +\d+ +\d+ +[A-Z ]*(?<nextHop>[\d.]+)/;
  return rowsOf(text, row).map(({ prefix, protocol, nextHop }) => ({
    prefix,
    nextHop: protocol === 'Direct' ? undefined : nextHop,
  }));
}

export const readers: Readers = {
  system: factsFrom('display version', 'Huawei', {
    model: /^(?:HUAWEI|Quidway) (.+?) (?:(?:Terabit )?Routing Switch |Router )?uptime is/i,
    osVersion: /^VRP .*Version (.*)/,
  }),
  interfaces: interfaceTable(
    'display interface brief',
    /^ *(?<name>[^\s(]+)(?:\(\w+\))? +(?<state>[*^#-]?(?:up|down))\S* +\*?(?:up|down)/,
  ),
  configuration: configurationFrom('display current-configuration', /^return$/m),
  lldp: neighbourSections('display lldp neighbor', /^(\S+) has \d+ neighbor/, /^Neighbor index/),
  routes: routesFrom('display ip routing-table', parseRoutes),
  arp: arpFrom('display arp all'),
  macTable: macTableFrom(
    'display mac-address',
    /^ *(?<mac>\w{4}-\w{4}-\w{4}) +(?<vlan>\d{1,4})?\S* +(?:- +)*(?<port>\w\S+)/,
  ),
};
