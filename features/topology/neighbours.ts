import { asMac, portKey } from '../../core/common/network-names';
import { readersOf } from '../../core/platforms';
import { normalizeNeighbour } from '../../core/platforms/shared/topology';
import type { Neighbour } from '../../core/platforms/types/readers';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { hexOf, type InventoryPart, snmpTextOf, type Walker } from '../inventory';

const LLDP_MIB = '1.0.8802.1.1.2.1';
const PORT_ID_IS_MAC = 3;
const CHASSIS_ID_IS_MAC = 4;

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
    const own = normalizeNeighbour({
      port: localId,
      portDescription: snmpTextOf(localDescriptions.get(number)),
    });
    return normalizeNeighbour({
      localPort: own.port ?? number,
      chassis: (chassisKind === CHASSIS_ID_IS_MAC ? hexOf : snmpTextOf)(chassisIds.get(index)),
      port: (portKinds.get(index)?.value === PORT_ID_IS_MAC ? hexOf : snmpTextOf)(portIds.get(index)),
      portDescription: snmpTextOf(descriptions.get(index)),
      name: snmpTextOf(names.get(index)),
    });
  });
}

/**
 * A neighbour that is down stops announcing itself. Its link is kept, because the link is needed to explain
 * the outage.
 */
async function store(tx: Db, nodeId: number, protocol: string, rows: Neighbour[]): Promise<void> {
  const keyed = rows.map((row) => ({
    ...row,
    localKey: portKey(row.localPort ?? ''),
    portKey: row.port && portKey(row.port),
  }));
  await tx.prepared.defer`
    delete from neighbours where node_id = ${nodeId} and protocol = ${protocol} and (
      local_key = any(${keyed.map(({ localKey }) => localKey)}) or local_key not in (
        select local_key from neighbour_peers heard join reachability on reachability.node_id = peer_id
        where heard.node_id = ${nodeId} and (state = 'down' or misses > 0)))`;
  await tx.prepared.defer`
    insert into neighbours (node_id, protocol, local_port, local_key, name, mac, address, port, port_key)
    select ${nodeId}, ${protocol}, * from jsonb_to_recordset(${json(keyed)}) as told(
      "localPort" text, "localKey" text, name text, chassis macaddr, address inet, port text, "portKey" text)`;
}

/** Whether the output has only headings and legends, and no neighbour. */
function saysNone(text: string): boolean {
  return (
    !/(?:Chassis|Device) ?ID *:|mac-address=/i.test(text) && !text.split(/\s/).some((word) => asMac(word))
  );
}

export const lldp: InventoryPart<Neighbour> = {
  name: 'lldp',
  commands: readersOf('lldp'),
  snmp: fromLldpMib,
  saysNone,
  store: (tx, nodeId, rows) => store(tx, nodeId, 'lldp', rows),
};

export const cdp: InventoryPart<Neighbour> = {
  name: 'cdp',
  commands: readersOf('cdp'),
  saysNone,
  store: (tx, nodeId, rows) => store(tx, nodeId, 'cdp', rows),
};
