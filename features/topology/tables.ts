import { asIp, asMac, portKey } from '../../core/common/network-names';
import { readersOf } from '../../core/platforms';
import { firstOf } from '../../core/platforms/shared/topology';
import type { ArpEntry, MacEntry } from '../../core/platforms/types/readers';
import { json } from '../../core/store/sql';
import { hexOf, type InventoryPart, interfaceNames, type Walker } from '../inventory';

const IP_NET_TO_MEDIA_PHYS_ADDRESS = '1.3.6.1.2.1.4.22.1.2';
const BRIDGE_MIB = '1.3.6.1.2.1.17';

function saysNone(text: string): boolean {
  return firstOf(text, asMac) === undefined;
}

export const arp: InventoryPart<ArpEntry> = {
  name: 'arp',
  commands: readersOf('arp'),
  snmp: async (walk) =>
    [...(await walk(IP_NET_TO_MEDIA_PHYS_ADDRESS))]
      .map(([index, value]) => ({
        address: asIp(index.split('.').slice(1).join('.')),
        mac: asMac(hexOf(value)),
      }))
      .filter(({ address, mac }) => address && mac),
  saysNone,
  async store(tx, nodeId, rows) {
    await tx.prepared.defer`delete from arp_entries where node_id = ${nodeId}`;
    await tx.prepared.defer`
      insert into arp_entries select distinct ${nodeId}::integer, *
      from jsonb_to_recordset(${json(rows)}) as told(address inet, mac macaddr)`;
  },
};

/** Port names under which a switch lists its own addresses, dropped addresses and those learned from a peer. */
const NOT_A_PORT = /^(?:cpu|router|switch|drop|self|sup-eth.*|.*peer-link.*|vl(?:an)?\d+)$/i;

/** Leaves out multicast addresses, and addresses that are not on a real port. */
function isLearned({ mac, port }: MacEntry): boolean {
  return /^.[02468ace]/.test(mac ?? '') && port !== undefined && !NOT_A_PORT.test(port);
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
  commands: readersOf('macTable'),
  snmp: fromBridgeMib,
  saysNone,
  async store(tx, nodeId, rows) {
    const learned = rows.filter(isLearned).map((row) => ({ ...row, key: portKey(row.port ?? '') }));
    await tx.prepared.defer`delete from mac_entries where node_id = ${nodeId}`;
    await tx.prepared.defer`
      insert into mac_entries select distinct ${nodeId}::integer, *
      from jsonb_to_recordset(${json(learned)}) as told(mac macaddr, vlan integer, port text, key text)`;
  },
};
