import { shorten } from '../../core/common/text';
import { loadReadScope } from '../../core/estate/read-scope';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { type ApprovalSummary, summarizeApproval } from './approval-summary';
import type { Approval } from './approvals';

type Action = Pick<Approval, 'name' | 'arguments' | 'command' | 'targets'>;

/** Asks the approvers, in a message that is enough to decide from. It covers the proposals that came with this one. */
export async function announceApproval(tx: Db, approval: Approval, heading: string): Promise<void> {
  const group = await tx.all<Action>`
    select name, arguments, command, targets from approvals
    where id = ${approval.id} or group_id = (select group_id from approvals where id = ${approval.id}) order by id`;
  const more = group.length > 1 ? `, and ${group.length - 1} more` : '';
  const title = shorten(`${heading}: ${shorten(textOf(approval), 100)}${placeOf(approval)}${more}`, 255);
  const actions =
    group.length > 1
      ? group.map((action, index) => `Step ${index + 1}${placeOf(action)}:\n${textOf(action)}`)
      : [textOf(approval)];
  const bodyWith = (summary: ApprovalSummary): string =>
    [...actions, factsOf(summary, approval.reason)].filter(Boolean).join('\n\n');

  const limited = await summarizeApproval(tx, approval.id, false);
  const isPersonal = await isPrivate(tx, approval.runId);
  await postMessage(tx, {
    type: 'approval-request',
    title,
    ...(isPersonal
      ? { body: bodyWith({ ...limited, evidence: null }) }
      : {
          body: bodyWith(await summarizeApproval(tx, approval.id, true)),
          sight: await loadReadScope(tx, approval.requesterId, approval.runId),
          fallback: { title, body: bodyWith(limited) },
        }),
    to: { right: 'approve' },
    objectIds: [...new Set(group.flatMap(({ targets }) => targets.map(({ id }) => id)))],
    link: `/approvals/${approval.id}`,
  });
}

function textOf(action: Action): string {
  return action.command ?? `${action.name} ${JSON.stringify(action.arguments)}`;
}

function placeOf({ targets }: Action): string {
  return targets.length > 0 ? ` on ${targets.map(({ name }) => name).join(', ')}` : '';
}

function factsOf({ alarm, diagnosis, evidence, lastTime }: ApprovalSummary, reason: string | null): string {
  const facts = {
    Alarm: alarm,
    "The model's diagnosis": diagnosis,
    Evidence: evidence,
    'Last time': lastTime,
    'Why it needs approval': reason,
  };
  return Object.entries(facts)
    .flatMap(([name, text]) => (text ? `${name}: ${text}` : []))
    .join('\n');
}

/** What was said and read in a chat, or in a private task, does not go to channels. */
async function isPrivate(db: Db, runId: number): Promise<boolean> {
  const found = await db.first`
    select from runs join runs root on root.id = runs.root_id
    left join tasks on root.kind = 'task' and tasks.id = root.subject_id
    where runs.id = ${runId} and (root.kind = 'chat' or tasks.private)`;
  return found !== undefined;
}
