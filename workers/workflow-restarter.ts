import type { Client } from '@temporalio/client';
import pLimit from 'p-limit';
import { repeat } from '../core/common/background';
import { messageOf } from '../core/common/errors';
import { logger } from '../core/common/log';
import { sleepUnlessAborted } from '../core/common/waiting';
import type { Db } from '../core/store/db';
import { wakeAll } from '../core/store/outbox';
import { neededWorkflows } from '../engine/upkeep/unfinished';
import { JOBS } from '../features';
import { inEpoch } from '../temporal/epochs';
import { RETIRED_TASK_QUEUES, TASK_QUEUE, type WorkflowAddress, workflowIdOf } from '../temporal/names';
import { wasRunning } from './deliver';

const log = logger('revival');

const STOPPED_EVERY_MS = 5000;
/** Far longer than the time between two looks, as Temporal's list lags and its clock may differ. */
const STOPPED_WITHIN_MS = 60_000;
const MISSING_EVERY_MS = 30_000;
const PAGE_SIZE = 1000;
const DEADLINE_MS = 30_000;
const REQUESTS_AT_ONCE = 16;
export const ACTIVITY_STARTED = 2;

interface Execution {
  workflowId: string;
  runId: string;
}

/**
 * Starts again the workflows that Postgres still needs and Temporal no longer runs.
 * The worker does this itself, because any workflow that did it could be terminated too.
 */
export class WorkflowRestarter {
  private stoppedExecutions = new Set<string>();
  private missingWorkflows = new Set<string>();

  constructor(
    private readonly db: Db,
    private readonly client: Client,
    private readonly epoch: string,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    await this.client.withAbortSignal(signal, () =>
      Promise.all([
        this.keepReplacingRetired(signal),
        repeat('look for stopped workflows', STOPPED_EVERY_MS, signal, () => this.wakeStopped()),
        repeat('look for missing workflows', MISSING_EVERY_MS, signal, () => this.wakeMissing()),
      ]),
    );
  }

  /**
   * The quick look, which costs one empty list while all is well. It also finds a reset, which terminates the old
   * execution. The new one may be asleep on an outdated plan, so it is woken too.
   */
  async wakeStopped(): Promise<void> {
    const since = new Date(Date.now() - STOPPED_WITHIN_MS).toISOString();
    const stopped = await this.list(
      `ExecutionStatus IN ('Terminated', 'Canceled', 'Failed', 'TimedOut') AND CloseTime > '${since}'`,
    );
    const fresh = stopped.filter(({ runId }) => !this.stoppedExecutions.has(runId));
    const ids = new Set(fresh.map(({ workflowId }) => workflowId));
    if (ids.size > 0)
      await this.wake((await neededWorkflows(this.db, JOBS)).filter((one) => ids.has(this.idOf(one))));
    this.stoppedExecutions = new Set(stopped.map(({ runId }) => runId));
  }

  /**
   * The full comparison, which also finds a workflow that was deleted, or stopped while no worker ran.
   * One that is only just starting or ending is missing too, so it must be missing twice in a row.
   */
  async wakeMissing(): Promise<void> {
    const running = new Set(
      (await this.list(`ExecutionStatus = 'Running'`)).map(({ workflowId }) => workflowId),
    );
    const missing = (await neededWorkflows(this.db, JOBS)).filter((one) => !running.has(this.idOf(one)));
    await this.wake(missing.filter((one) => this.missingWorkflows.has(this.idOf(one))));
    this.missingWorkflows = new Set(missing.map((one) => this.idOf(one)));
  }

  /**
   * After an upgrade, terminates the workflows of older versions and starts them again from Postgres. One whose
   * activity is still at work, as on an old worker that is finishing a write, is left until that has ended.
   */
  async replaceRetired(): Promise<void> {
    const retired = await this.list(`ExecutionStatus = 'Running'`, RETIRED_TASK_QUEUES);
    let count = 0;
    const terminate = async ({ workflowId, runId }: Execution): Promise<void> => {
      const handle = this.client.workflow.getHandle(workflowId, runId);
      const { raw } = await handle.describe();
      if (raw.pendingActivities?.some(({ state }) => state === ACTIVITY_STARTED)) return;
      await handle.terminate('Nocturne was upgraded. A new execution goes on from Postgres.');
      count++;
    };
    await pLimit(REQUESTS_AT_ONCE).map(retired, (one) => wasRunning(terminate(one)));
    if (count === 0) return;
    // All are woken, because the old executions may have received signals that were meant for their successors.
    await wakeAll(this.db, await neededWorkflows(this.db, JOBS));
    log.info({ count }, 'restarted the workflows of an older version');
  }

  private async keepReplacingRetired(signal: AbortSignal): Promise<void> {
    do {
      await this.replaceRetired().catch((error: unknown) =>
        log.warn({ reason: messageOf(error) }, 'cannot restart the workflows of an older version'),
      );
    } while (await sleepUnlessAborted(STOPPED_EVERY_MS, signal));
  }

  private async wake(addresses: WorkflowAddress[]): Promise<void> {
    if (addresses.length === 0) return;
    await wakeAll(this.db, addresses);
    const first = addresses.slice(0, 20).map(workflowIdOf);
    log.warn({ count: addresses.length, first }, 'woke workflows that had been stopped');
  }

  private idOf(address: WorkflowAddress): string {
    return inEpoch(workflowIdOf(address), this.epoch);
  }

  private list(condition: string, taskQueues = [TASK_QUEUE]): Promise<Execution[]> {
    const names = taskQueues.map((name) => `'${inEpoch(name, this.epoch)}'`).join(', ');
    const query = `TaskQueue IN (${names}) AND ${condition}`;
    return this.client.withDeadline(Date.now() + DEADLINE_MS, async () => {
      const executions = [];
      for await (const { workflowId, runId } of this.client.workflow.list({ query, pageSize: PAGE_SIZE })) {
        executions.push({ workflowId, runId });
      }
      return executions;
    });
  }
}
