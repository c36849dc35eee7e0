import { z } from 'zod';
import { Refusal, requireFound } from '../common/errors';
import { id, timestamp } from '../common/schemas';
import { publish } from '../store/bus';
import type { Db } from '../store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../store/page';
import { allOf, type Sql, sql } from '../store/sql';
import { hasRight, RIGHTS, requireRight } from './actor';
import { loadActor, OPERATOR_ACCOUNTS } from './load-actor';
import {
  ACCESS_TOPIC,
  type Bearer,
  hashOf,
  type IssuedToken,
  issue,
  newSecret,
  TOKEN_COLUMNS,
  type Token,
  tokenRow,
  withDescendants,
} from './tokens';

export const tokenRequest = z.object({
  name: z.string().trim().min(1).max(100).describe('What it is for'),
  rights: z.array(z.enum(RIGHTS)).min(1).optional().describe("Narrows it to these of the user's rights"),
  expiresAt: timestamp.optional(),
  userId: id.optional().describe('Admins may make a token for another user'),
});

export async function createApiToken(
  db: Db,
  bearer: Bearer,
  request: z.output<typeof tokenRequest>,
): Promise<IssuedToken> {
  const { name, userId = bearer.id } = request;
  if (userId !== bearer.id) requireRight(bearer, 'administer');
  if (await db.first`select where ${userId}::integer in ${OPERATOR_ACCOUNTS}`)
    throw new Refusal('invalid', 'userId: ai-operator cannot have tokens');
  const owner = requireFound(await loadActor(db, userId), `An enabled user with id ${userId}`);

  const rights = request.rights ?? bearer.token.rights;
  const lacking = rights?.find((right) => !hasRight(bearer, right) || !hasRight(owner, right));
  if (lacking) throw new Refusal('forbidden', `rights: a token cannot gain the right "${lacking}"`);
  const expiresAt = expiryWithin(bearer.token, request.expiresAt);

  await db.serialize(`tokens of ${userId}`);
  if (await db.first`select from tokens where user_id = ${userId} and lower(name) = lower(${name})`) {
    throw new Refusal('conflict', `name: ${owner.name} already has a token named "${name}"`);
  }
  return issue(db, sql`${userId}, 'api', ${name}, ${rights}, ${expiresAt}, false, ${bearer.tokenId}`);
}

/** A token that is created with an API token cannot expire later than that token. */
function expiryWithin(maker: Token, wanted: Date | undefined): Date | null {
  const latest = maker.kind === 'api' ? maker.expiresAt : null;
  if (!wanted) return latest;
  if (wanted <= new Date()) throw new Refusal('invalid', 'expiresAt: must be in the future');
  if (latest && wanted > latest) {
    throw new Refusal('forbidden', `expiresAt: the token in use ends at ${latest.toISOString()}`);
  }
  return wanted;
}

export const tokenFilter = pageRequest.extend({
  kind: tokenRow.shape.kind.default('api'),
  userId: id.optional(),
  suspended: z.boolean().optional(),
});

function madeBy({ token }: Bearer): Sql {
  return sql`id in (${withDescendants(sql`id = ${token.id}`)})`;
}

/** Admins manage every token and users their own. A narrowed token manages only itself and what it made. */
export function managedBy(bearer: Bearer): Sql {
  if (hasRight(bearer, 'administer')) return sql`true`;
  return bearer.token.rights ? madeBy(bearer) : sql`user_id = ${bearer.id}`;
}

export async function listTokens(
  db: Db,
  bearer: Bearer,
  filter: z.output<typeof tokenFilter>,
): Promise<Page<Token>> {
  const rows = await db.all<Token>`
    select ${TOKEN_COLUMNS} from tokens
    where ${allOf(managedBy(bearer), sql`kind = ${filter.kind}`, filter.userId && sql`user_id = ${filter.userId}`, filter.suspended !== undefined && sql`suspended = ${filter.suspended}`)}
    ${newestFirst(sql`id`, filter)}`;
  return toPage(rows, filter);
}

/** Gives a token a new secret. It keeps its id, and so the tokens and the work that it made. */
export async function rotateToken(db: Db, bearer: Bearer, tokenId: number): Promise<IssuedToken> {
  const token = requireFound(
    await db.first<Token>`select ${TOKEN_COLUMNS} from tokens where id = ${tokenId} and kind = 'api' and ${managedBy(bearer)} for no key update`,
    `API token ${tokenId}`,
  );
  // Otherwise the caller could get the secret of a token that outlives its own expiry or revocation.
  if (bearer.tokenId && !(await db.first`select from tokens where id = ${tokenId} and ${madeBy(bearer)}`)) {
    throw new Refusal('forbidden', 'An API token can rotate only itself and the tokens that it made');
  }
  const secret = newSecret();
  await db.run`update tokens set hash = ${hashOf(secret)}, rotated_at = now() where id = ${tokenId}`;
  await publish(db, ACCESS_TOPIC);
  return { ...token, token: secret };
}

/**
 * Lifts the suspension of tokens restored from a backup. The admin confirms that they were not revoked after
 * it.
 */
export async function confirmTokens(db: Db, tokenIds: number[]): Promise<void> {
  const confirmed =
    await db.column<number>`update tokens set suspended = false where id = any(${tokenIds}) returning id`;
  const missing = tokenIds.find((tokenId) => !confirmed.includes(tokenId));
  if (missing) throw new Refusal('not-found', `There is no token ${missing}`);
}
