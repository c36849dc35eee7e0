import { asIp, asMac } from '../../core/common/network-names';
import {
  blocksOf,
  fieldsOf,
  linesOf,
  matchedValues,
  routerosItems,
  rowsOf,
  type TextFields,
  valueIfKnown,
} from '../../core/platforms/shared/text';
import {
  type CommandReader,
  hexOf,
  type InventoryPart,
  interfaceNames,
  snmpTextOf,
  type Walker,
} from './part';
import { type Interface, storeInterfaces } from './store-interfaces';

const IF_ENTRY = '1.3.6.1.2.1.2.2.1';
const IF_ALIAS = '1.3.6.1.2.1.31.1.1.1.18';
const IP_AD_ENT_IF_INDEX = '1.3.6.1.2.1.4.20.1.2';

function stateOf(words = ''): Interface['state'] {
  if (/^(?:admin|down +admin|disabled|\*down|D )/i.test(words)) return 'disabled';
  return /^(?:up|connected|E +A)/i.test(words) ? 'up' : 'down';
}

function toInterface({ name = '', state, description, mac }: TextFields, addresses: string[]): Interface {
  return {
    name,
    state: stateOf(state),
    description: valueIfKnown(description),
    mac: asMac(mac),
    addresses: addresses.flatMap((address) => asIp(address) ?? []),
  };
}

/** One line for each interface. */
function table(command: string, row: RegExp): CommandReader<Interface> {
  return {
    command,
    parse: (text) => rowsOf(text, row).map((fields) => toInterface(fields, [fields.address ?? ''])),
  };
}

function parseLinux(text: string): Interface[] {
  return blocksOf(text, /^\d+: \S+: </).map((block) => {
    const { flags = '', ...fields } = fieldsOf(block, {
      name: /^\d+: ([^\s@]+)(?:@\S+)?: </,
      flags: /^\d+: \S+ <([^>]*)>/,
      mac: /link\/ether (\S+)/,
    });
    const has = (flag: string): boolean => flags.split(',').includes(flag);
    const carrier = has('LOWER_UP') ? 'up' : 'down';
    return toInterface(
      { ...fields, state: has('UP') ? carrier : 'disabled' },
      matchedValues(block, /^ +inet6? (\S+)/),
    );
  });
}

function parseJunos(text: string): Interface[] {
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

function parseRouteros(text: string): Interface[] {
  return routerosItems(text).map(({ name, comment, flags = '', 'mac-address': mac }) => {
    const carrier = flags.includes('R') ? 'up' : 'down';
    return toInterface(
      { name, description: comment, mac, state: flags.includes('X') ? 'disabled' : carrier },
      [],
    );
  });
}

/** A description may hold any word, so the status is known by the VLAN and duplex that follow it. */
const PORT_STATUS =
  /^(?<name>[A-Za-z][\w/.-]*\d)\s(?:(?<description>.*)\s)?(?<state>[a-z][\w-]+) +(?:routed|trunk|in \S+|f-path|monitor|\d+|--) +(?:a-)?(?:full|half|auto|unconf)\b/i;

/** NX-OS lists tunnels in a table of their own, where a reason follows the status. */
const TUNNEL_STATUS =
  /^(?<name>(?:Tunnel|nve)\d+)\s+(?<description>.+?)\s+(?<state>connected(?= (?:none|--))|down {2,}admin|(?:up|down)(?= {2}))/;

function parseNxos(text: string): Interface[] {
  return linesOf(text).flatMap((line) => {
    const fields = (PORT_STATUS.exec(line) ?? TUNNEL_STATUS.exec(line))?.groups;
    return fields ? toInterface(fields, []) : [];
  });
}

async function fromIfMib(walk: Walker): Promise<Interface[]> {
  const macs = await walk(`${IF_ENTRY}.6`);
  const adminStates = await walk(`${IF_ENTRY}.7`);
  const operStates = await walk(`${IF_ENTRY}.8`);
  const aliases = await walk(IF_ALIAS);
  const addresses = new Map<string | undefined, string[]>();
  for (const [address, index] of await walk(IP_AD_ENT_IF_INDEX)) {
    addresses.set(snmpTextOf(index), [...(addresses.get(snmpTextOf(index)) ?? []), address]);
  }
  return [...(await interfaceNames(walk))].map(([index, name]) => {
    const carrier = operStates.get(index)?.value === 1 ? 'up' : 'down';
    const state = adminStates.get(index)?.value === 2 ? 'disabled' : carrier;
    const fields = { name, state, mac: hexOf(macs.get(index)), description: snmpTextOf(aliases.get(index)) };
    return toInterface(fields, addresses.get(index) ?? []);
  });
}

export const interfaces: InventoryPart<Interface> = {
  name: 'interfaces',
  commands: {
    linux: { command: 'ip address show', parse: parseLinux },
    ios: table(
      'show ip interface brief',
      /^(?<name>\S+) +(?<address>unassigned|[\d.]+) +(?:(?:YES|NO) +\S+ +)?(?:up +(?=\S+$))?(?<state>administratively|up|down|deleted)\b/,
    ),
    nxos: { command: 'show interface status', parse: parseNxos },
    eos: table('show interfaces status', PORT_STATUS),
    junos: { command: 'show interfaces', parse: parseJunos },
    vrp: table(
      'display interface brief',
      /^ *(?<name>[^\s(]+)(?:\(\w+\))? +(?<state>[*^#-]?(?:up|down))\S* +\*?(?:up|down)/,
    ),
    routeros: { command: '/interface print terse without-paging', parse: parseRouteros },
    exos: table('show ports no-refresh', /^(?<name>\d+(?::\d+)*) .*\s(?<state>[ED] +(?:A|R|NP|L|D))\b/),
    frr: table('show interface brief', /^(?<name>\S+) +(?<state>up|down) +\S+(?: +(?<address>\S+))?/),
  },
  snmp: fromIfMib,
  store: storeInterfaces,
};
