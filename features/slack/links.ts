import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { type Actor, hasRight } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { hashOf } from '../../core/access/tokens';
import { Refusal, requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { oldestFirst, type Page, type PageRequest, toPage } from '../../core/store/page';
import { sql } from '../../core/store/sql';
import { recordAudit } from '../../engine/gate/audit';

/** A code has 80 bits, so guesses need no rate limit. */
const CODE_BYTES = 10;
const CODE = /\bnoc-link-[0-9a-f]{20}\b/i;

export const NOT_LINKED =
  'I do not know who you are in Nocturne. Log in there, open Account, choose Link Slack, and send me the code in a direct message.';

/** A Slack member, and the user that they act as. */
export interface SlackLink {
  id: number;
  member: string;
  actor: Actor;
}

export const linkView = z.object({
  id,
  member: z.string().describe("Slack's member ID"),
  username: z.string(),
  createdAt: timestamp,
});
type LinkView = z.output<typeof linkView>;

export const ownLinkView = z.object({
  team: z.string().nullable().describe('Null when Slack is not set up'),
  link: linkView.nullable(),
});

export const linkCode = z.object({ code: z.string(), expiresAt: timestamp });

const LINKS = sql`
  select slack_links.id, member, name as username, slack_links.created_at
  from slack_links join principals on principals.id = user_id`;

export async function listLinks(db: Db, page: PageRequest): Promise<Page<LinkView>> {
  return toPage(await db.all<LinkView>`${LINKS} where true ${oldestFirst(sql`slack_links.id`, page)}`, page);
}

export async function describeOwnLink(db: Db, actor: Actor): Promise<z.output<typeof ownLinkView>> {
  const [team = null] = await db.column<string>`select team from slack_app`;
  return { team, link: (await db.first<LinkView>`${LINKS} where user_id = ${actor.id}`) ?? null };
}

export async function unlink(db: Db, actor: Actor, linkId: number): Promise<void> {
  const removed = await db.first`
    delete from slack_links where id = ${linkId} and (user_id = ${actor.id} or ${hasRight(actor, 'administer')})
    returning id`;
  requireFound(removed, `Link ${linkId}`);
}

/** Undefined when the member is not linked, or their user is disabled. */
export async function linkOf(db: Db, member: string): Promise<SlackLink | undefined> {
  const row = await db.first<{ id: number; userId: number }>`
    select id, user_id from slack_links where member = ${member}`;
  const actor = row && (await loadActor(db, row.userId));
  return actor && { id: row.id, member, actor };
}

/** Replaces the user's earlier code. */
export async function issueCode(db: Db, userId: number): Promise<z.output<typeof linkCode>> {
  if (!(await db.first`select from slack_app`)) throw new Refusal('conflict', 'Slack is not set up');
  const code = `noc-link-${randomBytes(CODE_BYTES).toString('hex')}`;
  const { expiresAt } = await db.one<{ expiresAt: Date }>`
    insert into slack_codes (user_id, hash, expires_at) values (${userId}, ${hashOf(code)}, now() + interval '10 minutes')
    on conflict (user_id) do update set hash = excluded.hash, expires_at = excluded.expires_at
    returning expires_at`;
  return { code, expiresAt };
}

export function codeIn(text: string): string | undefined {
  return CODE.exec(text)?.[0].toLowerCase();
}

/** Consumes a code, and returns the user that it was issued to. */
export async function spendCode(tx: Db, code: string): Promise<Actor | undefined> {
  const spent = await tx.first<{ userId: number; live: boolean }>`
    delete from slack_codes where hash = ${hashOf(code)} returning user_id, expires_at > now() as live`;
  return spent?.live ? loadActor(tx, spent.userId) : undefined;
}

/** Replaces any earlier link of the Slack member or of the user. */
export async function link(tx: Db, member: string, userId: number): Promise<void> {
  await tx.run`delete from slack_links where member = ${member} or user_id = ${userId}`;
  await tx.run`insert into slack_links (team_id, member, user_id) select team_id, ${member}, ${userId} from slack_app`;
  await recordAudit(tx, { userId, operation: 'link-slack', result: 'done', details: { member } });
}
