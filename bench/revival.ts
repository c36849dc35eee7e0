import { Client, Connection } from '@temporalio/client';
import pLimit from 'p-limit';
import { ROOT_ID } from '../core/estate/objects';
import { migrate } from '../core/store/migrate';
import { neededWorkflows } from '../engine/upkeep/unfinished';
import { JOBS } from '../features';
import { FIRST_EPOCH } from '../temporal/epochs';
import { TASK_QUEUE, workflowIdOf } from '../temporal/names';
import { WorkflowRestarter } from '../workers/workflow-restarter';
import { atEnd, report, startServers, until } from './support';

const ROWS = 10_000;

/** What a worker's two looks for stopped workflows cost with 10,000 unfinished rows, each with a running workflow. */
export async function run(): Promise<void> {
  const { env, db } = await startServers();
  const connection = await Connection.connect({ address: env.TEMPORAL_ADDRESS });
  atEnd(() => connection.close());
  const client = new Client({ connection });
  await migrate(db);
  await db.run`
    insert into maintenance (object_id, reason, starts_at, ends_at)
    select ${ROOT_ID}, 'Upgrade', now() + interval '1 day', now() + interval '2 days' from generate_series(1, ${ROWS})`;
  const needed = await neededWorkflows(db, JOBS);
  await pLimit(16).map(needed, (address) =>
    client.workflow.start(address.workflow, { workflowId: workflowIdOf(address), taskQueue: TASK_QUEUE }),
  );
  await until(async () => (await client.workflow.count()).count === needed.length, 1000);

  const revival = new WorkflowRestarter(db, client, FIRST_EPOCH);
  const timed = (look: () => Promise<void>) => async (): Promise<number> => {
    const began = performance.now();
    await look();
    return performance.now() - began;
  };
  await report(
    'The quick look',
    5,
    timed(() => revival.wakeStopped()),
  );
  await report(
    'The full comparison',
    5,
    timed(() => revival.wakeMissing()),
  );
  console.log(
    `${(await db.all`select from outbox`).length} of ${needed.length} workflows were woken needlessly`,
  );
}
