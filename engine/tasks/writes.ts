import type { Db } from '../../core/store/db';
import { type Outcome, outcomesOfCalls } from '../gate/outcomes';
import type { Run } from '../loop/runs';
import type { Task } from './tasks';

export interface WritesReport {
  /** The work that a person approved did not take effect, whatever the run says. */
  failed: boolean;
  /** Replaces "Task failed" in the title of the task's message. */
  heading: string;
  text: string;
}

const RAN: Outcome['state'][] = ['verified', 'unverified'];
const MAX_LISTED = 5;

/**
 * Says what became of a run's writes, if the state of the run would mislead: it completed although its change or its
 * approved call failed, or it failed after its commands had run.
 */
export async function reportOnWrites(db: Db, task: Task, run: Run): Promise<WritesReport | undefined> {
  if (run.state === 'cancelled') return undefined;
  const calls = await db.all<{ id: number; isProposal: boolean }>`
    select calls.id, exists (select from approvals where call_id = calls.id and proposal) as is_proposal
    from calls join runs on runs.id = run_id
    where root_id = ${run.id} and (
      exists (select from ledger where call_id = calls.id)
      or exists (select from approvals where call_id = calls.id and proposal)
      or exists (select from changes where calls.id in (call_id, waiting_call_id)))
    order by calls.id`;
  const found = await outcomesOfCalls(
    db,
    calls.map(({ id }) => id),
  );
  const outcomes = calls.flatMap(({ id, isProposal }) => {
    const outcome = found.get(id);
    return outcome ? [{ ...outcome, isProposal }] : [];
  });
  const last = outcomes.at(-1);
  if (!last) return undefined;
  const text = [...new Set(outcomes.slice(-MAX_LISTED).map(({ summary }) => summary))].join(' ');

  if (['rolled-back', 'failed', 'not-sent'].includes(last.state) && (last.changeId || last.isProposal)) {
    const nothingSent = outcomes.every(({ state }) => state === 'not-sent');
    const heading = nothingSent
      ? 'Nothing was sent'
      : last.state === 'rolled-back'
        ? 'The change was rolled back'
        : 'The change failed';
    return { failed: true, heading, text };
  }
  if (run.state !== 'failed' || !outcomes.some(({ state }) => RAN.includes(state))) return undefined;
  const what = task.approvalId ? 'the check afterwards' : 'the rest of the task';
  return {
    failed: false,
    heading: `The command ran, but ${what} failed`,
    text: `A command was sent, so do not run it again before you have looked. ${text}`,
  };
}
