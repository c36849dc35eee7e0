import { sendHeartbeat } from '../../core/messages/heartbeat';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { onceEvery } from '../../core/store/once-every';
import { isOutage } from '../../core/store/outage';
import { wake, wakeAll } from '../../core/store/outbox';
import { sql } from '../../core/store/sql';
import { hasEnabledRules } from '../../features/event-rules/progress';
import { EVERYTHING, type Plan } from '../../temporal/names';
import { queueMatchingAlarms } from '../agents/triage';
import { fillAllSlots } from '../loop/admission';
import { reactToAlarms } from '../operators/alarms';
import { RETENTION } from './retention';
import { findUnfinished, neededWorkflows, SYSTEM_WORKFLOWS, UNFINISHED } from './unfinished';

const EVERY_MS = 60_000;
const REMIND_SECONDS = 86_400;

type Step = (db: Db) => Promise<unknown>;

/**
 * A new namespace id means that our workflows are gone, for example after Temporal's database was lost. Each
 * workflow is then started again from its row.
 */
export function adoptNamespace(db: Db, namespaceId: string): Promise<void> {
  return db.transaction(async (tx) => {
    const changed = await tx.run`
      insert into installation (name, value) values ('temporal-namespace', ${namespaceId})
      on conflict (name) do update set value = excluded.value where installation.value <> excluded.value`;
    if (changed) await wakeAll(tx, await neededWorkflows(tx));
  });
}

/** Called when a worker starts. */
export async function startSystemWorkflows(db: Db): Promise<void> {
  await wakeAll(db, SYSTEM_WORKFLOWS);
  if (await hasEnabledRules(db)) await wake(db, 'events', EVERYTHING);
}

/**
 * One pass of upkeep. A failed step does not stop the others, but admins are notified and no heartbeat is
 * sent.
 */
export async function runUpkeep(db: Db, moreSteps: Step[] = [], signal?: AbortSignal): Promise<Plan> {
  const failures: unknown[] = [];
  for (const step of [
    wakeOverdue,
    admitRuns,
    reactToAlarms,
    queueMatchingAlarms,
    ...RETENTION,
    ...moreSteps,
  ]) {
    await step(db).catch((error: unknown) => {
      if (isOutage(error) || signal?.aborted) throw error;
      failures.push(error);
    });
  }
  if (failures.length > 0) {
    await notifyOfFailure(db);
    throw failures[0];
  }
  await sendHeartbeat(db, UNFINISHED);
  return { kind: 'wait', waitMs: EVERY_MS };
}

async function wakeOverdue(db: Db): Promise<void> {
  await wakeAll(db, await findUnfinished(db, sql`due < now() - interval '2 minutes'`));
}

function admitRuns(db: Db): Promise<void> {
  return db.transaction(fillAllSlots);
}

function notifyOfFailure(db: Db): Promise<void> {
  return onceEvery(db, 'upkeep-failed', REMIND_SECONDS, (tx) =>
    postMessage(tx, {
      type: 'alert',
      title: "A step of Nocturne's upkeep failed",
      body: 'Upkeep wakes overdue work and deletes old records. The step is being retried, and no heartbeat is sent until it succeeds. The log has the error, under the activity keepUp.',
      to: { right: 'administer' },
    }),
  );
}
