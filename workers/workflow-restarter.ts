import type { Client } from '@temporalio/client';
import { logger } from '../core/common/log';
import type { Db } from '../core/store/db';
import { wakeAll } from '../core/store/outbox';
import { neededWorkflows } from '../engine/upkeep/unfinished';
import { inEpoch } from '../temporal/epochs';
import { TASK_QUEUE, type WorkflowAddress, workflowIdOf } from '../temporal/names';
import { repeat } from './background';

const log = logger('revival');

const STOPPED_EVERY_MS = 5000;
/** Far longer than the time between two looks, as Temporal's list lags and its clock may differ. */
const STOPPED_WITHIN_MS = 60_000;
const MISSING_EVERY_MS = 30_000;
const PAGE_SIZE = 1000;
const DEADLINE_MS = 30_000;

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
      await this.wake((await neededWorkflows(this.db)).filter((one) => ids.has(this.idOf(one))));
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
    const missing = (await neededWorkflows(this.db)).filter((one) => !running.has(this.idOf(one)));
    await this.wake(missing.filter((one) => this.missingWorkflows.has(this.idOf(one))));
    this.missingWorkflows = new Set(missing.map((one) => this.idOf(one)));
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

  private list(condition: string): Promise<{ workflowId: string; runId: string }[]> {
    const query = `TaskQueue = '${inEpoch(TASK_QUEUE, this.epoch)}' AND ${condition}`;
    return this.client.withDeadline(Date.now() + DEADLINE_MS, async () => {
      const executions = [];
      for await (const { workflowId, runId } of this.client.workflow.list({ query, pageSize: PAGE_SIZE })) {
        executions.push({ workflowId, runId });
      }
      return executions;
    });
  }
}
