import { z } from 'zod';
import { type Actor, hasRight, requireRight } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { allObjectsAllow } from '../../core/access/visibility';
import { Refusal, requireFound } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { type Approval, closeApproval, lockGroup, selectApproval, withdrawApprovals } from './approvals';
import { type Restrictions, restrictionsOn } from './change-policy';
import { idsOf, requireControl } from './checks';

export const requireOtherApprover = defineSetting({
  name: 'AI.RequireOtherApprover',
  description: 'Whether a change must be approved by someone other than the user whose run asked for it',
  schema: z.boolean(),
  default: false,
});

export interface Decision {
  state: 'approved' | 'rejected';
  reason?: string;
  ticket?: string;
}

/** A condition on `approvals`: the actor asked for it or holds the right to approve, and sees all its targets. */
export function approvalVisibleTo(actor: Actor): Sql {
  return allOf(
    allObjectsAllow(actor, sql`object_ids`),
    !hasRight(actor, 'approve') && sql`requester_id = ${actor.id}`,
  );
}

/** The row is locked, so of two concurrent decisions the second is refused as a conflict. */
export async function decide(tx: Db, actor: Actor, approvalId: number, decision: Decision): Promise<void> {
  const group = await lockGroup(tx, approvalId);
  const visible = await selectApproval(tx, sql`approvals.id = ${approvalId} and ${approvalVisibleTo(actor)}`);
  if (!visible) requireRight(actor, 'approve');
  const approval = requireFound(visible, `Approval ${approvalId}`);

  await requireMayDecide(tx, actor, approval, decision.state);
  if (approval.state !== 'pending' || approval.overdue) {
    const state = approval.state === 'pending' ? 'expired' : approval.state;
    throw new Refusal(
      'conflict',
      `Approval ${approvalId} is already ${state}${approval.decider ? ` by ${approval.decider}` : ''}`,
    );
  }
  if (decision.state === 'approved' && group.length > 1) await requireControlOfGroup(tx, actor, group);
  if (decision.state === 'approved' && !(await meetPolicy(tx, actor, approval, decision.ticket))) return;
  await closeApproval(tx, sql`id = ${approvalId}`, decision, actor.id);
  if (decision.state === 'approved') return;
  const restOfReply = sql`run_id = ${approval.runId} and not proposal and call_id > ${approval.callId}`;
  await withdrawApprovals(tx, restOfReply, 'An earlier call in the same reply was rejected');
}

/** One task makes all the calls of a group, in the name of one approver. */
async function requireControlOfGroup(db: Db, actor: Actor, group: Approval[]): Promise<void> {
  const nodeIds = sql`${group.flatMap(({ targets }) => idsOf(targets))}::integer[]`;
  if (!(await db.first`select where ${allObjectsAllow(actor, nodeIds, 'control')}`))
    throw new Refusal(
      'forbidden',
      'These proposals are decided together, which needs "control" of all their nodes',
    );
}

/** Returns false when this is the first of the two approvals that are needed. */
async function meetPolicy(tx: Db, actor: Actor, approval: Approval, givenTicket?: string): Promise<boolean> {
  const { barred, needsTicket, needsSecondApprover } = await restrictionsFor(tx, approval);
  const ticket = givenTicket ?? approval.ticket;
  if (barred) throw new Refusal('conflict', barred);
  if (needsTicket && !ticket)
    throw new Refusal('invalid', 'ticket: the change policy requires a ticket number');
  if (needsSecondApprover && approval.firstApproverId === actor.id) {
    throw new Refusal(
      'conflict',
      'You have approved this already. The change policy requires a second person',
    );
  }
  const isFirst = needsSecondApprover && approval.firstApproverId === null;
  await tx.run`
    update approvals set ticket = ${ticket}, first_approver_id = ${isFirst ? actor.id : approval.firstApproverId},
      decider_narrowed_to = ${actor.narrowedTo}, ${isFirst ? sql`first_approver_token_id` : sql`decider_token_id`} = ${actor.tokenId}
    where id = ${approval.id}`;
  return !isFirst;
}

function restrictionsFor(db: Db, { effect, targets, notBefore }: Approval): Promise<Restrictions> {
  return restrictionsOn(db, effect === 'write' ? targets : [], notBefore);
}

/** Why the actor's rights do not allow this decision, or null if they do. */
export async function refusalOf(
  db: Db,
  actor: Actor,
  approval: Approval,
  state: Decision['state'],
): Promise<string | null> {
  try {
    await requireMayDecide(db, actor, approval, state);
    return null;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

async function requireMayDecide(
  db: Db,
  actor: Actor,
  approval: Approval,
  state: Decision['state'],
): Promise<void> {
  const isRequester = actor.id === approval.requesterId;
  // Requesters may always reject their own call, and approve a read that only their `ask` mode held back.
  if (isRequester && (state === 'rejected' || approval.precaution))
    return requireRight(actor, 'use-assistant');

  requireRight(actor, 'approve');
  await requireControl(db, actor, approval.targets);
  if (state === 'rejected') return;
  // The follow-up task runs in the approver's name.
  if (approval.proposal) requireRight(actor, 'use-assistant');
  if (isRequester && (await readSetting(db, requireOtherApprover))) {
    throw new Refusal(
      'forbidden',
      `Someone other than the requester must approve (${requireOtherApprover.name})`,
    );
  }
}

export async function mayApprove(db: Db, userId: number | null, approval: Approval): Promise<boolean> {
  const approver = userId === null ? undefined : await loadActor(db, userId);
  if (!approver) return false;
  try {
    await requireMayDecide(db, approver, approval, 'approved');
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

/** An approval counts only while its approvers could still give it, under the policy as it is now. */
export async function isApprovalStillValid(db: Db, approval: Approval): Promise<boolean> {
  const { needsTicket, needsSecondApprover } = await restrictionsFor(db, approval);
  if (needsTicket && !approval.ticket) return false;
  const { firstApproverId, deciderId } = approval;
  if (
    needsSecondApprover &&
    (firstApproverId === deciderId || !(await mayApprove(db, firstApproverId, approval)))
  )
    return false;
  return mayApprove(db, deciderId, approval);
}

export async function approvesAlone(db: Db, userId: number, approval: Approval): Promise<boolean> {
  return (
    (await mayApprove(db, userId, approval)) && !(await restrictionsFor(db, approval)).needsSecondApprover
  );
}
