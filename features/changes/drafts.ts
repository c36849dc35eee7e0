import { type Actor, hasRight } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { containsPlaceholder } from '../../core/redact';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { json, sql } from '../../core/store/sql';
import { requireControl } from '../../engine/gate/checks';
import type { Context } from '../../engine/gate/operation';
import { requireNoSecret } from '../scripts';
import type { ChangeDraft, ChangePlan } from './plan';
import { type Change, isApprovalOf, lockChange, SUBMITTED, updateChange } from './records';
import { resolveFleet, validatePlan } from './validate-plan';

export async function createChange(context: Context, given: ChangeDraft): Promise<number> {
  const { plan, nodeIds } = await acceptDraft(context, given);
  const { id } = await context.db.one<{ id: number }>`
    insert into changes (author_id, plan, node_ids) values (${context.actor.id}, ${json(plan)}, ${nodeIds}) returning id`;
  return id;
}

export async function replaceDraft(context: Context, changeId: number, given: ChangeDraft): Promise<void> {
  const { db, actor } = context;
  const change = await lockChange(db, actor, changeId);
  requireAuthor(actor, change);
  await requireOpenDraft(db, change);
  const { plan, nodeIds } = await acceptDraft(context, given);
  await db.run`update changes set plan = ${json(plan)}, node_ids = ${nodeIds}, updated_at = now() where id = ${changeId}`;
}

export async function deleteDraft(tx: Db, actor: Actor, changeId: number): Promise<void> {
  const change = await lockChange(tx, actor, changeId);
  requireAuthor(actor, change);
  await requireOpenDraft(tx, change);
  await tx.run`delete from changes where id = ${changeId}`;
}

/** No further node is begun, and those that are not yet confirmed are rolled back. */
export async function cancelChange(tx: Db, actor: Actor, changeId: number): Promise<void> {
  const change = await lockChange(tx, actor, changeId);
  if (change.endedAt) throw new Refusal('conflict', `Change ${changeId} has already ended`);
  if (change.authorId !== actor.id) {
    const targets = await tx.all<{
      id: number;
      name: string;
    }>`select id, name from objects where id = any(${change.nodeIds})`;
    await requireControl(tx, actor, targets);
  }
  const stopReason = change.stopReason ?? `Cancelled by ${actor.name}.`;
  if (change.state === 'running') {
    await updateChange(tx, changeId, { cancelled: true, stopReason });
    return wake(tx, 'change', changeId);
  }
  await updateChange(tx, changeId, { state: 'cancelled', cancelled: true, stopReason, endedAt: new Date() });
  // The gate evaluates the calls of these runs again and refuses them, which withdraws their approvals.
  const runIds = await tx.column<number>`
    select run_id from approvals where ${isApprovalOf(sql`${changeId}`)} and state = 'pending'`;
  await wake(tx, 'run', ...runIds);
}

export async function requireOpenDraft(db: Db, { id, state }: Change): Promise<void> {
  if (state !== 'draft') throw new Refusal('conflict', `Change ${id} is no longer a draft. Draft a new one.`);
  if (await db.first`select from changes where id = ${id} and ${SUBMITTED}`)
    throw new Refusal(
      'conflict',
      `Change ${id} is waiting for approval. Reject the approval to make it a draft again.`,
    );
}

function requireAuthor(actor: Actor, { id, authorId }: Change): void {
  if (authorId !== actor.id && !hasRight(actor, 'administer'))
    throw new Refusal('forbidden', `Only its author or an admin may alter change ${id}`);
}

/** Checks a plan that a person or a model wrote, and returns it as it is stored. */
export async function acceptDraft(
  context: Context,
  { nodes, ...given }: ChangeDraft,
): Promise<{ plan: ChangePlan; nodeIds: number[] }> {
  const { db, actor, redact } = context;
  const { platform, targets } = await resolveFleet(db, actor, nodes);
  const checks = (field: 'preChecks' | 'postChecks'): string[] =>
    given[field].flatMap(({ command, value = '', extract = '' }) => [command, String(value), extract]);
  const exact = {
    commands: given.commands,
    rollback: given.rollback,
    preChecks: checks('preChecks'),
    postChecks: checks('postChecks'),
  };
  for (const [field, lines] of Object.entries(exact)) {
    const text = lines.join('\n');
    await requireNoSecret({ redact: (whole) => redact(whole, platform) }, field, text);
    if (containsPlaceholder(text))
      throw new Refusal('invalid', `${field}: A placeholder for a secret cannot be part of a plan`);
  }
  await validatePlan(db, platform, given);
  const plan = { ...given, title: await redact(given.title), description: await redact(given.description) };
  return { plan, nodeIds: targets.map(({ id }) => id) };
}
