import type { Db } from '../../core/store/db';
import { days } from '../../core/store/setting-ranges';
import { defineSetting, readSetting } from '../../core/store/settings';
import { type Sql, sql } from '../../core/store/sql';
import { forgetOldReplies } from '../gate/perform-once';

const runRetention = defineSetting({
  name: 'AI.RunRetention',
  description:
    'Days that finished runs, with their transcripts and approvals, finished tasks and idle chats are kept',
  schema: days(),
  default: 90,
});

const BATCH = 2000;

/** Finished work from before this time is deleted. */
export async function runCutOff(db: Db): Promise<Sql> {
  return sql`now() - make_interval(days => ${await readSetting(db, runRetention)})`;
}

/** A run is kept for as long as anything depends on it: a later run, a pending or standing approval, or an unknown outcome. */
export async function pruneHistory(db: Db): Promise<void> {
  const cutOff = await runCutOff(db);
  await forgetOldReplies(db);
  await db.run`delete from chats where updated_at < ${cutOff}`;
  await db.run`
    delete from runs where id in (
      select id from runs old where ended_at < ${cutOff}
        and not exists (select from runs where continues_run_id = old.id)
        and not exists (select from chats where last_run_id = old.id)
        and not exists (select from chats where old.kind = 'chat' and id = old.subject_id)
        and not exists (select from tasks where current_run_id = old.id)
        and not exists (select from operators where current_run_id = old.id)
        and not exists (select from approvals where run_id = old.id and (state = 'pending' or standing))
        and not exists (select from calls join approvals on call_id = calls.id where calls.run_id = old.id and standing)
        and not exists (select from calls join ledger on call_id = calls.id where run_id = old.id and state = 'unknown')
        and not exists (select from calls join changes on call_id = calls.id where run_id = old.id)
      limit ${BATCH})`;
  await db.run`
    delete from tasks where outcome is not null and not run_requested and created_at < ${cutOff}
      and not exists (select from runs where kind = 'task' and subject_id = tasks.id)`;
  await db.run`delete from drafts where not exists (select from runs where id = run_id and ended_at is null)`;
}
