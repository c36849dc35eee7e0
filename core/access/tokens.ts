import { createHash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { id, timestamp } from '../common/schemas';
import { batched } from '../store/batched';
import { publish } from '../store/bus';
import type { Db } from '../store/db';
import { type Sql, sql } from '../store/sql';
import { type Actor, RIGHTS } from './actor';
import { loadActor } from './load-actor';

/** Published when somebody may have lost access, so that open streams check theirs again. */
export const ACCESS_TOPIC = 'access';

const USE_NOTED_EVERY_MS = 5 * 60_000;
const SESSION_END = sql`now() + interval '30 days'`;
const IS_LIVE = sql`(expires_at is null or expires_at > now())`;

export const tokenRow = z.object({
  id,
  kind: z.enum(['session', 'api']),
  name: z.string().nullable(),
  userId: id,
  username: z.string(),
  rights: z.array(z.enum(RIGHTS)).nullable().describe('Null for whatever rights the user has'),
  createdAt: timestamp,
  lastUsedAt: timestamp.nullable().describe('To within five minutes'),
  expiresAt: timestamp.nullable(),
  parentId: id
    .nullable()
    .describe('The API token that created this token. Revoking the parent revokes this token too'),
  parent: z.string().nullable().describe('The name of that token'),
  suspended: z
    .boolean()
    .describe('The token was restored from a backup, and is refused until an admin confirms it'),
});
export type Token = z.output<typeof tokenRow>;

export const TOKEN_COLUMNS = sql`id, kind, name, user_id, rights, created_at, last_used_at, expires_at,
  parent_id, suspended, (select name from tokens parent where parent.id = tokens.parent_id) as parent,
  (select name from principals where principals.id = user_id) as username`;

export const issuedToken = tokenRow.extend({
  token: z.string().describe('The secret. It is shown only once'),
});
export type IssuedToken = z.output<typeof issuedToken>;

/** An actor with the rights of the token that authenticated them. */
export interface Bearer extends Actor {
  token: Token;
}

export function isBearer(actor: Actor): actor is Bearer {
  return 'token' in actor;
}

export function isIntakeOnly({ token }: Bearer): boolean {
  return token.rights?.every((right) => right === 'send-alerts') ?? false;
}

/**
 * Undefined when the token is unknown, revoked, expired or suspended, or its user is disabled. Requests that arrive
 * together with one token, as in a storm of alerts, share one lookup. Nothing is cached.
 */
export const authenticateToken = batched((db, secrets: readonly string[]) => {
  const lookups = new Map([...new Set(secrets)].map((secret) => [secret, useToken(db, secret)]));
  return Promise.all(secrets.map((secret) => lookups.get(secret)));
});

async function useToken(db: Db, secret: string): Promise<Bearer | undefined> {
  const bearer = await selectBearer(db, sql`hash = ${hashOf(secret)}`);
  if (bearer && Date.now() - (bearer.token.lastUsedAt?.getTime() ?? 0) > USE_NOTED_EVERY_MS) {
    await db.run`
      update tokens set last_used_at = now(),
        expires_at = case when kind = 'session' and not fixed_end then ${SESSION_END} else expires_at end
      where id = ${bearer.token.id}`;
  }
  return bearer;
}

/** Why a token is refused. Only someone who has the real secret learns the specific reason. */
export async function whyRefused(db: Db, secret: string): Promise<string> {
  const token = await db.first<{ suspended: boolean; lapsed: boolean }>`
    select suspended, exists (select from identities where user_id = tokens.user_id and lapsed) as lapsed
    from tokens where hash = ${hashOf(secret)} and ${IS_LIVE}`;
  if (token?.suspended)
    return 'The token was restored from a backup, and is suspended until an admin confirms it';
  if (token?.lapsed) return 'The token is refused until its user logs in again through single sign-on';
  return 'The token is unknown, expired or revoked';
}

/** Loads a token by id, for work that continues with the rights of the token that started it. */
export function loadBearer(db: Db, tokenId: number): Promise<Bearer | undefined> {
  return selectBearer(db, sql`id = ${tokenId}`);
}

async function selectBearer(db: Db, condition: Sql): Promise<Bearer | undefined> {
  const token = await db.prepared
    .first<Token>`select ${TOKEN_COLUMNS} from tokens where ${condition} and ${IS_LIVE} and not suspended`;
  const actor = token && (await loadActor(db, token.userId, token.rights));
  return actor && { ...actor, token, tokenId: token.kind === 'api' ? token.id : null };
}

/** A session lasts until it has gone unused for 30 days, or until `endsAt` however much it is used. */
export async function startSession(db: Db, userId: number, endsAt?: Date): Promise<IssuedToken> {
  await db.run`delete from tokens where user_id = ${userId} and kind = 'session' and not ${IS_LIVE}`;
  return issue(
    db,
    sql`${userId}, 'session', null, null, ${endsAt ?? SESSION_END}, ${endsAt !== undefined}, null`,
  );
}

/** The prefix lets secret scanners recognise a token. */
export function newSecret(): string {
  return `noc_${randomBytes(32).toString('base64url')}`;
}

export async function issue(db: Db, values: Sql): Promise<IssuedToken> {
  const secret = newSecret();
  const token = await db.one<Token>`
    insert into tokens (user_id, kind, name, rights, expires_at, fixed_end, parent_id, hash)
    values (${values}, ${hashOf(secret)})
    returning ${TOKEN_COLUMNS}`;
  return { ...token, token: secret };
}

/** How a random secret is stored. */
export function hashOf(secret: string): Buffer {
  return createHash('sha256').update(secret).digest();
}

/** The ids of the tokens that match, and of all that were made with them. */
export function withDescendants(condition: Sql): Sql {
  return sql`
    with recursive family as (
      select id from tokens where ${condition} union select tokens.id from tokens join family on parent_id = family.id)
    select id from family`;
}

/** Locks the tokens and their descendants, so that no new token, work or approval can refer to them. */
export async function lockWithDescendants(tx: Db, condition: Sql): Promise<Token[]> {
  // Repeat until stable: a token that is created while we wait for the lock appears only in the next query.
  for (let known = 0; ; ) {
    const tokens = await tx.all<Token>`
      select ${TOKEN_COLUMNS} from tokens where id in (${withDescendants(condition)}) order by id for update`;
    if (tokens.length === known) return tokens;
    known = tokens.length;
  }
}

/** This only deletes. An API token is revoked with `revokeTokens`, which also holds its work. */
export async function deleteTokens(db: Db, tokenIds: number[]): Promise<void> {
  await db.run`delete from tokens where id = any(${tokenIds})`;
  await publish(db, ACCESS_TOPIC);
}

export async function endSessions(db: Db, userId: number, keptTokenId?: number): Promise<void> {
  await db.run`
    delete from tokens where user_id = ${userId} and kind = 'session' and id is distinct from ${keptTokenId}`;
  await publish(db, ACCESS_TOPIC);
}
