import { z } from 'zod';
import { Refusal } from '../../../core/common/errors';
import { shorten } from '../../../core/common/text';
import { findNode, type ObjectRef, objectRef } from '../../../core/estate/objects';
import { oid, type SnmpValue, snmpGet, snmpWalk } from '../../../core/snmp';
import {
  type Assessment,
  type CallContext,
  type Context,
  defineFunction,
  type Target,
} from '../../../engine/gate/operation';

const MAX_VALUE_LENGTH = 1000;

/**
 * The tables of trap targets, users, views and communities. Their OIDs encode communities, which redaction cannot find.
 */
const SECURITY_TABLES = ['12', '13', '15.1.2', '16', '18'].map((arcs) => `1.3.6.1.6.3.${arcs}`);
const LAST_ARC = 2 ** 31 - 1;

const values = z.array(z.string()).describe('Each reads "OID = type: value"');

const readsNode = {
  usually: 'read' as const,
  async assess({ db, actor }: Context, input: { node: ObjectRef }): Promise<Assessment> {
    const { id, name } = await findNode(db, actor, input.node);
    return { effect: 'read', targets: [{ id, name }] };
  },
};

function securityTableOf(candidate: string): string | undefined {
  return SECURITY_TABLES.find((table) => `${candidate}.`.startsWith(`${table}.`));
}

function refuseSecurityTables(oids: string[]): void {
  const table = oids.map(securityTableOf).find(Boolean);
  if (table) throw new Refusal('forbidden', `${table} holds the agent's security settings, and is not shown`);
}

function describe({ oid: name, type, value }: SnmpValue): string {
  if (value === null) return `${name} = missing`;
  const shown = typeof value === 'string' ? JSON.stringify(shorten(value, MAX_VALUE_LENGTH)) : value;
  return `${name} = ${type}: ${shown}`;
}

async function ask(
  { send, assessment }: CallContext,
  read: (nodeId: number, signal: AbortSignal) => Promise<SnmpValue[]>,
): Promise<string[]> {
  const [target] = assessment.targets as [Target];
  const { text } = await send(target, async (_, signal) => {
    const shown = (await read(target.id, signal)).filter((value) => !securityTableOf(value.oid));
    return { ok: true, text: shown.map(describe).join('\n') };
  });
  return text === '' ? [] : text.split('\n');
}

export const snmpFunctions = [
  defineFunction({
    name: 'snmp-read',
    description: 'Read OIDs from a node by SNMP.',
    route: { method: 'POST', path: '/v1/snmp/read' },
    right: 'signed-in',
    effect: readsNode,
    remote: true,
    input: z.object({ node: objectRef, oids: z.array(oid).min(1).max(100) }),
    output: z.object({ values }),
    async handler(context, { oids }) {
      refuseSecurityTables(oids);
      return { values: await ask(context, (nodeId, signal) => snmpGet(context, nodeId, oids, signal)) };
    },
  }),
  defineFunction({
    name: 'snmp-walk',
    description: 'List what lies below an OID on a node.',
    route: { method: 'POST', path: '/v1/snmp/walk' },
    right: 'signed-in',
    effect: readsNode,
    remote: true,
    input: z.object({
      node: objectRef,
      oid,
      limit: z.int().min(1).max(1000).default(100),
      after: oid.optional().describe('The `next` of the page before'),
    }),
    output: z.object({ values, next: z.string().nullable() }),
    async handler(context, { oid: root, limit, after }) {
      refuseSecurityTables([root]);
      let next: string | null = null;
      const lines = await ask(context, async (nodeId, signal) => {
        const walk = await snmpWalk(context, nodeId, root, signal, { limit, after });
        const last = walk.values.at(-1)?.oid;
        const table = last && securityTableOf(last);
        if (last && walk.truncated) next = table ? `${table}.${LAST_ARC}` : last;
        return walk.values;
      });
      return { values: lines, next };
    },
  }),
];
