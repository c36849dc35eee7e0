import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { type Sql, sql } from '../../core/store/sql';
import { voidApprovals } from './approvals';
import { HOLDS, type Hold } from './holds';

const LISTED_IN_A_MESSAGE = 20;

export type HeldWork = Pick<Hold, 'id' | 'description' | 'owner'>;

/**
 * Puts all work that the tokens started on hold. Operators, agents and server actions are disabled until they
 * are released.
 */
export async function holdWorkOfTokens(tx: Db, tokenIds: number[], reason: string): Promise<HeldWork[]> {
  const started = sql`token_id = any(${tokenIds})`;
  const disable = (table: Sql): Promise<number[]> =>
    tx.column<number>`update ${table} set enabled = false where enabled and ${started} returning id`;
  const operatorIds = await disable(sql`operators`);
  await wake(tx, 'operator', ...operatorIds);
  return announce(tx, reason, [
    ...(await holdRuns(tx, started, reason)),
    ...(await holdTasks(tx, started, reason)),
    ...(await addHolds(tx, sql`operator_id`, operatorIds, reason)),
    ...(await addHolds(tx, sql`agent_id`, await disable(sql`agents`), reason)),
    ...(await addHolds(tx, sql`action_id`, await disable(sql`server_actions`), reason)),
  ]);
}

/** Holds the runs and tasks that act with a user's rights. */
export async function holdWorkOfUser(tx: Db, userId: number, reason: string): Promise<HeldWork[]> {
  return announce(tx, reason, [
    ...(await holdRuns(tx, sql`user_id = ${userId}`, reason)),
    ...(await holdTasks(tx, sql`owner_id = ${userId}`, reason)),
  ]);
}

/** A call in progress finishes. An MCP call needs no hold, because the gate refuses it without its token. */
async function holdRuns(tx: Db, condition: Sql, reason: string): Promise<number[]> {
  const runs = await tx.all<{ id: number; rootId: number }>`
    update runs set permission = case permission when 'go-nuts' then 'auto' else permission end
    where ${condition} and ended_at is null and kind <> 'mcp' returning id, root_id`;
  const runIds = runs.map(({ id }) => id);
  await voidApprovals(tx, sql`run_id = any(${runIds})`, reason);
  await wake(tx, 'run', ...runIds);
  return addHolds(tx, sql`run_id`, [...new Set(runs.map(({ rootId }) => rootId))], reason);
}

async function holdTasks(tx: Db, condition: Sql, reason: string): Promise<number[]> {
  const taskIds = await tx.column<number>`
    select id from tasks where ${condition} and (outcome is null or run_requested) order by id`;
  return addHolds(tx, sql`task_id`, taskIds, reason);
}

function addHolds(tx: Db, column: Sql, ids: number[], reason: string): Promise<number[]> {
  return tx.column<number>`
    insert into holds (${column}, reason, restored) select unnest(${ids}::integer[]), ${reason}, false
    on conflict (${column}) do update set released = false, reason = excluded.reason returning id`;
}

/** Admins are notified too, because the held work may be monitoring the estate. */
async function announce(tx: Db, reason: string, holdIds: number[]): Promise<HeldWork[]> {
  const rows = await tx.all<HeldWork & { ownerId: number }>`
    select holds.id, description, owner_id, name as owner
    from (${HOLDS}) holds join principals on principals.id = owner_id
    where holds.id = any(${holdIds}) order by holds.id`;
  if (rows.length === 0) return [];
  const owners = [...new Set(rows.map(({ owner }) => owner))].slice(0, LISTED_IN_A_MESSAGE);
  await postMessage(tx, {
    type: 'alert',
    title: 'Work is held until a person releases it',
    body: `${reason} Work of ${owners.join(', ')} has stopped. Look at it, then release or cancel it.`,
    to: { principalIds: [...new Set(rows.map(({ ownerId }) => ownerId))], right: 'administer' },
    link: '/holds',
  });
  return rows.map(({ id, description, owner }) => ({ id, description, owner }));
}
