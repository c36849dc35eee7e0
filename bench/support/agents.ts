import { createHash, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { ApiClient } from '../../cli/client';
import type { Database } from '../../core/store/db';
import { langGraphModules } from '../baselines/install';
import { startBaseline } from '../baselines/process';
import { installHolmes } from '../exam/holmes';
import { scratchFolder } from './clean-up';
import { type InstantModel, type InstantReply, startInstantModel } from './instant-model';
import { type Servers, startServers } from './servers';
import { startSubject } from './subject';
import { completionOf, startTask } from './work';

const LONGEST_RUN = 200;

/** Nocturne or a baseline. `run` starts that many runs at once, and waits until all have ended. */
export interface Agent {
  run(count?: number): Promise<unknown>;
  db: Database;
}

export type CallFor = (step: number) => NonNullable<InstantReply['calls']>[number];

export interface Rig {
  servers: Servers;
  model: InstantModel;
  client: ApiClient;
  nocturne: Agent;
}

/** 4 KB of interface counters, different for each step. It compresses about as well as real output. */
export function outputFor(step: number): string {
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

export const readNote: CallFor = (step) => ({ name: 'get-object-ai-data', arguments: noteFor(step) });

/** Starts Nocturne with the notes that each step reads, and with limits that let long runs and many runs go on. */
export async function startRig(): Promise<Rig> {
  const [servers, model] = [await startServers(), await startInstantModel()];
  const { client } = await startSubject(model, servers.env);
  await client.call('change-setting', { name: 'AI.MaxBackgroundIterations', value: 1000 });
  await client.call('change-setting', { name: 'AI.MaxBackgroundRuns', value: 1000 });
  await client.call('change-setting', { name: 'AI.MaxRunTokens', value: 1e9 });
  for (let step = 0; step < LONGEST_RUN; step++) {
    const { object, key } = noteFor(step);
    if (step < 4) await client.call('create-object', { class: 'container', name: object });
    await client.call('set-object-ai-data', { object, key, value: outputFor(step) });
  }

  const run = async (count = 1): Promise<void> => {
    const tasks = await Promise.all(Array.from({ length: count }, () => startTask(client)));
    for (const task of tasks) await completionOf(client, task);
  };
  return { servers, model, client, nocturne: { run, db: servers.db } };
}

async function startAgent(
  { servers, model }: Rig,
  name: string,
  [program, file]: [string, string],
  env: NodeJS.ProcessEnv = {},
): Promise<Agent> {
  const db = await servers.createDatabase(name);
  await db.run`create table notes (object text, key text, value text, primary key (object, key))`;
  for (let step = 0; step < LONGEST_RUN; step++) {
    const { object, key } = noteFor(step);
    await db.run`insert into notes values (${object}, ${key}, ${outputFor(step)})`;
  }
  const start = startBaseline([program, join(__dirname, '../baselines', file)], {
    ...servers.env,
    ...env,
    MODEL_URL: model.url,
    DATABASE_URL: db.url,
  });
  return { run: (count = 1) => start(Array.from({ length: count }, () => randomUUID())), db };
}

export function startTemporalLoop(rig: Rig): Promise<Agent> {
  return startAgent(rig, 'loop', [process.execPath, 'temporal-loop.js']);
}

export function startLangGraph(rig: Rig, { deltas = false } = {}): Promise<Agent> {
  return startAgent(rig, deltas ? 'deltas' : 'graph', [process.execPath, 'langgraph.js'], {
    NODE_PATH: langGraphModules(),
    DELTAS: deltas ? '1' : undefined,
  });
}

export async function startHolmes(rig: Rig): Promise<Agent> {
  return startAgent(rig, 'holmes', [await installHolmes(), 'holmes_loop.py'], {
    HOME: scratchFolder(),
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    OVERRIDE_MAX_CONTENT_SIZE: '2000000',
    OVERRIDE_MAX_OUTPUT_TOKEN: '8192',
  });
}

/** The mean time between a run's requests, as the model sees them. */
export async function timeSteps(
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
  await agent.run();
  if (lastSize < steps * 4000) throw new Error('The last request does not hold every result');
  return ((times.at(-1) ?? 0) - (times[0] ?? 0)) / steps;
}
