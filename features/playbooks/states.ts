import { shorten } from '../../core/common/text';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { sql } from '../../core/store/sql';
import { cancelRun } from '../../engine/loop/ending';
import { isApprovalOf, lockPlaybook, nameOf, type Playbook, SUBMIT } from './records';
import { whyApprovalEnded } from './rules';

/** Moves a locked playbook to a state in which it sends nothing. Only a new approval makes it active again. */
export async function deactivate(
  tx: Db,
  { id, approvalId }: Playbook,
  state: Exclude<Playbook['state'], 'active'>,
  reason?: string,
): Promise<void> {
  await tx.run`update approvals set standing = false where id = ${approvalId}`;
  await tx.run`update playbooks set state = ${state}, reason = ${reason}, approval_id = null, since = now() where id = ${id}`;

  const requests = await tx.column<number>`
    select runs.id from runs join calls on run_id = runs.id
    where kind = 'playbook' and subject_id = ${id} and ended_at is null and name = ${SUBMIT}`;
  for (const runId of requests) await cancelRun(tx, runId, reason ?? 'The playbook was edited.');
  // The gate evaluates a model's request again, and then asks about the new text or refuses the call.
  const askers = await tx.column<number>`
    select run_id from approvals where ${isApprovalOf(sql`${id}`)} and state = 'pending'`;
  await wake(tx, 'run', ...askers);
}

/** Suspends a locked playbook, if it is active, and pages the people who can approve it again. */
export async function suspendAndPage(
  tx: Db,
  playbook: Playbook,
  why: string,
  nodeId?: number,
): Promise<void> {
  const isActive = playbook.state === 'active';
  if (isActive) await deactivate(tx, playbook, 'suspended', why);
  await postMessage(tx, {
    type: 'alert',
    title: shorten(`${nameOf(playbook)} ${isActive ? 'is suspended' : 'has failed'}`, 255),
    body: shorten(`${why}\n\nIt sends nothing more until a person approves it again.`, 10_000),
    to: { principalIds: [playbook.authorId], right: 'approve' },
    objectIds:
      await tx.column<number>`select id from objects where id = any(${nodeId ? [nodeId] : playbook.nodeIds})`,
    link: `/playbooks/${playbook.id}`,
  });
}

/** Tells people about an approval that has ended, without waiting for the next alarm to show it. */
export async function suspendLapsed(db: Db): Promise<void> {
  for (const id of await db.column<number>`select id from playbooks where state = 'active' order by id`) {
    await db.transaction(async (tx) => {
      const playbook = await lockPlaybook(tx, id);
      const why = playbook?.state === 'active' && (await whyApprovalEnded(tx, playbook));
      if (why) await suspendAndPage(tx, playbook, why);
    });
  }
}
