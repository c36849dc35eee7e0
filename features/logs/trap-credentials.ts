import { z } from 'zod';
import { CREDENTIALS_TOPIC } from '../../core/access/credentials';
import type { Vault } from '../../core/access/vault';
import { requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { requireUsableSnmpLogin, type SnmpLogin, sealSnmpLogin, snmpLogin } from '../../core/snmp/logins';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';

export const newTrapCredential = snmpLogin.omit({ port: true, context: true }).extend({
  name: z.string().trim().min(1).max(100),
  version: snmpLogin.shape.version.describe('A community of version 2c also serves version 1'),
});

export const trapCredentialRow = z.object({ id, name: z.string(), version: z.string() });
type TrapCredentialRow = z.output<typeof trapCredentialRow>;

/** Replaces any credential with the same name. */
export async function saveTrapCredential(
  db: Db,
  vault: Vault,
  { name, ...login }: z.output<typeof newTrapCredential>,
): Promise<TrapCredentialRow> {
  requireUsableSnmpLogin({ ...login, port: 162 });
  const row = await db.one<TrapCredentialRow>`
    insert into trap_credentials (name, settings, secret)
    values (${name}, ${sealSnmpLogin(vault, login)})
    on conflict (name) do update set settings = excluded.settings, secret = excluded.secret
    returning id, name, settings ->> 'version' as version`;
  await publish(db, CREDENTIALS_TOPIC);
  return row;
}

export async function deleteTrapCredential(db: Db, credentialId: number): Promise<void> {
  requireFound(
    await db.first`delete from trap_credentials where id = ${credentialId} returning id`,
    'The trap credential',
  );
  await publish(db, CREDENTIALS_TOPIC);
}

export function listTrapCredentials(db: Db): Promise<TrapCredentialRow[]> {
  return db.all`select id, name, settings ->> 'version' as version from trap_credentials order by name`;
}

/** The nodes' SNMP logins, followed by the trap credentials. If a user name is in both, the trap credential wins. */
export async function acceptedLogins(db: Db, vault: Vault): Promise<SnmpLogin[]> {
  const rows = await db.all<{ settings: SnmpLogin; secret: Buffer }>`
    select settings, secret, 0 as place from snmp_logins
    union all select settings, secret, id from trap_credentials order by place`;
  return rows.map(({ settings, secret }) => ({ ...settings, ...vault.open<Partial<SnmpLogin>>(secret) }));
}
