import type { Db } from '../../core/store/db';
import { days } from '../../core/store/setting-ranges';
import { defineSetting, readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import { forgetOldReplies } from '../gate/perform-once';

const runRetention = defineSetting({
  name: 'AI.RunRetention',
  description:
    'Days that finished runs, with their transcripts and approvals, finished tasks and idle chats are kept',
  schema: days(),
  default: 90,
});

const auditRetention = defineSetting({
  name: 'Audit.Retention',
  description: 'Days that audit rows are kept',
  schema: days(),
  default: 730,
});

const BATCH = 2000;

/**
 * A run is kept while anything refers to it, such as a later run, a pending approval or an unknown outcome.
 */
export async function pruneHistory(db: Db): Promise<void> {
  const runDays = await readSetting(db, runRetention);
  const cutOff = sql`now() - make_interval(days => ${runDays})`;
  await db.run`delete from maintenance where state = 'ended' and ends_at < ${cutOff}`;
  await forgetOldReplies(db);
  await db.run`delete from changes where ended_at < ${cutOff}`;
  await db.run`delete from chats where updated_at < ${cutOff}`;
  await db.run`
    delete from runs where id in (
      select id from runs old where ended_at < ${cutOff}
        and not exists (select from runs where continues_run_id = old.id)
        and not exists (select from chats where last_run_id = old.id)
        and not exists (select from chats where old.kind = 'chat' and id = old.subject_id)
        and not exists (select from tasks where current_run_id = old.id)
        and not exists (select from operators where current_run_id = old.id)
        and not exists (select from approvals where run_id = old.id and state = 'pending')
        and not exists (select from calls join ledger on call_id = calls.id where run_id = old.id and state = 'unknown')
        and not exists (select from calls join changes on call_id = calls.id where run_id = old.id)
      limit ${BATCH})`;
  await db.run`
    delete from tasks where outcome is not null and not run_requested and created_at < ${cutOff}
      and not exists (select from runs where kind = 'task' and subject_id = tasks.id)`;
  await db.run`
    delete from audit where id in (
      select id from audit where time < now() - make_interval(days => ${await readSetting(db, auditRetention)})
      limit ${BATCH})`;
}
