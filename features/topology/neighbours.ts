import { asIp, asMac, portKey } from '../../core/common/network-names';
import {
  blocksOf,
  fieldsOf,
  routerosItems,
  rowsOf,
  type TextFields,
  valueIfKnown,
} from '../../core/platforms/shared/text';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { type CommandReader, hexOf, type InventoryPart, snmpTextOf, type Walker } from '../inventory/part';

type Field = 'localPort' | 'name' | 'chassis' | 'address' | 'port' | 'portDescription';
type Neighbour = TextFields<Field>;
type Patterns = Partial<Record<Field, RegExp | RegExp[]>>;

const LLDP_MIB = '1.0.8802.1.1.2.1';
const PORT_ID_IS_MAC = 3;
const CHASSIS_ID_IS_MAC = 4;

/** A port id may be a MAC address or an index, and then the description is more often the port's name. */
function tidy({ port, portDescription, chassis, name, address, localPort }: Neighbour): Neighbour {
  const opaque = port === undefined || asMac(port) !== undefined || /^\d+$/.test(port);
  return {
    localPort,
    name: valueIfKnown(name) ?? (asMac(chassis) ? undefined : valueIfKnown(chassis)),
    chassis: asMac(chassis),
    address: asIp(address),
    port: opaque ? (portDescription ?? port) : port,
  };
}

function reading(command: string, parse: (text: string) => Neighbour[]): CommandReader<Neighbour> {
  return {
    command,
    parse: (text) =>
      parse(text)
        .map(tidy)
        .filter(({ localPort, name, chassis }) => localPort && (name ?? chassis)),
  };
}

function blocks(command: string, start: RegExp, patterns: Patterns): CommandReader<Neighbour> {
  return reading(command, (text) => blocksOf(text, start).map((block) => fieldsOf(block, patterns)));
}

/** Vendors print LLDP's own names for these, give or take case, quotes and spacing. */
const TLVS: Patterns = {
  chassis: /^[ -]*Chassis id *: *"?([^"]*)/i,
  port: /^[ -]*Port id *: *"?([^"]*)/i,
  portDescription: /^[ -]*Port Description *: *"?([^"]*)/i,
  name: /^[ -]*System Name *: *"?([^"]*)/i,
  address: /^ *(?:IP|Management Address(?: value)?) *: *(\S+)/i,
};

/** For output that names a port once, above all of its neighbours. */
function sections(command: string, heading: RegExp, start: RegExp): CommandReader<Neighbour> {
  return reading(command, (text) =>
    blocksOf(text, heading).flatMap((section) => {
      const port = fieldsOf(section, { localPort: heading });
      return blocksOf(section, start).map((block) => ({ ...fieldsOf(block, TLVS), ...port }));
    }),
  );
}

