import { configurationFrom, factsFrom, toInterface } from '../shared/inventory';
import { blocksOf, fieldsOf, linesOf, matchedValues, rowsOf, valueIfKnown } from '../shared/text';
import { arpFrom, macTableFrom, neighboursFrom, parseRouteListing, routesFrom } from '../shared/topology';
import type { Component, Interface, Readers } from '../types/readers';

/** Any cell may be blank, so each line is cut at the columns where the headings begin. */
function parseHardware(text: string): Component[] {
  return blocksOf(text, /^Item +Version/).flatMap((table) => {
    const [heading = '', ...lines] = linesOf(table);
    const starts = ['Item', 'Version', 'Part', 'Serial', 'Description'].map((title) =>
      heading.indexOf(title),
    );
    return lines.flatMap((line) => {
      const [name, , part, serial, description] = starts.map((at, i) =>
        valueIfKnown(line.slice(at, starts[i + 1])),
      );
      const chassis = name === 'Chassis';
      return description ? { name, description, serial, model: chassis ? description : part, chassis } : [];
    });
  });
}

function parseInterfaces(text: string): Interface[] {
  return blocksOf(text, /^Physical interface:/).map((block) => {
    const fields = fieldsOf(block, {
      name: /^Physical interface: ([^,]+)/,
      state: [/, (Administratively down|Disabled),/, /Physical link is (\w+)/],
      description: /^ {2}Description: (.*)/,
      mac: /Current address: ([^,]+)/,
    });
    return toInterface(fields, matchedValues(block, /Local: ([^\s,]+)/));
  });
}

export const readers: Readers = {
  system: factsFrom('show version', 'Juniper', {
    hostname: /^Hostname: (\S+)/,
    model: /^Model: (\S+)/,
    osVersion: [/^Junos: (\S+)/, /^JUNOS .*\[(\S+)\]/],
  }),
  hardware: { command: 'show chassis hardware', parse: parseHardware },
  software: {
    command: 'show version',
    parse: (text) => rowsOf(text, /^(?<name>JUNOS .*\S) \[(?<version>\S+)\]$/),
  },
  interfaces: { command: 'show interfaces', parse: parseInterfaces },
  // Without the filter, a section that has `apply-flags omit` is shown as one line.
  configuration: configurationFrom('show configuration | display omit', /^\}$/m),
  lldp: neighboursFrom('show lldp neighbors', (text) =>
    rowsOf(
      text,
      /^(?<localPort>\S+) +(?:\S+ +)?(?<chassis>(?:\w\w:){5}\w\w) +(?<port>\S+(?: \S+)*?)(?: +(?<name>\S+))?$/,
    ),
  ),
  routes: routesFrom('show route table inet.0 active-path', parseRouteListing),
  arp: arpFrom('show arp no-resolve'),
  macTable: macTableFrom(
    'show ethernet-switching table',
    /^ *\S+ +(?<mac>(?:\w\w:){5}\w\w) +\S+ +\S+ +(?<port>[a-zA-Z]\S+)/,
  ),
};
