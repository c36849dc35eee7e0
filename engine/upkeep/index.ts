import { sendHeartbeat } from '../../core/messages/heartbeat';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { onceEvery } from '../../core/store/once-every';
import { isOutage } from '../../core/store/outage';
import { wakeAll } from '../../core/store/outbox';
import { sql } from '../../core/store/sql';
import type { Plan } from '../../temporal/names';
import type { Feature, Job, JobContext } from '../feature';
import { fillAllSlots } from '../loop/admission';
import { findUnfinished, neededWorkflows } from './unfinished';

const EVERY_MS = 60_000;
const REMIND_SECONDS = 86_400;

/**
 * A new namespace id means that our workflows are gone, for example after Temporal's database was lost. Each
 * workflow is then started again from its row.
 */
export function adoptNamespace(db: Db, jobs: Job[], namespaceId: string): Promise<void> {
  return db.transaction(async (tx) => {
    const changed = await tx.run`
      insert into installation (name, value) values ('temporal-namespace', ${namespaceId})
      on conflict (name) do update set value = excluded.value where installation.value <> excluded.value`;
    if (changed) await wakeAll(tx, await neededWorkflows(tx, jobs));
  });
}

/** One pass of upkeep. If a step fails the others still run, but admins are notified and no heartbeat is sent. */
export async function runUpkeep(context: JobContext, features: readonly Feature[]): Promise<Plan> {
  const { db, signal } = context;
  const jobs = features.flatMap(({ jobs = [] }) => jobs);
  const steps: ((db: Db) => Promise<unknown>)[] = [
    () => wakeOverdue(db, jobs),
    admitRuns,
    ...features.flatMap(({ onAlarmChange }) => onAlarmChange ?? []),
    ...features.flatMap(({ retention = [] }) => retention),
    ...features.flatMap(({ upkeep }) => (upkeep ? () => upkeep(context) : [])),
  ];

  const failures: unknown[] = [];
  for (const step of steps) {
    await step(db).catch((error: unknown) => {
      if (isOutage(error) || signal.aborted) throw error;
      failures.push(error);
    });
  }
  if (failures.length > 0) {
    await notifyOfFailure(db);
    throw failures[0];
  }
  await sendHeartbeat(db, jobs);
  return { kind: 'wait', waitMs: EVERY_MS };
}

async function wakeOverdue(db: Db, jobs: Job[]): Promise<void> {
  await wakeAll(db, await findUnfinished(db, jobs, sql`due < now() - interval '2 minutes'`));
}

function admitRuns(db: Db): Promise<void> {
  return db.transaction(fillAllSlots);
}

function notifyOfFailure(db: Db): Promise<void> {
  return onceEvery(db, 'upkeep-failed', REMIND_SECONDS, (tx) =>
    postMessage(tx, {
      type: 'alert',
      title: "A step of Nocturne's upkeep failed",
      body: 'Upkeep wakes overdue work and deletes old records. The step is being retried, and no heartbeat is sent until it succeeds. The log has the error, under the activity runJobStep.',
      to: { right: 'administer' },
    }),
  );
}
