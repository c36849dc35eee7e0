import { Connection, WorkflowClient } from '@temporalio/client';
import type { Database } from '../core/store/db';
import { addHost, compare, type InstantModel, inTurns, onHost, report, type Servers } from './support';
import {
  type Agent,
  type CallFor,
  outputFor,
  readNote,
  startLangGraph,
  startRig,
  timeSteps,
} from './support/agents';

const STORED_RUNS = 5;

const readOverSsh: CallFor = (step) => onHost(`cat /var/log/${step}`);

/** Tables, indexes and dead rows alike, as they lie on disk. */
async function growthOf(db: Database, work: () => Promise<unknown>): Promise<number> {
  const size = async (): Promise<number> =>
    (
      await db.one<{
        bytes: number;
      }>`select sum(pg_total_relation_size(relid))::bigint as bytes from pg_stat_user_tables`
    ).bytes;
  const before = await size();
  for (let run = 0; run < STORED_RUNS; run++) await work();
  return ((await size()) - before) / STORED_RUNS;
}

/** The histories of the latest run and its task. */
async function historyBytes(servers: Servers): Promise<number> {
  const { id, subjectId } = await servers.db.one<{ id: number; subjectId: number }>`
    select id, subject_id from runs order by id desc limit 1`;
  const workflowIds = [`task-${subjectId}`, `run-${id}`];
  const connection = await Connection.connect({ address: servers.env.TEMPORAL_ADDRESS });
  const client = new WorkflowClient({ connection });
  const described = await Promise.all(workflowIds.map((id) => client.getHandle(id).describe()));
  await connection.close();
  return described.reduce((total, { historySize = 0 }) => total + historySize, 0);
}

async function countExtensions(model: InstantModel, agent: Agent, steps: number): Promise<void> {
  const bodies: string[] = [];
  model.script = (body) =>
    bodies.push(body.toString()) > steps ? { text: 'Done.' } : { calls: [readNote(bodies.length)] };
  await agent.run();
  // A request ends by closing its list of messages, and itself.
  const extending = bodies
    .slice(1)
    .filter((body, last) => body.startsWith(bodies[last]?.slice(0, -2) ?? '-'));
  console.log(
    `Requests in a run of ${steps} steps that extend the last byte for byte: ${extending.length} of ${steps}`,
  );
}

/** Whether a step costs more as its run grows, and how much a run stores. */
export async function run(): Promise<void> {
  const rig = await startRig();
  const { servers, model, client, nocturne } = rig;
  await addHost(client, (command) => outputFor(Number(command.split('/').at(-1))));
  const [graph, deltas] = [await startLangGraph(rig), await startLangGraph(rig, { deltas: true })];
  const timed = (agent: Agent, steps: number) => (): Promise<number> => timeSteps(model, agent, steps);
  for (const agent of [nocturne, graph, deltas]) await inTurns(5, { warm: timed(agent, 60) });

  const at200 = await inTurns(5, {
    ours: timed(nocturne, 200),
    baseline: timed(graph, 200),
    deltas: timed(deltas, 200),
    at10: timed(nocturne, 10),
  });
  compare('A step of 200, against LangGraph', { ...at200, unit: 'ms', target: 2 });
  compare('A step of 200, against its experimental delta channel', {
    ours: at200.ours,
    baseline: at200.deltas,
    unit: 'ms',
  });
  compare('A step of 200, against ours of 10', {
    ours: at200.ours,
    baseline: at200.at10,
    unit: 'ms',
    target: 1 / 1.3,
  });
  for (const steps of [10, 60, 200]) {
    await report(`A step of ${steps} that reads 4 KB over SSH`, 3, () =>
      timeSteps(model, nocturne, steps, readOverSsh),
    );
  }

  const ours = ((await growthOf(servers.db, timed(nocturne, 60))) + (await historyBytes(servers))) / 1000;
  const storedBy = async (agent: Agent): Promise<number> =>
    (await growthOf(agent.db, timed(agent, 60))) / 1000;
  compare('Stored for 60 steps, against LangGraph', {
    ours,
    baseline: await storedBy(graph),
    unit: 'KB',
    target: 25,
  });
  compare('Stored for 60 steps, against its delta channel', {
    ours,
    baseline: await storedBy(deltas),
    unit: 'KB',
  });
  await countExtensions(model, nocturne, 20);
}
