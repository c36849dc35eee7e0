import type { Vault } from '../../core/access/vault';
import type { Platform } from '../../core/platforms';
import { valueIfKnown } from '../../core/platforms/shared/text';
import type { CommandReader } from '../../core/platforms/types/readers';
import type { SnmpValue } from '../../core/snmp';
import type { Db } from '../../core/store/db';

/** The values below an OID, by the rest of their own. */
export type Walker = (root: string) => Promise<Map<string, SnmpValue>>;

/** One thing that is collected from a node, such as its interfaces or its ARP table. */
export interface InventoryPart<Row = unknown> {
  name: string;
  commands: Partial<Record<Platform, CommandReader<Row>>>;
  snmp?(walk: Walker): Promise<Row[]>;
  /** Whether output without rows says that there are none. Otherwise it was not understood. */
  saysNone?(text: string): boolean;
  /** Runs in a transaction, and one at a time for a node. */
  store(tx: Db, nodeId: number, rows: Row[], vault: Vault): Promise<void>;
}

export function snmpTextOf(value: SnmpValue | undefined): string | undefined {
  return valueIfKnown(value?.value?.toString());
}

export function hexOf(value: SnmpValue | undefined): string | undefined {
  return value?.bytes?.toString('hex');
}

const IF_NAME = '1.3.6.1.2.1.31.1.1.1.1';
const IF_DESCR = '1.3.6.1.2.1.2.2.1.2';

/** By ifIndex. */
export async function interfaceNames(walk: Walker): Promise<Map<string, string>> {
  const named = [...(await walk(IF_DESCR)), ...(await walk(IF_NAME))];
  return new Map(
    named.flatMap(([index, value]) => (snmpTextOf(value) ? [[index, snmpTextOf(value) as string]] : [])),
  );
}
