import { join } from 'node:path';
import { Client } from '@temporalio/client';
import {
  DefaultLogger,
  makeTelemetryFilterString,
  NativeConnection,
  Runtime,
  Worker,
} from '@temporalio/worker';
import { createActivities } from '../activities';
import { messageOf, Refusal } from '../core/common/errors';
import { logger } from '../core/common/log';
import { currentEpoch } from '../core/store/epoch';
import { wakeAll } from '../core/store/outbox';
import type { Services } from '../engine/gate/operation';
import { systemWorkflows } from '../engine/upkeep/unfinished';
import { FEATURES, JOBS } from '../features';
import type { TemporalOptions } from '../temporal/connection';
import { inEpoch } from '../temporal/epochs';
import { TASK_QUEUE } from '../temporal/names';
import { watchAlarms } from './alarm-watch';
import { createCheckIn, dispatchOutbox, keepCheckingIn } from './dispatcher';
import { claimIdentity, takeOverFromDeadWorkers } from './takeover';
import { WorkflowRestarter } from './workflow-restarter';

const log = logger('temporal');
/** How long a shutdown waits for writes that depend on their connection. docker-compose.yml must allow for it. */
const WRITE_GRACE = '5 minutes';

/**
 * The SDK ends workflow code that runs for 5 s, and Node then crashes (nodejs/node#38503). Ours never runs that long
 * unless the whole process was paused, which must not cost it the writes that it is sending. The option is not public.
 */
const NO_WORKFLOW_CODE_TIMEOUT = { isolateExecutionTimeout: '1 day' };

export interface RunningWorker {
  /** Rejects if the worker dies by itself. */
  finished: Promise<void>;
  stop(): Promise<void>;
}

/** The SDK allows one runtime for each process. Signals are ours to handle, so that things stop in order. */
function installRuntime(): void {
  Runtime.install({
    shutdownSignals: [],
    logger: new DefaultLogger('WARN', ({ level, message, meta }) => {
      // The SDK warns of every retried activity and failed run. Their real causes are recorded where they arose.
      // A failed run throws a bare code with no stack, unlike a fault in workflow code.
      const isKnown =
        message === 'Activity failed' || (message === 'Workflow failed' && meta?.error?.stack === '');
      const severity = isKnown ? 'debug' : level === 'ERROR' ? 'error' : 'warn';
      log[severity]({ workflowId: meta?.workflowId, err: meta?.error }, message);
    }),
    telemetryOptions: { logging: { filter: makeTelemetryFilterString({ core: 'ERROR' }), forward: {} } },
  });
}

export async function startWorker(
  services: Services,
  { namespace, connection: options }: TemporalOptions,
): Promise<RunningWorker> {
  installRuntime();
  const connection = await NativeConnection.connect(options).catch((error: unknown) => {
    throw new Refusal('unavailable', `Cannot reach Temporal at ${options.address}: ${messageOf(error)}`);
  });
  const client = new Client({ connection, namespace });
  const checkIn = createCheckIn(services, client);
  await checkIn();
  const epoch = await currentEpoch(services.db);
  const stopping = new AbortController();

  const worker = await Worker.create({
    connection,
    namespace,
    identity: await claimIdentity(services.leases, stopping.signal),
    taskQueue: inEpoch(TASK_QUEUE, epoch),
    workflowBundle: { codePath: join(__dirname, '../workflow-bundle.js') },
    activities: createActivities(services),
    // Together with the heartbeat timeout, these bound how long a dead worker holds up a run.
    stickyQueueScheduleToStartTimeout: '2s',
    maxHeartbeatThrottleInterval: '1s',
    maxCachedWorkflows: 500,
    ...NO_WORKFLOW_CODE_TIMEOUT,
    // Admission bounds the real work; these only have to stay out of its way.
    maxConcurrentActivityTaskExecutions: 1000,
    // Model calls and reads are cut off at once and retried later, and jobs are left to run.
    shutdownForceTime: WRITE_GRACE,
  });
  await wakeAll(services.db, systemWorkflows(JOBS));
  for (const { onWorkerStart } of FEATURES) await onWorkerStart?.(services.db);

  const loops = [
    dispatchOutbox(services, client, epoch, stopping.signal),
    keepCheckingIn(checkIn, stopping.signal),
    watchAlarms(services, stopping.signal),
    new WorkflowRestarter(services.db, client, epoch).run(stopping.signal),
    takeOverFromDeadWorkers(services, client, epoch, stopping.signal).catch((error: unknown) =>
      log.warn(
        { reason: messageOf(error) },
        'cannot take over from dead workers, so their activities will time out',
      ),
    ),
  ];
  const finished = worker.run();
  return {
    finished,
    async stop() {
      stopping.abort();
      if (worker.getState() === 'RUNNING') worker.shutdown();
      services.devices.leaveJobs();
      await Promise.allSettled([finished, ...loops]);
      await connection.close().catch(() => {});
    },
  };
}
