import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from '../cli/client';
import type { InputOf } from '../client';
import type { Database } from '../core/store/db';
import {
  compare,
  type InstantModel,
  median,
  startInstantModel,
  startServers,
  startSubject,
  until,
} from './support';

const HOUR_SECONDS = 3600;
const ALARMS = 21;

function finishWith(model: InstantModel, report: object, onCall: () => void): void {
  const input = { explanation: 'All is quiet.', nextRunSeconds: HOUR_SECONDS, ...report };
  model.script = () => {
    onCall();
    return { calls: [{ name: 'finish-iteration', arguments: input }] };
  };
}

async function addOperator(client: ApiClient, fields: InputOf<'create-operator'>): Promise<number> {
  return (await client.call('create-operator', { enabled: true, ...fields })).id;
}

async function untilAsleep(client: ApiClient, id: number, executions: number): Promise<void> {
  await until(async () => {
    const logged = await client.list('list-executions', { id });
    return logged.length >= executions;
  });
}

/** Nobody waits a day: after each wake-up the operator's stored times are moved back an hour. */
async function callsInAQuietDay(
  client: ApiClient,
  db: Database,
  model: InstantModel,
  report: object,
): Promise<number> {
  let calls = 0;
  finishWith(model, report, () => calls++);
  const id = await addOperator(client, { name: JSON.stringify(report) });
  for (let hour = 1; hour < 24; hour++) {
    await untilAsleep(client, id, hour);
    await db.run`
      update operators set asleep_since = asleep_since - interval '1 hour', last_ended_at = last_ended_at - interval '1 hour',
        last_full_look_at = last_full_look_at - interval '1 hour' where id = ${id}`;
    // Any edit makes it look at the clock again.
    await client.call('edit-operator', { id, description: `Hour ${hour}` });
  }
  await untilAsleep(client, id, 24);
  await client.call('delete-operator', { id });
  return calls;
}

async function timeAlarms(client: ApiClient, model: InstantModel): Promise<void> {
  let calledAt = 0;
  finishWith(model, { onlyIfChanged: true }, () => {
    calledAt = performance.now();
  });
  const id = await addOperator(client, { name: 'on alarms', minInterval: 1 });
  const [delays, sleeps]: [number[], number[]] = [[], []];
  for (let alarm = 1; alarm <= ALARMS; alarm++) {
    await untilAsleep(client, id, alarm);
    await sleep(1100);
    const { nextExecutionTime } = await client.call('get-operator', { id });
    sleeps.push(Date.parse(nextExecutionTime ?? '') - Date.now());
    const raisedAt = performance.now();
    await client.call('send-generic-alerts', {
      node: 'edge',
      severity: 'major',
      message: `Fan ${alarm} has stopped`,
    });
    await until(() => calledAt > raisedAt);
    delays.push(calledAt - raisedAt);
  }
  compare('Major alarm to the model call, against the next wake-up', {
    ours: median(delays),
    baseline: median(sleeps),
    unit: 'ms',
  });
  const worst = Math.round(Math.max(...delays));
  console.log(
    `The worst of ${ALARMS} alarms took ${worst} ms; target 2,000 ms: ${worst < 2000 ? 'met' : 'MISSED'}`,
  );
}

export async function run(): Promise<void> {
  const [{ env, db }, model] = [await startServers(), await startInstantModel()];
  const { client } = await startSubject(model, env);
  await client.call('create-object', { class: 'node', name: 'edge', address: '127.0.0.1' });
  compare("An operator's quiet day, against an iteration every hour", {
    ours: await callsInAQuietDay(client, db, model, { onlyIfChanged: true }),
    baseline: await callsInAQuietDay(client, db, model, {}),
    unit: 'calls',
    target: 5,
  });
  await timeAlarms(client, model);
}
