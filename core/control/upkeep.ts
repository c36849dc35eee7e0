import { z } from 'zod';
import { EVERYTHING, type Plan, type WorkflowName } from '../../temporal/names';
import { fillAllPlaces } from '../agent/admission';
import { pruneEstate } from '../estate/retention';
import { cleanUpMessages } from '../inbox/clean-up';
import { sendHeartbeat } from '../inbox/heartbeat';
import { CHANNELS_DUE } from '../inbox/queue';
import type { Db } from '../store/db';
import { wake } from '../store/outbox';
import { defineSetting, readSetting } from '../store/settings';
import { type Sql, sql } from '../store/sql';
import { reactToAlarms } from './operators/alarms';
import { NEXT_DUE } from './operators/operators';
import { pruneOperators } from './operators/retention';

const runRetention = defineSetting({
  name: 'AI.RunRetention',
  description:
    'Days that finished runs, with their transcripts and approvals, finished tasks and idle chats are kept',
  schema: z.int().min(1),
  default: 90,
});

const auditRetention = defineSetting({
  name: 'Audit.Retention',
  description: 'Days that audit rows are kept',
  schema: z.int().min(1),
  default: 730,
});

const EVERY_MS = 60_000;
const BATCH = 2000;

/** For each workflow: the rows that need one, with the time by which it should next have acted. */
const UNFINISHED: [WorkflowName, Sql][] = [
  [
    'run',
    sql`select id, case
        when state = 'waiting' then (select min(sleeps_until) from calls where run_id = runs.id and status = 'open')
        when state = 'running' or queued_at is null then (select max(created_at) from steps where run_id = runs.id)
      end as due from runs where ended_at is null`,
  ],
  [
    'approval',
    sql`select id, least(remind_at, expires_at) as due from approvals where state = 'pending'
    union all select id, decided_at from approvals where proposal and state <> 'pending' and not followed_up`,
  ],
  [
    'operator',
    sql`select id, case when current_run_id is null then ${NEXT_DUE} else (select ended_at from runs where id = current_run_id) end as due
    from operators where enabled or current_run_id is not null`,
  ],
  [
    'task',
    sql`select id, case when current_run_id is null then due_at else (select ended_at from runs where id = current_run_id) end as due
      from tasks where current_run_id is not null or run_requested or (outcome is null and not paused)`,
  ],
  ['notification', CHANNELS_DUE],
];

async function wakeUnfinished(db: Db, condition: Sql): Promise<void> {
  for (const [workflow, rows] of UNFINISHED) {
    await wake(
      db,
      workflow,
      ...(await db.column<number>`select id from (${rows}) unfinished where ${condition}`),
    );
  }
}

/**
 * A namespace with another id has none of our workflows,
 * as after Temporal's database was lost, so each is started again from its row.
 */
export function adoptNamespace(db: Db, namespaceId: string): Promise<void> {
  return db.transaction(async (tx) => {
    const changed = await tx.run`
      insert into installation (name, value) values ('temporal-namespace', ${namespaceId})
      on conflict (name) do update set value = excluded.value where installation.value <> excluded.value`;
    if (!changed) return;
    await wakeUnfinished(tx, sql`true`);
    await startChores(tx);
  });
}

/** The workflows that have no row of their own. */
export async function startChores(db: Db): Promise<void> {
  await wake(db, 'upkeep', EVERYTHING);
  await wake(db, 'poll', EVERYTHING);
}

/** Wakes what is overdue, which restarts a workflow that someone terminated, and applies retention. */
export async function keepUp(db: Db): Promise<Plan> {
  await wakeUnfinished(db, sql`due < now() - interval '2 minutes'`);
  await db.transaction(fillAllPlaces);
  await reactToAlarms(db);
  await pruneEstate(db);
  await pruneOperators(db);
  await pruneHistory(db);
  await cleanUpMessages(db);
  await sendHeartbeat(db, UNFINISHED);
  return { kind: 'wait', waitMs: EVERY_MS };
}

async function pruneHistory(db: Db): Promise<void> {
  const runDays = await readSetting(db, runRetention);
  const cutOff = sql`now() - make_interval(days => ${runDays})`;
  await db.run`delete from chats where updated_at < ${cutOff}`;
  await db.run`
    delete from runs where id in (
      select id from runs old where ended_at < ${cutOff}
        and not exists (select from runs where continues_run_id = old.id)
        and not exists (select from chats where last_run_id = old.root_id or id = old.subject_id and old.kind = 'chat')
        and not exists (select from tasks where current_run_id = old.id)
        and not exists (select from operators where current_run_id = old.id)
        and not exists (select from approvals where run_id = old.id and state = 'pending')
        and not exists (select from calls join ledger on call_id = calls.id where run_id = old.id and state = 'unknown')
      limit ${BATCH})`;
  await db.run`
    delete from tasks where outcome is not null and not run_requested and created_at < ${cutOff}
      and not exists (select from runs where kind = 'task' and subject_id = tasks.id)`;
  await db.run`
    delete from audit where id in (
      select id from audit where time < now() - make_interval(days => ${await readSetting(db, auditRetention)})
      limit ${BATCH})`;
}
