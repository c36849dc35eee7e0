import { z } from 'zod';
import { idsByName } from '../../core/access/principals';
import { ACCESS_TOPIC } from '../../core/access/tokens';
import type { Vault } from '../../core/access/vault';
import { Refusal } from '../../core/common/errors';
import { timestamp } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import { secureUrl } from '../../core/messages/destinations';
import { publicUrlOf } from '../../core/messages/notice';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';

export const LOGIN_PATH = '/v1/sso/login';
export const CALLBACK_PATH = '/v1/sso/callback';

/** A mapping with this claim applies to everyone whom the provider authenticates. */
export const EVERYONE = '*';

const line = (max: number): z.ZodString => z.string().trim().min(1).max(max);

const mapping = z.strictObject({
  claim: line(1000).describe(`A value of the groups claim, exactly; ${EVERYONE} for everyone`),
  group: line(100).describe("The name of one of Nocturne's groups"),
});

const offlineAccess = z
  .enum(['consent', 'preapproved', 'off'])
  .describe('How Nocturne asks for the refresh token with which it checks that a person is still there');

export const signOnInput = z.strictObject({
  label: line(40).default('single sign-on').describe('The text after "Log in with" on the button'),
  issuer: secureUrl.refine((url) => !url.includes('/.well-known/'), 'give it without /.well-known/…'),
  clientId: line(1000),
  clientSecret: line(1000)
    .nullable()
    .optional()
    .describe('Null for a public client. Left out, the stored one is kept'),
  scopes: line(1000)
    .refine(
      (scopes) => scopes.split(' ').includes('openid'),
      'must include openid, and be separated by spaces',
    )
    .default('openid profile email'),
  groupsClaim: line(200).default('groups').describe('Its name, or a path such as realm_access.roles'),
  sessionHours: z.int().min(1).max(720).default(12),
  confirmHours: z
    .int()
    .min(1)
    .max(720)
    .default(72)
    .describe("How long a person's tokens and work go on after the provider last confirmed them"),
  offlineAccess: offlineAccess.default('consent'),
  mappings: z.array(mapping).max(1000),
});
type SignOnInput = z.output<typeof signOnInput>;

/** The client secret is not encrypted here. */
export type SignOnProvider = Omit<SignOnInput, 'mappings' | 'clientSecret'> & { clientSecret: string | null };

const providerView = z.object({
  label: z.string(),
  issuer: z.string(),
  clientId: z.string(),
  hasSecret: z.boolean(),
  scopes: z.string(),
  groupsClaim: z.string(),
  sessionHours: z.int(),
  confirmHours: z.int(),
  offlineAccess,
  mappings: z.array(z.object({ claim: z.string(), group: z.string() })),
  lastFailure: z.string().nullable(),
  lastFailureAt: timestamp.nullable(),
});

export const signOnView = z.object({
  redirectUri: z
    .string()
    .nullable()
    .describe('To register with the provider. Null until Server.PublicUrl is set'),
  provider: providerView.nullable(),
});

export async function describeSignOn(db: Db): Promise<z.output<typeof signOnView>> {
  const provider = await db.first<z.output<typeof providerView>>`
    select label, issuer, client_id, client_secret is not null as has_secret, scopes, groups_claim, session_hours,
      confirm_hours, offline_access, last_failure, last_failure_at, array(
        select json_build_object('claim', claim, 'group', name)
        from sign_on_mappings join principals on id = group_id order by claim, name) as mappings
    from sign_on_provider`;
  return { redirectUri: await publicUrlOf(db, CALLBACK_PATH), provider: provider ?? null };
}

export async function loadProvider(db: Db, vault: Vault): Promise<SignOnProvider | undefined> {
  const row = await db.first<Omit<SignOnProvider, 'clientSecret'> & { clientSecret: Buffer | null }>`
    select label, issuer, client_id, client_secret, scopes, groups_claim, session_hours, confirm_hours, offline_access
    from sign_on_provider`;
  return row && { ...row, clientSecret: row.clientSecret && vault.open<string>(row.clientSecret) };
}

/** A stored secret is only ever sent to the issuer that it was entered for. */
export async function withSecret(db: Db, vault: Vault, input: SignOnInput): Promise<SignOnProvider> {
  if (input.clientSecret !== undefined) return { ...input, clientSecret: input.clientSecret };
  const stored = await loadProvider(db, vault);
  if (stored?.clientSecret && stored.issuer !== input.issuer) {
    throw new Refusal('invalid', 'clientSecret: give it again, since the issuer has changed');
  }
  return { ...input, clientSecret: stored?.clientSecret ?? null };
}

export function saveProvider(
  db: Db,
  vault: Vault,
  provider: SignOnProvider,
  mappings: SignOnInput['mappings'],
): Promise<void> {
  const { label, issuer, clientId, clientSecret, scopes, groupsClaim, sessionHours } = provider;
  const groups = mappings.map(({ group }) => group);
  return db.transaction(async (tx) => {
    await tx.serialize('sign-on');
    await idsByName(tx, 'group', groups, 'mappings');
    if (await tx.first`select from sign_on_provider where issuer <> ${issuer}`) await endSignOnSessions(tx);
    const isSameClient =
      await tx.first`select from sign_on_provider where (issuer, client_id) = (${issuer}, ${clientId})`;
    if (!isSameClient || provider.offlineAccess === 'off') await forgetRefreshTokens(tx);
    await forgetProvider(tx);
    await tx.run`
      insert into sign_on_provider (label, issuer, client_id, client_secret, scopes, groups_claim, session_hours,
        confirm_hours, offline_access)
      values (${label}, ${issuer}, ${clientId}, ${clientSecret && vault.seal(clientSecret)}, ${scopes},
        ${groupsClaim}, ${sessionHours}, ${provider.confirmHours}, ${provider.offlineAccess})`;
    // A shorter limit applies at once.
    await tx.run`update identities set valid_until = least(valid_until, ${confirmedUntil(provider)})`;
    await tx.run`
      insert into sign_on_mappings (claim, group_id)
      select distinct claim, id
      from unnest(${mappings.map(({ claim }) => claim)}::text[], ${groups}::text[]) as given(claim, wanted)
      join principals on lower(name) = lower(wanted)`;
  });
}

/** The provider's users are kept, so that they are the same users if it is set up again. */
export async function removeProvider(tx: Db): Promise<void> {
  await tx.serialize('sign-on');
  await forgetProvider(tx);
  await forgetRefreshTokens(tx);
  await endSignOnSessions(tx);
}

export async function noteFailure(db: Db, reason: string): Promise<void> {
  await db.run`update sign_on_provider set last_failure = ${shorten(reason, 2000)}, last_failure_at = now()`;
}

/** The time until which a person who is confirmed now may act. It is never earlier than the end of their session. */
export function confirmedUntil({ confirmHours, sessionHours }: SignOnProvider): Sql {
  return sql`now() + make_interval(hours => ${Math.max(confirmHours, sessionHours)})`;
}

/** A refresh token only ever goes to the issuer and client that it came from. */
async function forgetRefreshTokens(tx: Db): Promise<void> {
  await tx.run`update identities set refresh_token = null`;
}

async function forgetProvider(tx: Db): Promise<void> {
  await tx.run`delete from sign_on_mappings`;
  await tx.run`delete from sign_on_provider`;
}

async function endSignOnSessions(tx: Db): Promise<void> {
  await tx.run`delete from tokens where kind = 'session' and user_id in (select user_id from identities)`;
  await publish(tx, ACCESS_TOPIC);
}
