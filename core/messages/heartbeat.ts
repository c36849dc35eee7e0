import { EVERYTHING, workflowIdOf } from '../../temporal/names';
import { logger } from '../common/log';
import { createFetch, noAnswer } from '../common/outbound';
import type { Db } from '../store/db';
import { wake } from '../store/outbox';
import { defineSetting, readSetting } from '../store/settings';
import { requireSpace } from '../store/space';
import { type Sql, sql } from '../store/sql';
import { optionalWebUrl } from './destinations';

const log = logger('heartbeat');

const heartbeatUrl = defineSetting({
  name: 'Heartbeat.Url',
  description:
    "A URL that is fetched every minute while Nocturne is healthy, for a dead-man's switch. Empty turns it off",
  schema: optionalWebUrl,
  default: '',
  onChange: (tx) => wake(tx, 'upkeep', EVERYTHING),
});

const fetchHeartbeat = createFetch({ timeoutMs: 10_000 });
const LONG_AGO = sql`now() - interval '15 minutes'`;

/** For each workflow, a query for the `id` of its unfinished rows and the time that each is `due`. */
type Unfinished = { workflow: string; due?: Sql }[];

/**
 * Called from a workflow, so that the heartbeat also stops if a worker, Temporal, Postgres or disk space is
 * missing.
 */
export async function sendHeartbeat(db: Db, unfinished: Unfinished): Promise<void> {
  const overdue = await findOverdueWork(db, unfinished);
  await db.run`
    insert into installation (name, value) values ('overdue-work', ${overdue ?? ''})
    on conflict (name) do update set value = excluded.value where installation.value <> excluded.value`;

  const url = await readSetting(db, heartbeatUrl);
  if (!url) return;
  await requireSpace(db);
  const reason = (await findStalledOperator(db)) ?? overdue ?? (await ping(url));
  if (reason) log.warn({ reason }, 'no heartbeat was delivered');
}

/** What the last pass of upkeep found to be long overdue, if anything. */
export async function lastOverdueWork(db: Db): Promise<string | undefined> {
  const [overdue] = await db.column<string>`select value from installation where name = 'overdue-work'`;
  return overdue || undefined;
}

async function findStalledOperator(db: Db): Promise<string | undefined> {
  const [cutOff] = await db.column<number>`
    select operators.id from operators left join runs on runs.id = current_run_id
    where case when enabled then in_outage or outage is not null else disabled_by_failure end limit 1`;
  return cutOff ? `operator ${cutOff} cannot reach its provider, or was disabled after failures` : undefined;
}

async function findOverdueWork(db: Db, unfinished: Unfinished): Promise<string | undefined> {
  for (const { workflow, due } of unfinished) {
    if (!due) continue;
    const [overdue] = await db.column<number>`
      select id from (${due}) work where due < ${LONG_AGO} limit 1`;
    if (overdue !== undefined) return `${workflowIdOf({ workflow, subjectId: overdue })} is long overdue`;
  }
  return undefined;
}

/** Returns what went wrong, if anything did. */
async function ping(url: string): Promise<string | undefined> {
  try {
    const response = await fetchHeartbeat(url);
    await response.body?.cancel();
    return response.ok ? undefined : `HTTP ${response.status}`;
  } catch (error) {
    return noAnswer(error);
  }
}
