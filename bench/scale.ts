import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { ApiClient } from '../cli/client';
import type { Database } from '../core/store/db';
import { freePort } from '../embedded/ports';
import { storm } from './storm';
import {
  addHost,
  configFile,
  type InstantReply,
  logIn,
  onHost,
  report,
  secondsOf,
  startInstantModel,
  startProcess,
  startServers,
  startTask,
  timeApproval,
  timeFirstToken,
  until,
} from './support';

const OPERATORS = 1000;
const APPROVALS_A_TASK = 10;
const IDLE_MS = 60_000;
const TICK_MS = 10;
const PERSONA = 'Watch the benchmark.';

/** Operators go back to sleep, a task asks for ten changes, and a chat is greeted. */
function answer(body: Buffer): InstantReply {
  if (body.includes(PERSONA)) {
    const report = { explanation: 'All is quiet.', nextRunSeconds: 3600, onlyIfChanged: true };
    return { calls: [{ name: 'finish-iteration', arguments: report }] };
  }
  if (!body.includes('This is iteration')) return { text: 'Hello.' };
  return { calls: Array.from({ length: APPROVALS_A_TASK }, (_, n) => onHost(`touch /tmp/${n}`)) };
}

function usageOf(pids: number[]): { megabytes: number; cpuMs: number } {
  const usage = { megabytes: 0, cpuMs: 0 };
  for (const pid of pids) {
    const [, kilobytes] = /^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8')) ?? [];
    const [userTicks, systemTicks] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15);
    usage.megabytes += Number(kilobytes) / 1000;
    usage.cpuMs += (Number(userTicks) + Number(systemTicks)) * TICK_MS;
  }
  return usage;
}

/** Until no run is at work or waits for a place, and the outbox is empty. Returns the most runs seen at work. */
async function settling(db: Database): Promise<number> {
  let most = 0;
  await until(async () => {
    const { running, busy } = await db.one<{ running: number; busy: boolean }>`
      select count(*) filter (where state = 'running') as running,
        count(*) > 0 or exists (select from outbox) or exists (select from operators where alerted or iteration = 0) as busy
      from runs where ended_at is null and state <> 'waiting'`;
    most = Math.max(most, running);
    return !busy;
  }, 500);
  return most;
}

async function load(clients: ApiClient[], db: Database): Promise<void> {
  const numbers = Array.from({ length: OPERATORS }, (_, n) => n);
  const took = await secondsOf(async () => {
    await pLimit(4).map(numbers, async (n) => {
      const client = clients[n % clients.length] as ApiClient;
      await client.call('create-operator', {
        name: `Operator ${n}`,
        enabled: true,
        minInterval: 60,
        personaPrompt: PERSONA,
      });
      await startTask(client);
    });
    await until(
      async () =>
        (await db.column<number>`select count(*) from approvals`)[0] === OPERATORS * APPROVALS_A_TASK,
      1000,
    );
    await settling(db);
  });
  console.log(
    `${OPERATORS} operators have had an iteration and ${OPERATORS * APPROVALS_A_TASK} approvals are pending after ${took}`,
  );
}

export async function run(): Promise<void> {
  const [servers, model] = [await startServers(), await startInstantModel()];
  const { db } = servers;
  model.script = answer;
  const env = {
    ...servers.env,
    NOCTURNE_SECRET_KEY: randomBytes(32).toString('hex'),
    NOCTURNE_CONFIG: configFile(model.config),
  };
  const ports = [await freePort(), await freePort()];
  const roles = [...ports.map((port) => ['api', '--port', String(port)]), ['worker'], ['worker']];
  const pids = (await Promise.all(roles.map((role) => startProcess(role, env)))).map(({ pid }) => pid);
  const clients = (await Promise.all(ports.map(logIn))) as [ApiClient, ApiClient];
  const [client] = clients;
  const host = await addHost(client);
  await load(clients, db);

  // Temporal is still working off the timers of the load, and Node has yet to give memory back.
  await sleep(IDLE_MS / 2);
  const before = usageOf(pids);
  await sleep(IDLE_MS);
  const { megabytes, cpuMs } = usageOf(pids);
  const share = (100 * (cpuMs - before.cpuMs)) / IDLE_MS;
  console.log(
    `Two APIs and two workers at rest: ${megabytes.toFixed(0)} MB and ${share.toFixed(1)}% of a core in all`,
  );

  const firsts = await db.column<number>`select min(id) from approvals group by run_id order by random()`;
  await report('Approval to the command reaching the device', 21, () =>
    timeApproval(client, host, firsts.pop() ?? 0),
  );
  await report('Chat: message to first token at the client', 21, () => timeFirstToken(client));

  const countRuns = async (): Promise<number> =>
    (await db.one<{ count: number }>`select count(*) from runs`).count;
  const runsBefore = await countRuns();
  await storm(clients, db, 'LinkDown', 100);
  const most = await settling(db);
  console.log(`They started ${(await countRuns()) - runsBefore} runs, at most ${most} at a time`);
}
