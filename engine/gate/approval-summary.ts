import { z } from 'zod';
import { pluralize, shorten } from '../../core/common/text';
import { ROOT_ID } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { pickEvidenceLine } from './evidence-line';
import { outcomesOfApprovals } from './outcomes';

const MAX_LENGTH = 400;
const CALLS_SEARCHED = 30;

export const approvalSummary = z.object({
  alarm: z.string().nullable().describe('The worst of the alarms that it is meant to fix'),
  diagnosis: z
    .string()
    .nullable()
    .describe("In the model's words. Null unless you can read all that its run could"),
  evidence: z
    .string()
    .nullable()
    .describe('The line of output that best supports the diagnosis, and where it is from'),
  lastTime: z
    .string()
    .nullable()
    .describe('What happened when the same call on the same nodes was last decided'),
});
export type ApprovalSummary = z.output<typeof approvalSummary>;

/** What a person needs to judge an approval. Unless `mayQuote`, it holds only what is about the approval's targets. */
export async function summarizeApproval(
  db: Db,
  approvalId: number,
  mayQuote: boolean,
): Promise<ApprovalSummary> {
  const alarm = await describeAlarm(db, approvalId, mayQuote);
  const { action, observed, rationale } = await db.one<{
    action: string;
    observed: string | null;
    rationale: string;
  }>`
    select coalesce(command, name) as action, rationale, (
      select title from observations
      where observations.run_id = approvals.run_id and object_id = any(object_ids) and severity <> 'normal'
      order by severity desc, id desc limit 1) as observed
    from approvals where id = ${approvalId}`;
  const diagnosis = mayQuote
    ? [observed?.replace(/(?<![.!?])$/, '.'), rationale].filter(Boolean).join(' ')
    : '';
  return {
    alarm: oneLine(alarm),
    diagnosis: oneLine(diagnosis),
    evidence: oneLine(await findEvidence(db, approvalId, mayQuote, `${diagnosis}\n${alarm}\n${action}`)),
    lastTime: oneLine(await describeLastTime(db, approvalId)),
  };
}

/** One line, so that a model's or a device's text cannot pass for another line of the notice. */
function oneLine(text: string): string | null {
  return shorten(text.replace(/\s+/g, ' ').trim(), MAX_LENGTH) || null;
}

async function describeAlarm(db: Db, approvalId: number, mayQuote: boolean): Promise<string> {
  const worst = await db.first<{ severity: string; object: string | null; message: string; total: number }>`
    select severity, objects.name as object, count(*) over () as total,
      coalesce(case when ${mayQuote} and ${ROOT_ID} = any(runs.sight) then full_message end, message) as message
    from approvals join runs on runs.id = run_id join alarms on alarms.id = any(approvals.alarm_ids)
    left join objects on objects.id = object_id
    where approvals.id = ${approvalId} and (${mayQuote} or path && object_ids)
    order by severity desc, alarms.id limit 1`;
  if (!worst) return '';
  const { severity, object, message, total } = worst;
  const others = total > 1 ? `, and ${pluralize(total - 1, 'more alarm')}` : '';
  return `${shorten(message, 250)} (${[severity, object].filter(Boolean).join(', on ')}${others})`;
}

async function findEvidence(db: Db, approvalId: number, mayQuote: boolean, claim: string): Promise<string> {
  const calls = await db.all<{ id: number; source: string; result: string }>`
    select calls.id, coalesce(calls.arguments->>'command', calls.name) as source, result
    /* A settled call's result is not null. */
    from calls join approvals on approvals.run_id = calls.run_id
    where approvals.id = ${approvalId} and looked and settled_at <= approvals.created_at and calls.suspect is null
      and (${mayQuote} or (calls.object_ids <> '{}' and calls.object_ids <@ approvals.object_ids))
    order by calls.object_ids && approvals.object_ids desc, calls.id desc limit ${CALLS_SEARCHED}`;
  const found = pickEvidenceLine(calls, claim);
  return found
    ? `${shorten(found.line, 280)} (call ${found.call.id}: ${shorten(found.call.source, 80)})`
    : '';
}

async function describeLastTime(db: Db, approvalId: number): Promise<string> {
  const last = await db.first<{
    id: number;
    state: string;
    decider: string | null;
    reason: string | null;
    time: string;
  }>`
    select earlier.id, earlier.state, earlier.decision_reason as reason,
      (select name from principals where id = earlier.decider_id) as decider,
      to_char(earlier.decided_at at time zone 'UTC', 'YYYY-MM-DD HH24:MI "UTC"') as time
    from approvals join approvals earlier on earlier.id < approvals.id and earlier.object_ids = approvals.object_ids
      and (earlier.fingerprint = approvals.fingerprint or earlier.command = approvals.command)
    where approvals.id = ${approvalId} and approvals.object_ids <> '{}' and earlier.state in ('approved', 'rejected')
    order by earlier.id desc limit 1`;
  if (!last) return '';
  const { id, state, decider, reason, time } = last;
  const result =
    state === 'approved'
      ? (await outcomesOfApprovals(db, [id])).get(id)?.summary
      : reason && `The reason: ${reason}`;
  return `${decider ?? 'Someone'} ${state} it at ${time} (approval ${id}). ${result ?? ''}`;
}
