import type { Db } from '../../core/store/db';

/** What a run waits for. It crosses into Temporal, so it holds only ids, names and codes. */
export type Wait =
  | { reason: 'hold' | 'slot' | 'cost' }
  | { reason: 'provider'; provider: string }
  | { reason: 'approval' | 'question' | 'delegation' | 'call'; ids: number[] };

/** Says what a run's open calls wait for. If they wait for several things, it names those that need a person. */
export async function describeOpenCalls(db: Db, runId: number): Promise<Wait> {
  const open = await db.one<{ approval: number[]; question: number[]; delegation: number[]; call: number[] }>`
    with open as (select id from calls where run_id = ${runId} and status = 'open')
    select array(select id from approvals where call_id in (table open) and state = 'pending' order by id) as approval,
      array(select id from questions where call_id in (table open) and answer is null order by id) as question,
      array(select id from runs where parent_id = ${runId} and ended_at is null order by id) as delegation,
      array(select id from open order by id) as call`;
  const reason =
    (['approval', 'question', 'delegation'] as const).find((key) => open[key].length > 0) ?? 'call';
  return { reason, ids: open[reason] };
}
