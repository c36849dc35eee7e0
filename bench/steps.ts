import { createHash, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Connection, WorkflowClient } from '@temporalio/client';
import type { ApiClient } from '../cli/client';
import type { Database } from '../core/store/db';
import { langGraphModules } from './baselines/install';
import { startBaseline } from './baselines/process';
import {
  addHost,
  compare,
  type InstantModel,
  type InstantReply,
  inTurns,
  onHost,
  report,
  runTask,
  type Servers,
  startInstantModel,
  startServers,
  startSubject,
} from './support';

const LONGEST_RUN = 200;
const STORED_RUNS = 5;

type Agent = () => Promise<unknown>;
type CallFor = (step: number) => NonNullable<InstantReply['calls']>[number];

/** 4 KB of interface counters, different for each step. It compresses about as well as real output. */
function outputFor(step: number): string {
  const lines = Array.from({ length: 48 }, (_, port) => {
    const noise = createHash('sha256').update(`${step} ${port}`).digest();
    const [packets, bytes, errors] = [noise.readUIntBE(0, 4), noise.readUIntBE(4, 5), noise.readUInt8(9)];
    return `GigabitEthernet1/0/${port + 1} is up, ${packets} packets input, ${bytes} bytes, ${errors} input errors`;
  });
  return lines.join('\n').slice(0, 4096);
}

function noteFor(step: number): { object: string; key: string } {
  return { object: `notes-${step % 4}`, key: `step-${step}` };
}

const readNote: CallFor = (step) => ({ name: 'get-object-ai-data', arguments: noteFor(step) });
const readOverSsh: CallFor = (step) => onHost(`cat /var/log/${step}`);

async function prepareNocturne(client: ApiClient): Promise<void> {
  await client.call('change-setting', { name: 'AI.MaxBackgroundIterations', value: 1000 });
  await client.call('change-setting', { name: 'AI.MaxRunTokens', value: 1e9 });
  for (let step = 0; step < LONGEST_RUN; step++) {
    const { object, key } = noteFor(step);
    if (step < 4) await client.call('create-object', { class: 'container', name: object });
    await client.call('set-object-ai-data', { object, key, value: outputFor(step) });
  }

  await addHost(client, (command) => outputFor(Number(command.split('/').at(-1))));
}

async function startAgent(
  servers: Servers,
  { name, file, env }: { name: string; file: string; env: NodeJS.ProcessEnv },
): Promise<{ agent: Agent; db: Database }> {
  const db = await servers.createDatabase(name);
  await db.run`create table notes (object text, key text, value text, primary key (object, key))`;
  for (let step = 0; step < LONGEST_RUN; step++) {
    const { object, key } = noteFor(step);
    await db.run`insert into notes values (${object}, ${key}, ${outputFor(step)})`;
  }
  const start = startBaseline([process.execPath, join(__dirname, 'baselines', file)], {
    ...servers.env,
    ...env,
    DATABASE_URL: db.url,
  });
  return { agent: () => start(randomUUID()), db };
}

/** The mean time between a run's requests, as the model sees them. */
async function timeSteps(
  model: InstantModel,
  agent: Agent,
  steps: number,
  callFor = readNote,
): Promise<number> {
  const times: number[] = [];
  let lastSize = 0;
  model.script = ({ length }) => {
    lastSize = length;
    return times.push(performance.now()) > steps ? { text: 'Done.' } : { calls: [callFor(times.length - 1)] };
  };
  await agent();
  if (lastSize < steps * 4000) throw new Error('The last request does not hold every result');
  return ((times.at(-1) ?? 0) - (times[0] ?? 0)) / steps;
}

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

async function historyBytes(servers: Servers, workflowIds: string[]): Promise<number> {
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
  await agent();
  // A request ends by closing its list of messages, and itself.
  const extending = bodies
    .slice(1)
    .filter((body, last) => body.startsWith(bodies[last]?.slice(0, -2) ?? '-'));
  console.log(
    `Requests in a run of ${steps} steps that extend the last byte for byte: ${extending.length} of ${steps}`,
  );
}

export async function run(): Promise<void> {
  const [servers, model] = [await startServers(), await startInstantModel()];
  const { client } = await startSubject(model, servers.env);
  await prepareNocturne(client);
  let workflowIds: string[] = [];
  const nocturne: Agent = async () => {
    const task = await runTask(client);
    workflowIds = [`task-${task.id}`, `run-${task.runs[0]?.id}`];
  };
  const env = { MODEL_URL: model.url, NODE_PATH: langGraphModules() };
  const loop = await startAgent(servers, { name: 'loop', file: 'temporal-loop.js', env });
  const graph = await startAgent(servers, { name: 'graph', file: 'langgraph.js', env });
  const deltas = await startAgent(servers, {
    name: 'deltas',
    file: 'langgraph.js',
    env: { ...env, DELTAS: '1' },
  });
  const timed = (agent: Agent, steps: number) => (): Promise<number> => timeSteps(model, agent, steps);
  for (const agent of [nocturne, loop.agent, graph.agent, deltas.agent])
    await inTurns(5, { warm: timed(agent, 60) });

  const at60 = await inTurns(7, {
    ours: timed(nocturne, 60),
    baseline: timed(loop.agent, 60),
    graph: timed(graph.agent, 60),
  });
  compare('A step of 60, against a plain Temporal loop', { ...at60, unit: 'ms', target: 2 });
  compare('A step of 60, against LangGraph', { ours: at60.ours, baseline: at60.graph, unit: 'ms' });
  const at200 = await inTurns(5, {
    ours: timed(nocturne, 200),
    baseline: timed(graph.agent, 200),
    deltas: timed(deltas.agent, 200),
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

  const ours =
    ((await growthOf(servers.db, timed(nocturne, 60))) + (await historyBytes(servers, workflowIds))) / 1000;
  const storedBy = async ({ db, agent }: typeof graph): Promise<number> =>
    (await growthOf(db, timed(agent, 60))) / 1000;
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
