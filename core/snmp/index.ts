import type { Varbind } from 'net-snmp';
import type { Vault } from '../access/vault';
import { Refusal } from '../common/errors';
import { withDeadline } from '../common/waiting';
import type { Db } from '../store/db';
import { readSetting } from '../store/settings';
import { loadSnmpAgent } from './logins';
import { RequestRefused, type SnmpRequests, snmpTimeout, withSession } from './session';
import { compareOids, decode, type SnmpValue } from './values';

export { nodesWithSnmp } from './logins';
export { oid, type SnmpValue } from './values';

export interface SnmpServices {
  db: Db;
  vault: Vault;
  redact(text: string): Promise<string>;
}

export interface Walk {
  values: SnmpValue[];
  /** The limit was reached, and the subtree holds more. */
  truncated: boolean;
}

/** A reply with this many numeric values fits in one Ethernet frame. */
const OIDS_PER_REQUEST = 32;
const MAX_WALK = 100_000;
const DEADLINE_MS = 120_000;

/** One value for each OID, in order. It checks no rights. A node without a login or an answer is a Refusal. */
export function snmpGet(
  services: SnmpServices,
  nodeId: number,
  oids: string[],
  signal: AbortSignal,
): Promise<SnmpValue[]> {
  return converse(services, nodeId, signal, async (requests) => {
    const varbinds: Varbind[] = [];
    for (let start = 0; start < oids.length; start += OIDS_PER_REQUEST) {
      varbinds.push(...(await getOrSplit(requests, oids.slice(start, start + OIDS_PER_REQUEST))));
    }
    return redacted(services, varbinds);
  });
}

/** What lies below `root`, in order; with `after`, from that OID on. It fails as `snmpGet` does. */
export function snmpWalk(
  services: SnmpServices,
  nodeId: number,
  root: string,
  signal: AbortSignal,
  { limit = MAX_WALK, after = root }: { limit?: number; after?: string } = {},
): Promise<Walk> {
  return converse(services, nodeId, signal, async (requests) => {
    const varbinds: Varbind[] = [];
    for await (const varbind of walk(requests, root, after)) {
      if (varbinds.length === limit) return { values: await redacted(services, varbinds), truncated: true };
      varbinds.push(varbind);
    }
    return { values: await redacted(services, varbinds), truncated: false };
  });
}

async function converse<Result>(
  { db, vault }: SnmpServices,
  nodeId: number,
  signal: AbortSignal,
  work: (requests: SnmpRequests) => Promise<Result>,
): Promise<Result> {
  const agent = await loadSnmpAgent(db, vault, nodeId);
  const bounded = withDeadline(signal, DEADLINE_MS);
  try {
    return await withSession(agent, await readSetting(db, snmpTimeout), bounded, work);
  } catch (error) {
    if (signal.aborted || !bounded.aborted) throw error;
    throw new Refusal('unavailable', `SNMP on ${agent.name} took over ${DEADLINE_MS / 1000} s`);
  }
}

/** An agent fails a whole request for its size or for one OID, so halves are tried until that OID stands alone. */
async function getOrSplit(requests: SnmpRequests, oids: string[]): Promise<Varbind[]> {
  try {
    return await requests.get(oids);
  } catch (error) {
    if (!(error instanceof RequestRefused)) throw error;
    if (oids.length === 1) return oids.map((oid) => ({ oid }));
    const half = Math.ceil(oids.length / 2);
    return [
      ...(await getOrSplit(requests, oids.slice(0, half))),
      ...(await getOrSplit(requests, oids.slice(half))),
    ];
  }
}

async function* walk(requests: SnmpRequests, root: string, after: string): AsyncGenerator<Varbind> {
  const END_OF_MIB_VIEW = 130;
  for (let last = after; ; ) {
    const batch = await requests.getBulk(last, OIDS_PER_REQUEST);
    if (batch.length === 0)
      throw new Refusal('unavailable', `The SNMP agent sent an empty reply after ${last}`);
    for (const varbind of batch) {
      if (varbind.type === END_OF_MIB_VIEW || !varbind.oid.startsWith(`${root}.`)) return;
      if (compareOids(varbind.oid, last) <= 0) {
        throw new Refusal(
          'unavailable',
          `The SNMP agent returned OIDs out of order: ${varbind.oid} came after ${last}`,
        );
      }
      last = varbind.oid;
      yield varbind;
    }
  }
}

async function redacted({ redact }: SnmpServices, varbinds: Varbind[]): Promise<SnmpValue[]> {
  const values = varbinds.map(decode);
  for (const one of values) {
    if (one.bytes && typeof one.value === 'string') one.value = await redact(one.value);
  }
  return values;
}
