import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import type { Call, CallOutcome } from './calls';
import type { ValidatedCall } from './checks';

export const FROM_THE_RECORD = '(From the record of the earlier run; nothing was sent.)\n';

/** An expression on `calls`. A device could print the same words, so the run must also be a replay. */
export const IS_RECORDED = sql`case when starts_with(calls.result, ${FROM_THE_RECORD})
  then (select replay_of <> '{}' from runs where runs.id = calls.run_id) else false end`;

/**
 * Returns the result of the same call in the runs that this run replays. A write that was sent there is never
 * sent again, and a dry run also takes its reads from there. The nth repeat gets the nth result.
 */
export async function recordedOutcome(
  db: Db,
  call: Call,
  intent: ValidatedCall,
): Promise<CallOutcome | undefined> {
  if (call.replayOf.length === 0 || !(call.dryRun || intent.assessment.effect === 'write')) return undefined;

  const answers = await db.all<CallOutcome>`
    select status, coalesce(output, result) as text from calls
    where run_id in (select id from runs where root_id = any(${call.replayOf}))
      and fingerprint = ${intent.fingerprint}
      and (looked or status = 'unknown' or (status = 'done' and effect = 'read'))
    order by id`;
  const { repeats } = await db.one<{ repeats: number }>`
    select count(*) as repeats from calls
    where run_id = ${call.runId} and fingerprint = ${intent.fingerprint} and id < ${call.id}`;

  const answer = answers[repeats] ?? answers.at(-1);
  return answer && { ...answer, text: FROM_THE_RECORD + answer.text };
}
