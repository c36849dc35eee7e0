import { z } from 'zod';
import { messageOf, Refusal, requireFound } from '../common/errors';
import { id, timestamp } from '../common/schemas';
import { publish } from '../store/bus';
import { refuseDuplicate } from '../store/conflicts';
import type { Db } from '../store/db';
import { oldestFirst, type Page, type PageRequest, toPage } from '../store/page';
import { sql } from '../store/sql';
import { parsePrivateKey } from './private-keys';
import type { Vault } from './vault';

const refuseTakenName = refuseDuplicate('name: another credential has this name');

export const CREDENTIALS_TOPIC = 'credentials';

const password = z.string().min(1).max(1024);

export const loginFields = z.strictObject({
  username: z.string().trim().min(1).max(255),
  password: password.optional(),
  privateKey: z.string().min(1).max(32_768).optional().describe('OpenSSH, PEM, PKCS#8 or PuTTY format'),
  passphrase: password.optional(),
  enablePassword: password.optional().describe('For enable mode and for sudo'),
  sudoPassword: password.optional().describe('Another name for enablePassword'),
});
export type Login = z.output<typeof loginFields>;

interface Secrets {
  password?: string;
  privateKey?: string;
  passphrase?: string;
  enablePassword?: string;
}

export interface Credential extends Secrets {
  id: number;
  username: string;
  updatedAt: Date;
}

export async function openCredential(db: Db, vault: Vault, credentialId: number): Promise<Credential> {
  const row = await db.first<Credential & { secret: Buffer }>`
    select id, username, secret, updated_at from credentials where id = ${credentialId}`;
  const { secret, ...credential } = requireFound(row, `Credential ${credentialId}`);
  if (secret.length === 0) {
    throw new Refusal(
      'conflict',
      `The login of ${credential.username} was dropped when the secret key was reset. Enter it again.`,
    );
  }
  return { ...credential, ...vault.open<Secrets>(secret) };
}

/** Every stored password, key, passphrase and community, each once, for the redactor. */
export async function allSecretValues(db: Db, vault: Vault): Promise<string[]> {
  const sealed = await db.column<Buffer>`
    select secret from credentials union all select secret from snmp_logins
    union all select secret from sources where secret is not null
    union all select secret from mcp_servers
    union all select secret from providers where secret is not null
    union all select secret from secrets
    union all select secret from trap_credentials`;
  return [
    ...new Set(
      sealed
        .filter(({ length }) => length > 0)
        .flatMap((secret) => Object.values(vault.open<Record<string, string>>(secret))),
    ),
  ];
}

/** Refuses a login that could never work, then encrypts its secrets. */
export function sealLogin(vault: Vault, login: Login): Buffer {
  const { password, privateKey, passphrase, sudoPassword, enablePassword = sudoPassword } = login;
  if (!password && !privateKey) throw new Refusal('invalid', 'A login needs a password or a privateKey');
  if (passphrase && !privateKey) throw new Refusal('invalid', 'passphrase: there is no privateKey to unlock');
  if (sudoPassword && sudoPassword !== enablePassword) {
    throw new Refusal('invalid', 'sudoPassword: it is another name for enablePassword, so give only one');
  }
  if (privateKey) checkPrivateKey(privateKey, passphrase);
  return vault.seal({ password, privateKey, passphrase, enablePassword } satisfies Secrets);
}

export function checkPrivateKey(privateKey: string, passphrase: string | undefined): void {
  try {
    parsePrivateKey(privateKey, passphrase);
  } catch (error) {
    throw new Refusal('invalid', `privateKey: it cannot be read (${messageOf(error)})`);
  }
}

/** Saves an object's own login, replacing any earlier login. Returns the credential's id. */
export async function saveOwnCredential(
  db: Db,
  vault: Vault,
  ownerId: number,
  login: Login,
): Promise<number> {
  const saved = await db.one<{ id: number }>`
    insert into credentials (owner_id, username, secret)
    values (${ownerId}, ${login.username}, ${sealLogin(vault, login)})
    on conflict (owner_id) do update set username = excluded.username, secret = excluded.secret, updated_at = now()
    returning id`;
  await publish(db, CREDENTIALS_TOPIC);
  return saved.id;
}

export async function deleteOwnCredential(db: Db, ownerId: number): Promise<void> {
  await db.run`delete from credentials where owner_id = ${ownerId}`;
  await publish(db, CREDENTIALS_TOPIC);
}

export const sharedLogin = loginFields.extend({ name: z.string().trim().min(1).max(255) });
type SharedLogin = z.output<typeof sharedLogin>;

export const credentialSummary = z.object({
  id,
  name: z.string(),
  username: z.string(),
  usedBy: z.int().describe('How many objects name it, not counting those that inherit it'),
  updatedAt: timestamp,
});
type CredentialSummary = z.output<typeof credentialSummary>;

const IS_SHARED = sql`owner_id is null /* A shared credential's name is not null. */`;
const SUMMARY = sql`id, name, username, updated_at,
  (select count(*) from objects where credential_id = credentials.id) as used_by`;

export async function listCredentials(db: Db, page: PageRequest): Promise<Page<CredentialSummary>> {
  const rows = await db.all<CredentialSummary>`
    select ${SUMMARY} from credentials where ${IS_SHARED} ${oldestFirst(sql`id`, page)}`;
  return toPage(rows, page);
}

export async function getCredential(db: Db, credentialId: number): Promise<CredentialSummary> {
  const row = await db.first<CredentialSummary>`
    select ${SUMMARY} from credentials where ${IS_SHARED} and id = ${credentialId}`;
  return requireFound(row, `Credential ${credentialId}`);
}

export async function createCredential(db: Db, vault: Vault, login: SharedLogin): Promise<{ id: number }> {
  const created = await db.one<{ id: number }>`
    insert into credentials (name, username, secret)
    values (${login.name}, ${login.username}, ${sealLogin(vault, login)})
    returning id`.catch(refuseTakenName);
  await publish(db, CREDENTIALS_TOPIC);
  return created;
}

/** Replaces the whole login: a secret that is left out is deleted. */
export async function replaceCredential(
  db: Db,
  vault: Vault,
  credentialId: number,
  login: SharedLogin,
): Promise<void> {
  await getCredential(db, credentialId);
  await db.run`
    update credentials
    set name = ${login.name}, username = ${login.username}, secret = ${sealLogin(vault, login)}, updated_at = now()
    where id = ${credentialId}`.catch(refuseTakenName);
  await publish(db, CREDENTIALS_TOPIC);
}

export async function deleteCredential(db: Db, credentialId: number): Promise<void> {
  const { name, usedBy } = await getCredential(db, credentialId);
  if (usedBy > 0)
    throw new Refusal('conflict', `Credential ${name} is in use. Take it off its objects first.`);
  await db.run`delete from credentials where id = ${credentialId}`;
  await publish(db, CREDENTIALS_TOPIC);
}
