import { createHash } from 'node:crypto';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { json, sql } from '../../core/store/sql';
import { getApprovalGroup } from '../../engine/gate/approval-views';
import { loadApproval } from '../../engine/gate/approvals';
import { mayApprove } from '../../engine/gate/decisions';
import { type Outcome, outcomesOfApprovals } from '../../engine/gate/outcomes';
import { incidentFilter, listIncidents } from '../incidents';
import { isNew } from './app';
import { type SlackContent, slackContentOf } from './blocks';
import { approvalCard } from './card';
import { linkOf, type SlackLink } from './links';
import { postDestination, queuePost } from './posts';

const OPEN_OUTCOMES: Outcome['state'][] = ['waiting', 'running', 'unverified', 'unknown'];

/** What a card shows that can change: the states, tickets and outcomes of its approvals. */
async function stageOf(db: Db, approvalId: number): Promise<string> {
  const group = await db.all<{ id: number; stage: string }>`
    select id, concat_ws(' ', state, first_approver_id, ticket) as stage from approvals
    where id = ${approvalId} or group_id = ${approvalId} order by state <> 'pending', id`;
  const outcomes = [
    ...(
      await outcomesOfApprovals(
        db,
        group.map(({ id }) => id),
      )
    ).values(),
  ];
  const mayChange = outcomes.some(({ state }) => OPEN_OUTCOMES.includes(state));
  const stages = group.map(({ stage }) => stage);
  return [...stages, ...outcomes.map(({ summary }) => summary).sort(), mayChange ? 'followed' : 'final'].join(
    ', ',
  );
}

/** For one approval this is its fingerprint. For a group it covers every call. */
export async function fingerprintOf(db: Db, approvalId: number): Promise<string> {
  const all = await db.column<string>`
    select fingerprint from approvals where id = ${approvalId} or group_id = ${approvalId} order by id`;
  return all.length > 1 ? createHash('sha256').update(all.join()).digest('hex') : all.join();
}

/** An inbox message that asks for an approval, the first time or as a reminder. */
export interface CardRequest {
  messageId: number;
  approvalId: number;
}

export function newRequests(db: Db): Promise<CardRequest[]> {
  return db.all<CardRequest>`
    select messages.id as message_id, coalesce(group_id, approvals.id) as approval_id from messages join approvals on approvals.id = approval_id
    where approvals.state = 'pending' and type = 'approval-request'
      and not exists (select from slack_handled where key = 'request ' || messages.id)
    order by messages.id`;
}

/** Sends a card to each linked user who could approve it and has none yet. */
export function sendApprovalCards(db: Db, { messageId, approvalId }: CardRequest): Promise<void> {
  return db.transaction(async (tx) => {
    const approval = await loadApproval(tx, approvalId);
    if (!approval || !(await isNew(tx, `request ${messageId}`))) return;
    const approvers = await tx.column<string>`
      select member from slack_links where exists (
        select from principals self where rights && '{approve,administer}' and (self.id = slack_links.user_id
          or self.id in (select group_id from memberships where user_id = slack_links.user_id)))`;
    for (const member of approvers) {
      const link = await linkOf(tx, member);
      if (link && (await mayApprove(tx, link.actor.id, approval))) await queueCard(tx, link, approvalId);
    }
  });
}

/**
 * Sends the card in the thread if there is one, otherwise as a direct message. A user gets one card for each approval.
 */
export async function queueCard(
  tx: Db,
  link: SlackLink,
  approvalId: number,
  threadId?: number,
): Promise<void> {
  if (await tx.first`select from slack_posts where approval_id = ${approvalId} and link_id = ${link.id}`)
    return;
  const stage = await stageOf(tx, approvalId);
  const content = await cardFor(tx, link, approvalId);
  if (!content) return;
  const post = sql`
    insert into slack_posts (team_id, member, link_id, thread_id, content, approval_id, stage)
    select team_id, ${link.member}, ${link.id}, ${threadId}, ${json(content)}, ${approvalId}, ${stage} from slack_app
    on conflict do nothing`;
  await queuePost(tx, post);
}

/** Updates the cards of approvals that have changed, in Slack or elsewhere. */
export async function refreshCards(db: Db): Promise<void> {
  const posts = await db.all<{ id: number; member: string; approvalId: number; stage: string }>`
    select id, member, approval_id, stage from slack_posts
    where approval_id is not null and stage is not null and (stage like 'pending%' or stage like '%followed')`;
  const stages = new Map<number, string>();
  for (const { id, member, approvalId, stage: shown } of posts) {
    const stage = stages.get(approvalId) ?? (await stageOf(db, approvalId));
    stages.set(approvalId, stage);
    if (stage === shown) continue;
    const link = await linkOf(db, member);
    const card = link && (await cardFor(db, link, approvalId));
    const content = json(card ?? slackContentOf([{ text: `You can no longer see approval ${approvalId}.` }]));
    await queuePost(
      db,
      sql`update slack_posts set content = ${content} where id = ${id} and content::text <> ${content}::text`,
    );
    await db.run`update slack_posts set stage = ${stage}, written_at = now() where id = ${id}`;
  }
}

export async function outdateCards(db: Db, approvalId: number): Promise<void> {
  await db.run`
    update slack_posts set stage = 'pending, outdated' where approval_id = ${approvalId} and stage like 'pending%'`;
}

/** The card shows what this user would see in the console. Returns undefined if they cannot see the approval. */
async function cardFor(db: Db, { actor }: SlackLink, approvalId: number): Promise<SlackContent | undefined> {
  try {
    const [first, ...rest] = await getApprovalGroup(db, actor, approvalId);
    const [incident] = (
      await listIncidents(db, actor, incidentFilter.parse({ approvalId, state: 'all', limit: 1 }))
    ).items;
    const place = await postDestination(db, `/approvals/${approvalId}`);
    return (
      first &&
      approvalCard(
        [first, ...rest],
        await fingerprintOf(db, approvalId),
        place,
        incident && `${incident.id}, ${incident.title}`,
      )
    );
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
