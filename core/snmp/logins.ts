import { z } from 'zod';
import type { Actor } from '../access/actor';
import { CREDENTIALS_TOPIC } from '../access/credentials';
import type { Vault } from '../access/vault';
import { Refusal, requireFound } from '../common/errors';
import { snmpHolderAt } from '../estate/logins';
import { type EstateObject, findObject, type ObjectRef, type SshSettings } from '../estate/objects';
import { publish } from '../store/bus';
import type { Db } from '../store/db';
import { json, type Sql, sql } from '../store/sql';

/** RFC 3414 sets the minimum length. */
const passphrase = z.string().min(8).max(255);

const settings = z.strictObject({
  version: z.enum(['2c', '3']),
  port: z.int().min(1).max(65_535).default(161),
  username: z.string().min(1).max(32).optional().describe('Version 3'),
  authProtocol: z.enum(['md5', 'sha', 'sha224', 'sha256', 'sha384', 'sha512']).optional(),
  privProtocol: z
    .enum(['aes', 'aes256b', 'aes256r'])
    .optional()
    .describe("AES-128, or AES-256 with Blumenthal's (Net-SNMP) or Reeder's (Cisco) key extension"),
  context: z.string().min(1).max(32).optional(),
});

export const snmpLogin = settings.extend({
  community: z.string().min(1).max(255).optional().describe('Version 2c'),
  authPassword: passphrase.optional(),
  privPassword: passphrase.optional(),
});
export type SnmpLogin = z.output<typeof snmpLogin>;

export const snmpLoginSummary = z.object({
  login: settings.extend({ inherited: z.boolean() }).nullable(),
});

export interface SnmpAgent {
  name: string;
  address: string;
  login: SnmpLogin;
}

/** The values of the columns `settings` and `secret`. */
export function sealSnmpLogin(vault: Vault, login: Omit<SnmpLogin, 'port'>): Sql {
  const { community, authPassword, privPassword, ...open } = login;
  return sql`${json(open)}, ${vault.seal({ community, authPassword, privPassword })}`;
}

/** The whole login is replaced: a secret that is left out is gone. */
export async function setSnmpLogin(
  db: Db,
  vault: Vault,
  object: EstateObject,
  login: SnmpLogin,
): Promise<void> {
  if (object.class === 'interface') throw new Refusal('invalid', 'An interface has no SNMP login');
  requireUsableSnmpLogin(login);
  await db.run`
    insert into snmp_logins (object_id, settings, secret)
    values (${object.id}, ${sealSnmpLogin(vault, login)})
    on conflict (object_id) do update set settings = excluded.settings, secret = excluded.secret, updated_at = now()`;
  await publish(db, CREDENTIALS_TOPIC);
}

export function requireUsableSnmpLogin({ version, port: _, community, ...user }: SnmpLogin): void {
  const refuse = (reason: string): never => {
    throw new Refusal('invalid', reason);
  };
  if (version === '2c') {
    const [foreign] = Object.keys(user);
    if (foreign) refuse(`${foreign}: version 2c has none`);
    if (!community) refuse('community: version 2c needs one');
    return;
  }
  if (community) refuse('community: version 3 has none');
  if (!user.username) refuse('username: version 3 needs one');
  if (!user.authProtocol !== !user.authPassword) refuse('authProtocol and authPassword go together');
  if (!user.privProtocol !== !user.privPassword) refuse('privProtocol and privPassword go together');
  if (user.privProtocol && !user.authProtocol) refuse('authProtocol: encryption needs authentication too');
}

export async function deleteSnmpLogin(db: Db, objectId: number): Promise<void> {
  await db.run`delete from snmp_logins where object_id = ${objectId}`;
  await publish(db, CREDENTIALS_TOPIC);
}

export async function describeSnmpLogin(
  db: Db,
  actor: Actor,
  ref: ObjectRef,
): Promise<z.output<typeof snmpLoginSummary>> {
  const object = await findObject(db, actor, ref);
  const row = await db.first<{ objectId: number; settings: z.output<typeof settings> }>`
    select object_id, settings from snmp_logins where object_id = ${snmpHolderAt(sql`${object.path}::integer[]`)}`;
  return { login: row ? { ...row.settings, inherited: row.objectId !== object.id } : null };
}

/** Which of these nodes have an SNMP login, their own or an inherited one. */
export function nodesWithSnmp(db: Db, nodeIds: number[]): Promise<number[]> {
  return db.column<number>`
    select id from objects where id = any(${nodeIds}) and ${snmpHolderAt(sql`objects.path`)} is not null`;
}

interface AgentRow {
  name: string;
  address: string;
  ssh: SshSettings;
  holderId: number | null;
  settings: z.output<typeof settings>;
  secret: Buffer;
}

export async function loadSnmpAgent(db: Db, vault: Vault, nodeId: number): Promise<SnmpAgent> {
  const row = await db.first<AgentRow>`
    select name, address, ssh, object_id as holder_id, settings, secret /* A node's address is not null. */
    from objects left join snmp_logins on object_id = ${snmpHolderAt(sql`objects.path`)}
    where id = ${nodeId} and class = 'node'`;
  const { name, address, ssh, holderId, settings, secret } = requireFound(row, `Node ${nodeId}`);
  if (holderId === null)
    throw new Refusal('conflict', `${name} has no SNMP login. An administrator can set one.`);
  // As seen from Nocturne's own network, the address of such a node may belong to another machine.
  if (holderId !== nodeId && (ssh.jumpHostId || ssh.consoleServer)) {
    throw new Refusal(
      'conflict',
      `${name} is behind a jump host or console server, so it inherits no SNMP login. Set an SNMP login on the node itself.`,
    );
  }
  return { name, address, login: { ...settings, ...vault.open<Partial<SnmpLogin>>(secret) } };
}