function parseRouteros(text: string): Neighbour[] {
  return routerosItems(text).map((item) => ({
    // A port comes before its bridge here, and after it in the neighbour's own name for it.
    localPort: item.interface?.split(',')[0],
    port: item['interface-name']?.replace(/^bridge[^/]*\//, ''),
    name: item.identity,
    chassis: item['mac-address'],
    address: item.address,
  }));
}

async function fromLldpMib(walk: Walker): Promise<Neighbour[]> {
  const local = (column: number): ReturnType<Walker> => walk(`${LLDP_MIB}.3.7.1.${column}`);
  const remote = (column: number): ReturnType<Walker> => walk(`${LLDP_MIB}.4.1.1.${column}`);
  const chassisKinds = await remote(4);
  if (chassisKinds.size === 0) return [];
  const [localKinds, localIds, localDescriptions] = [await local(2), await local(3), await local(4)];
  const [chassisIds, portKinds, portIds] = [await remote(5), await remote(6), await remote(7)];
  const [descriptions, names] = [await remote(8), await remote(9)];

  return [...chassisKinds].map(([index, { value: chassisKind }]) => {
    const [, number = ''] = index.split('.');
    const localId =
      localKinds.get(number)?.value === PORT_ID_IS_MAC ? undefined : snmpTextOf(localIds.get(number));
    const own = tidy({ port: localId, portDescription: snmpTextOf(localDescriptions.get(number)) });
    return tidy({
      localPort: own.port ?? number,
      chassis: (chassisKind === CHASSIS_ID_IS_MAC ? hexOf : snmpTextOf)(chassisIds.get(index)),
      port: (portKinds.get(index)?.value === PORT_ID_IS_MAC ? hexOf : snmpTextOf)(portIds.get(index)),
      portDescription: snmpTextOf(descriptions.get(index)),
      name: snmpTextOf(names.get(index)),
    });
  });
}

/** A dead neighbour falls silent. Its link is kept, since that is when it is needed. */
async function store(tx: Db, nodeId: number, protocol: string, rows: Neighbour[]): Promise<void> {
  const keyed = rows.map((row) => ({
    ...row,
    localKey: portKey(row.localPort ?? ''),
    portKey: row.port && portKey(row.port),
  }));
  await tx.run`
    delete from neighbours where node_id = ${nodeId} and protocol = ${protocol} and (
      local_key = any(${keyed.map(({ localKey }) => localKey)}) or local_key not in (
        select local_key from neighbour_peers heard join reachability on reachability.node_id = peer_id
        where heard.node_id = ${nodeId} and (state = 'down' or misses > 0)))`;
  await tx.run`
    insert into neighbours (node_id, protocol, local_port, local_key, name, mac, address, port, port_key)
    select ${nodeId}, ${protocol}, * from jsonb_to_recordset(${json(keyed)}) as told(
      "localPort" text, "localKey" text, name text, chassis macaddr, address inet, port text, "portKey" text)`;
}

/** Headings and legends, and nothing that a neighbour would have. */
function saysNone(text: string): boolean {
  return (
    !/(?:Chassis|Device) ?ID *:|mac-address=/i.test(text) && !text.split(/\s/).some((word) => asMac(word))
  );
}

export const lldp: InventoryPart<Neighbour> = {
  name: 'lldp',
  commands: {
    linux: blocks('lldpctl', /^Interface:/, {
      localPort: /^Interface: +([^,]+)/,
      chassis: /^ +ChassisID: +\S+ (.*)/,
      name: /^ +SysName:(.*)/,
      address: /^ +MgmtIP:(.*)/,
      port: /^ +PortID: +\S+ (.*)/,
      portDescription: /^ +PortDescr:(.*)/,
    }),
    ios: blocks('show lldp neighbors detail', /^Local Intf:/, { ...TLVS, localPort: /^Local Intf: (\S+)/ }),
    nxos: blocks('show lldp neighbors detail', /^Chassis id:/, {
      ...TLVS,
      localPort: /^Local Port id: (\S+)/,
    }),
    eos: sections('show lldp neighbors detail', /^Interface (\S+) detected/, /^ +Neighbor /),
    vrp: sections('display lldp neighbor', /^(\S+) has \d+ neighbor/, /^Neighbor index/),
    exos: sections('show lldp neighbors detailed', /^LLDP Port (\S+) detected/, /^ +Neighbor:/),
    junos: reading('show lldp neighbors', (text) =>
      rowsOf(
        text,
        /^(?<localPort>\S+) +(?:\S+ +)?(?<chassis>(?:\w\w:){5}\w\w) +(?<port>\S+(?: \S+)*?)(?: +(?<name>\S+))?$/,
      ),
    ),
    routeros: reading('/ip neighbor print detail without-paging', parseRouteros),
  },
  snmp: fromLldpMib,
  saysNone,
  store: (tx, nodeId, rows) => store(tx, nodeId, 'lldp', rows),
};

const cisco = blocks('show cdp neighbors detail', /^Device ID:/, {
  // NX-OS adds its serial number in brackets.
  name: /^Device ID:([^(]*)/,
  address: /^ +IP(?:v4)? address: (\S+)/i,
  localPort: /^Interface: ([^,]+)/,
  port: /\(outgoing port\): (.*)/,
});

export const cdp: InventoryPart<Neighbour> = {
  name: 'cdp',
  commands: { ios: cisco, nxos: cisco },
  saysNone,
  store: (tx, nodeId, rows) => store(tx, nodeId, 'cdp', rows),
};
