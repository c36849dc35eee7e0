import { asIp, asMac, portKey } from '../../core/common/network-names';
import { linesOf, routerosItems, rowsOf, type TextFields } from '../../core/platforms/shared/text';
import { json } from '../../core/store/sql';
import {
  type CommandReader,
  hexOf,
  type InventoryPart,
  interfaceNames,
  type Walker,
} from '../inventory/part';

const IP_NET_TO_MEDIA_PHYS_ADDRESS = '1.3.6.1.2.1.4.22.1.2';
const BRIDGE_MIB = '1.3.6.1.2.1.17';

function firstOf(line: string, read: (word: string) => string | undefined): string | undefined {
  return line
    .split(/[\s=()]/)
    .map(read)
    .find(Boolean);
}

function saysNone(text: string): boolean {
  return firstOf(text, asMac) === undefined;
}

/** Every platform prints an entry as one line with one IP address and one MAC address. */
function arpBy(command: string): CommandReader<TextFields> {
  return {
    command,
    parse: (text) =>
      linesOf(text)
        .map((line) => ({ address: firstOf(line, asIp), mac: firstOf(line, asMac) }))
        .filter(({ address, mac }) => address && mac),
  };
}

export const arp: InventoryPart<TextFields<'address' | 'mac'>> = {
  name: 'arp',
  commands: {
    linux: arpBy('ip neigh show'),
    ios: arpBy('show ip arp'),
    nxos: arpBy('show ip arp vrf all'),
    eos: arpBy('show ip arp'),
    junos: arpBy('show arp no-resolve'),
    vrp: arpBy('display arp all'),
    routeros: arpBy('/ip arp print without-paging'),
    exos: arpBy('show iparp'),
  },
  snmp: async (walk) =>
    [...(await walk(IP_NET_TO_MEDIA_PHYS_ADDRESS))]
      .map(([index, value]) => ({
        address: asIp(index.split('.').slice(1).join('.')),
        mac: asMac(hexOf(value)),
      }))
      .filter(({ address, mac }) => address && mac),
  saysNone,
  async store(tx, nodeId, rows) {
    await tx.run`delete from arp_entries where node_id = ${nodeId}`;
    await tx.run`
      insert into arp_entries select distinct ${nodeId}::integer, *
      from jsonb_to_recordset(${json(rows)}) as told(address inet, mac macaddr)`;
  },
};

type MacEntry = TextFields<'mac' | 'vlan' | 'port'>;

/** Where a switch files its own addresses, and those that it drops or has from a peer. */
const NOT_A_PORT = /^(?:cpu|router|switch|drop|self|sup-eth.*|.*peer-link.*|vl(?:an)?\d+)$/i;

/** Leaves out multicast, and what is not behind a port. */
function isLearned({ mac, port }: MacEntry): boolean {
  return /^.[02468ace]/.test(mac ?? '') && port !== undefined && !NOT_A_PORT.test(port);
}

function macsBy(command: string, parse: RegExp | ((text: string) => TextFields[])): CommandReader<MacEntry> {
  return {
    command,
    parse: (text) =>
      (parse instanceof RegExp ? rowsOf(text, parse) : parse(text))
        .map(({ mac, vlan, port }) => ({ mac: asMac(mac), vlan, port }))
        .filter(({ mac }) => mac),
  };
}

const VLAN_FIRST =
  /^[*+A-Z ]*(?:(?<vlan>\d{1,4})|All|-+|N\/A) +(?<mac>\w{4}\.\w{4}\.\w{4}) .*\s(?<port>\S+)$/;
/** Old Catalyst switches. */
const ADDRESS_FIRST = /^(?<mac>\w{4}\.\w{4}\.\w{4}) +\w+ +(?<vlan>\d{1,4}) +(?<port>\S+)$/;
const cisco = macsBy('show mac address-table', (text) => [
  ...rowsOf(text, VLAN_FIRST),
  ...rowsOf(text, ADDRESS_FIRST),
]);

/** A bridge's own addresses are `permanent`, and have no port to be found behind. */
function parseLinux(text: string): TextFields[] {
  return rowsOf(text, /^(?<mac>\S+) dev (?<port>\S+)(?: vlan (?<vlan>\d{1,4}))?(?<rest>.*)/).map((row) =>
    /permanent|self/.test(row.rest ?? '') ? { mac: row.mac } : row,
  );
}

function parseRouteros(text: string): TextFields[] {
  return routerosItems(text).map((item) => ({
    mac: item['mac-address'],
    vlan: /^\d{1,4}$/.exec(item.vid ?? '')?.[0],
    port: item.flags?.includes('L') ? undefined : (item['on-interface'] ?? item.interface),
  }));
}

/** The index ends in the address. Q-BRIDGE-MIB puts a database number before it, which need not be the VLAN. */
async function fromBridgeMib(walk: Walker): Promise<MacEntry[]> {
  const byVlan = await walk(`${BRIDGE_MIB}.7.1.2.2.1.2`);
  const entries = byVlan.size > 0 ? byVlan : await walk(`${BRIDGE_MIB}.4.3.1.2`);
  const ifIndexes = await walk(`${BRIDGE_MIB}.1.4.1.2`);
  const names = await interfaceNames(walk);
  return [...entries].map(([index, { value }]) => ({
    mac: asMac(Buffer.from(index.split('.').slice(-6).map(Number)).toString('hex')),
    port: names.get(String(ifIndexes.get(String(value))?.value)),
  }));
}

export const macTable: InventoryPart<MacEntry> = {
  name: 'mac table',
  commands: {
    linux: macsBy('bridge fdb show', parseLinux),
    ios: cisco,
    nxos: cisco,
    eos: macsBy('show mac address-table', /^ *(?<vlan>\d{1,4}) +(?<mac>\S+) +[A-Z]+ +(?<port>\S+)/),
    junos: macsBy(
      'show ethernet-switching table',
      /^ *\S+ +(?<mac>(?:\w\w:){5}\w\w) +\S+ +\S+ +(?<port>[a-zA-Z]\S+)/,
    ),
    vrp: macsBy(
      'display mac-address',
      /^ *(?<mac>\w{4}-\w{4}-\w{4}) +(?<vlan>\d{1,4})?\S* +(?:- +)*(?<port>\w\S+)/,
    ),
    routeros: macsBy('/interface bridge host print terse without-paging', parseRouteros),
    exos: macsBy('show fdb', /^(?<mac>\S+) +[^\s(]+\((?<vlan>\d{4})\) +\d+ [a-zA-Z ]+(?<port>\d[\d:]*)/),
  },
  snmp: fromBridgeMib,
  saysNone,
  async store(tx, nodeId, rows) {
    const learned = rows.filter(isLearned).map((row) => ({ ...row, key: portKey(row.port ?? '') }));
    await tx.run`delete from mac_entries where node_id = ${nodeId}`;
    await tx.run`
      insert into mac_entries select distinct ${nodeId}::integer, *
      from jsonb_to_recordset(${json(learned)}) as told(mac macaddr, vlan integer, port text, key text)`;
  },
};
