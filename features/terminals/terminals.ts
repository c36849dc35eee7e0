import { z } from 'zod';
import { type Actor, hasRight } from '../../core/access/actor';
import { objectAllows } from '../../core/access/visibility';
import { Refusal, requireFound } from '../../core/common/errors';
import { describeEndpoints } from '../../core/devices';
import type { EstateNode } from '../../core/estate/objects';
import type { Platform } from '../../core/platforms';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import { type Sql, sql } from '../../core/store/sql';
import { recordAudit } from '../../engine/gate/audit';
import type { TypingState } from './position';
import { topicOf } from './requests';

export const idleTimeout = defineSetting({
  name: 'Terminal.IdleTimeout',
  description: 'Seconds without a key from its user after which a terminal closes',
  schema: z.int().min(1).max(86_400),
  default: 1800,
});

const retention = defineSetting({
  name: 'Terminal.Retention',
  description: 'Days that the record of a terminal is kept after it has closed',
  schema: z.int().min(1).max(36_500),
  default: 90,
});

const MAX_PER_USER = 10;
const MAX_IN_ALL = 200;
const PRUNE_BATCH = 200;

const IS_HELD = sql`seen_at > now() - interval '1 minute'`;
const IS_OPEN = sql`closed_at is null and ${IS_HELD}`;

export interface OpenTerminal {
  id: number;
  nodeId: number;
  nodeName: string;
  platform: Platform | null;
  endpoint: string;
  standing: TypingState;
}

/** Runs before the login, so that there is no session without an audit row. */
export function registerTerminal(db: Db, actor: Actor, node: EstateNode, address?: string): Promise<number> {
  return db.transaction(async (tx) => {
    await tx.serialize('terminals');
    const { own, total } = await tx.one<{ own: number; total: number }>`
      select count(*) filter (where user_id = ${actor.id}) as own, count(*) as total from terminals where ${IS_OPEN}`;
    if (own >= MAX_PER_USER)
      throw new Refusal('conflict', `You have ${own} terminals open. Close one first.`);
    if (total >= MAX_IN_ALL)
      throw new Refusal('unavailable', `${total} terminals are open, which is the limit`);

    const endpoint = (await describeEndpoints(tx, [node.id])).get(node.id);
    const { id } = await tx.one<{ id: number }>`
      insert into terminals (user_id, user_name, node_id, node_name, platform, endpoint)
      values (${actor.id}, ${actor.name}, ${node.id}, ${node.name}, ${node.platform}, ${endpoint}) returning id`;
    const targets = [{ id: node.id, name: node.name }];
    const entry = { userId: actor.id, targets, details: { terminal: id, address } };
    await recordAudit(tx, { ...entry, operation: 'open-terminal', result: 'done' });
    return id;
  });
}

export function recordClose(db: Db, id: number, reason: string, at = sql`now()`): Promise<void> {
  return db.transaction(async (tx) => {
    const closed = await tx.first<{ userId: number | null; nodeId: number | null; nodeName: string }>`
      update terminals set closed_at = ${at}, close_reason = ${reason} where id = ${id} and closed_at is null
      returning user_id, node_id, node_name`;
    await publish(tx, topicOf(id));
    if (!closed?.userId) return;
    const targets = closed.nodeId ? [{ id: closed.nodeId, name: closed.nodeName }] : [];
    const entry = { userId: closed.userId, targets, details: { terminal: id, reason } };
    await recordAudit(tx, { ...entry, operation: 'terminal-closed', result: 'done' });
  });
}

/** Asks the process that holds the terminal to close it. */
export async function requestClose(db: Db, actor: Actor, id: number): Promise<void> {
  const asked = await db.first`
    update terminals set close_reason = ${`Closed by ${actor.name}`}
    where id = ${id} and closed_at is null and (user_id = ${actor.id} or ${hasRight(actor, 'administer')}) returning id`;
  requireFound(asked, `An open terminal with id ${id}`);
  await publish(db, topicOf(id));
}

/** The actor's own terminals, the focused one first. Not even an admin's assistant sees another user's terminals. */
export function ownTerminals(db: Db, actor: Actor, condition: Sql = sql`true`): Promise<OpenTerminal[]> {
  return db.all<OpenTerminal>`
    select id, node_id, node_name, platform, endpoint, standing from terminals
    where user_id = ${actor.id} and ${IS_OPEN} and node_id is not null and ${condition}
      and ${objectAllows(actor, sql`node_id`, 'control')}
    order by focused_at desc`;
}

export async function findOwnTerminal(db: Db, actor: Actor, id: number): Promise<OpenTerminal> {
  const [terminal] = await ownTerminals(db, actor, sql`id = ${id}`);
  return requireFound(terminal, `An open terminal of yours with id ${id}`);
}

export async function recordFocus(db: Db, id: number): Promise<void> {
  await db.run`update terminals set focused_at = now() where id = ${id}`;
}

/** Closes terminals whose process has died, and deletes old records. */
export async function pruneTerminals(db: Db): Promise<void> {
  for (const id of await db.column<number>`select id from terminals where closed_at is null and not ${IS_HELD}`) {
    await recordClose(db, id, 'The process that held it stopped', sql`seen_at`);
  }
  await db.run`delete from terminal_requests where created_at < now() - interval '1 hour'`;
  await db.run`
    delete from terminals where id in (
      select id from terminals where closed_at < now() - make_interval(days => ${await readSetting(db, retention)})
      limit ${PRUNE_BATCH})`;
}
