import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { type Client, isGrpcServiceError } from '@temporalio/client';
import { msToTs, optionalTsToMs } from '@temporalio/common';
import pLimit from 'p-limit';
import { logger } from '../core/common/log';
import { sleepUnlessAborted } from '../core/common/waiting';
import type { Leases } from '../core/store/leases';
import { sql } from '../core/store/sql';
import type { Services } from '../engine/gate/operation';
import { findUnfinished, systemWorkflows } from '../engine/upkeep/unfinished';
import { JOBS } from '../features';
import { inEpoch } from '../temporal/epochs';
import { workflowIdOf } from '../temporal/names';
import { wasRunning } from './deliver';
import { ACTIVITY_STARTED } from './workflow-restarter';

const log = logger('revival');

/** A live worker sends a heartbeat for each of its activities every second. */
const SILENT_MS = 2000;
const REQUESTS_AT_ONCE = 16;
const GRPC_NOT_FOUND = 5;

const WORKER_DIED = {
  message: 'worker-died',
  applicationFailureInfo: { type: 'worker-died', nextRetryDelay: msToTs(1) },
};

const leaseOf = (identity: string): string => `worker ${identity}`;

/** Returns this worker's name for Temporal, and holds a lease on that name until the process ends. */
export async function claimIdentity(leases: Leases, signal: AbortSignal): Promise<string> {
  // In a container, each new process has the same id and host name as the last one.
  const identity = `${process.pid}@${hostname()}-${randomBytes(4).toString('hex')}`;
  await leases.acquire(leaseOf(identity), 1, signal);
  return identity;
}

/**
 * Makes Temporal retry the activities of dead workers now, instead of after the heartbeat timeout. Returns how many.
 *
 * A worker is dead if its heartbeats have stopped and its lease is free, so one that has lost only Postgres or only
 * Temporal keeps its work. A wrong guess is as safe as a timeout: the ledger never lets a write be sent twice.
 */
export async function takeOverFromDeadWorkers(
  { db, leases }: Pick<Services, 'db' | 'leases'>,
  client: Client,
  epoch: string,
  signal: AbortSignal,
): Promise<number> {
  const { namespace } = client.options;
  const beganAt = Date.now();
  const verdicts = new Map<string, Promise<boolean>>();
  let count = 0;

  /** The lease is never released, so that two new workers cannot both take over from the same one. */
  const isDead = (identity: string): Promise<boolean> => {
    const verdict = verdicts.get(identity) ?? leases.tryAcquire(leaseOf(identity), 1).then(Boolean);
    verdicts.set(identity, verdict);
    return verdict;
  };

  const limit = pLimit(REQUESTS_AT_ONCE);
  // Each workflow's requests and waits listen to it.
  setMaxListeners(0, signal);
  const takeOver = async (workflowId: string): Promise<void> => {
    const { raw, runId } = await limit(() => client.workflow.getHandle(workflowId).describe());
    const suspects = (raw.pendingActivities ?? [])
      .filter(({ state }) => state === ACTIVITY_STARTED)
      .map(({ activityId, lastWorkerIdentity, lastStartedTime, lastHeartbeatTime }) => ({
        activityId,
        worker: lastWorkerIdentity ?? '',
        heardAt: Math.max(optionalTsToMs(lastStartedTime) ?? 0, optionalTsToMs(lastHeartbeatTime) ?? 0),
      }))
      .filter(({ heardAt }) => heardAt < beganAt);

    const waitMs = Math.max(0, ...suspects.map(({ heardAt }) => heardAt + SILENT_MS - Date.now()));
    if (waitMs > 0) return (await sleepUnlessAborted(waitMs, signal)) ? takeOver(workflowId) : undefined;

    for (const { activityId, worker } of suspects) {
      if (!(await isDead(worker))) continue;
      // Without this, the next workflow task would first be offered to the dead worker.
      await client.workflowService.resetStickyTaskQueue({ namespace, execution: { workflowId, runId } });
      const request = { namespace, workflowId, runId, activityId, failure: WORKER_DIED };
      try {
        await client.workflowService.respondActivityTaskFailedById(request);
        count++;
      } catch (error) {
        // The activity has timed out in the meantime.
        if (!isGrpcServiceError(error) || error.code !== GRPC_NOT_FOUND) throw error;
      }
    }
  };

  // Workflows that sleep until later have no activity, and there may be thousands of them.
  const due = [...(await findUnfinished(db, JOBS, sql`due <= now()`)), ...systemWorkflows(JOBS)];
  const results = await client.withAbortSignal(signal, () =>
    Promise.allSettled(due.map((address) => wasRunning(takeOver(inEpoch(workflowIdOf(address), epoch))))),
  );
  if (count > 0) log.info({ count }, 'took over the activities of a dead worker');
  const failure = results.find((result) => result.status === 'rejected');
  if (failure && !signal.aborted) throw failure.reason;
  return count;
}
