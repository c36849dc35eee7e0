import { z } from 'zod';
import { type Actor, hasRight } from '../../../core/access/actor';
import { CREDENTIALS_TOPIC } from '../../../core/access/credentials';
import { idsByName } from '../../../core/access/principals';
import type { Vault } from '../../../core/access/vault';
import { Refusal, requireFound } from '../../../core/common/errors';
import { id, timestamp } from '../../../core/common/schemas';
import { isEverydayWord } from '../../../core/redact';
import { publish } from '../../../core/store/bus';
import type { Db } from '../../../core/store/db';
import { oldestFirst, type Page, type PageRequest, toPage } from '../../../core/store/page';
import { type Sql, sql } from '../../../core/store/sql';
import type { Context } from '../../../engine/gate/operation';
import { fitOf, referenceTo, type SecretInfo } from './references';

export const secretName = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_.-]{0,63}$/, 'Use up to 64 small letters, digits, dots, dashes and underscores');

export const secretFields = z.object({
  name: secretName,
  value: z
    .string()
    .max(1024)
    .regex(/^[!-~](?:[ -~]*[!-~])?$/, 'It must be one line of ASCII, with no space at either end')
    .refine((value) => !isEverydayWord(value), 'It is too short or too common to be hidden in output')
    .optional()
    .describe('Leave it out to keep the stored value'),
  usableBy: z
    .array(z.string())
    .max(100)
    .optional()
    .describe('The users and groups that may use it, besides admins'),
});

export const secretSummary = z.object({
  id,
  name: z.string(),
  usableBy: z.array(z.string()),
  updatedAt: timestamp,
});
type SecretSummary = z.output<typeof secretSummary>;

function mayUse(actor: Actor): Sql {
  return sql`(${hasRight(actor, 'administer')}
    or principal_ids && (array(select group_id from memberships where user_id = ${actor.id}) || ${actor.id}::integer))`;
}

export async function listSecrets(db: Db, actor: Actor, page: PageRequest): Promise<Page<SecretSummary>> {
  const rows = await db.all<SecretSummary>`
    select id, name, updated_at, array(select name from principals where id = any(principal_ids) order by name) as usable_by
    from secrets where ${mayUse(actor)} ${oldestFirst(sql`id`, page)}`;
  return toPage(rows, page);
}

export async function describeSecrets(db: Db, actor: Actor, names: string[]): Promise<SecretInfo[]> {
  if (names.length === 0) return [];
  return db.all<SecretInfo>`
    select name, fits, updated_at, ${mayUse(actor)} as usable from secrets where name = any(${names}) order by name`;
}

/** Returns each value under the reference that stands for it. The caller has checked the right to use them. */
export async function openSecrets(db: Db, vault: Vault, names: string[]): Promise<Map<string, string>> {
  if (names.length === 0) return new Map();
  const rows = await db.all<{
    name: string;
    secret: Buffer;
  }>`select name, secret from secrets where name = any(${names})`;
  return new Map(
    rows.map(({ name, secret }) => [referenceTo(name), vault.open<{ value: string }>(secret).value]),
  );
}

export async function saveSecret(
  { db, vault }: Context,
  { name, value, usableBy }: z.output<typeof secretFields>,
): Promise<void> {
  if (value !== undefined) {
    await requireIdle(db, name);
    await db.run`
      insert into secrets (name, secret, fits, principal_ids) values (${name}, ${vault.seal({ value })}, ${fitOf(value)}, '{}')
      on conflict (name) do update set secret = excluded.secret, fits = excluded.fits, updated_at = now()`;
    await publish(db, CREDENTIALS_TOPIC);
  }
  const principalIds = usableBy && (await idsByName(db, 'user or group', usableBy, 'usableBy'));
  const found =
    await db.run`update secrets set principal_ids = coalesce(${principalIds}, principal_ids) where name = ${name}`;
  if (!found) throw new Refusal('invalid', 'value: A new secret needs one');
}

export async function deleteSecret(db: Db, name: string): Promise<void> {
  await requireIdle(db, name);
  requireFound(await db.first`delete from secrets where name = ${name} returning id`, `The secret ${name}`);
  await publish(db, CREDENTIALS_TOPIC);
}

/** A rollback must send the same value as the commands that it undoes. */
async function requireIdle(db: Db, name: string): Promise<void> {
  const [changeId] = await db.column<number>`
    select id from changes where state = 'running' and strpos(plan::text, ${referenceTo(name)}) > 0 limit 1`;
  if (changeId)
    throw new Refusal(
      'conflict',
      `Change ${changeId} is approved and uses ${name}. Wait for it to end, or cancel it.`,
    );
}
