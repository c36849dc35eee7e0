import { randomUUID } from 'node:crypto';
import { sql } from '../../core/store/sql';
import { findUnfinished, neededWorkflows } from '../../engine/upkeep/unfinished';
import { JOBS } from '../../features';
import { workflowIdOf } from '../../temporal/names';
import { WorkflowRestarter } from '../../workers/workflow-restarter';
import { ADD_NTP, changeTools } from '../changes/support';
import { startReceiver } from '../messages/receiver';
import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { finish, replies, ssh, useNocturne } from '../support/nocturne';

const PROMISED_MS = 120_000;
const RESTART = 'sudo systemctl restart nginx';
jest.setTimeout(2 * PROMISED_MS);

const nocturne = useNocturne();
const handleOf = (id: string) => nocturne.temporal.workflow.getHandle(id);
const needed = async () => [...new Set((await neededWorkflows(nocturne.db, JOBS)).map(workflowIdOf))];
const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString();
let work: Awaited<ReturnType<typeof startWorkOfEveryKind>>;

/** All of it waits for a person or a distant time, so none of it is overdue and nothing else would wake it. */
async function startWorkOfEveryKind() {
  const { admin, db, ok } = nocturne;
  const host = await nocturne.addHost();
  const receiver = await startReceiver(() => ({ status: 429, headers: { 'Retry-After': '3600' } }));
  await ok(admin.post('/v1/channels', { name: 'hook', destination: { kind: 'webhook', url: receiver.url } }));
  const restart = replies({ calls: [ssh(host.name, RESTART)] });
  const [task, otherTask] = [await nocturne.task(restart), await nocturne.task(restart)];
  await Promise.all([task.approval(), otherTask.approval()]);
  await ok(admin.put('/v1/settings/AI.ChatTimeout', { value: 3600 }));
  const chat = await openChat(nocturne, restart);
  await chat.send();

  const operator = nocturne.script(() => finish('Quiet.'));
  await ok(admin.post('/v1/operators', { name: operator.tag, enabled: true, minInterval: 3600 }));
  await ok(
    admin.post('/v1/agents', { name: 'triage', prompt: 'x', autoTriage: true, triageHoldSeconds: 1800 }),
  );
  await ok(admin.put('/v1/settings/Incidents.AnalysisDelaySeconds', { value: 3600 }));
  await ok(
    admin.post('/v1/event-rules', { name: 'All', events: ['SYS_ALARM_RAISED'], incident: { analyze: true } }),
  );
  await ok(admin.post('/v1/intake/generic', { name: 'Down', node: host.name, severity: 'critical' }));

  const { addRouter, approved } = changeTools(nocturne);
  await approved([await addRouter('ios')], {
    ...ADD_NTP.ios,
    window: { from: inHours(1), until: inHours(2) },
  });
  await ok(
    admin.post('/v1/maintenance', { object: host.name, reason: 'Upgrade', minutes: 5, startAt: inHours(1) }),
  );
  await ok(admin.post('/v1/sources', { name: 'netbox', kind: 'netbox', url: nocturne.url, syncMinutes: 60 }));
  const metric = { node: host.name, name: 'load', origin: 'ssh', command: 'uptime', intervalSeconds: 3600 };
  await ok(admin.post('/v1/metrics', { ...metric, detectAnomalies: true }));

  // A chat's workflow only starts its run, so Postgres does not need it.
  const kinds =
    'run task operator approval change triage maintenance notification sync collect profile analyses events poll upkeep paging snapshots'.split(
      ' ',
    );
  await eventually(async () => {
    expect(new Set((await neededWorkflows(db, JOBS)).map(({ workflow }) => workflow))).toEqual(
      new Set(kinds),
    );
    return (await db.all`select from approvals where state = 'pending'`).length === 3 && operator.requests[0];
  });
  await eventually(async () => !(await db.first`select from operators where current_run_id is not null`));
  return { host, task, otherTask, chat };
}

/** The present execution, once a worker has taken it up. */
async function runningExecution(id: string) {
  const [{ status, runId }, { events }] = await Promise.all([
    handleOf(id).describe(),
    handleOf(id).fetchHistory(),
  ]);
  const tasks = events!.filter((event) => event.workflowTaskCompletedEventAttributes);
  if (status.name !== 'RUNNING' || tasks.length === 0) throw new Error(`${id} is ${status.name}`);
  return { runId, lastTaskId: tasks.at(-1)!.eventId, events: events! };
}

type Execution = Awaited<ReturnType<typeof runningExecution>>;

/** Stops each workflow, and waits until each has another execution that was woken. */
async function expectRevival(
  what: string,
  ids: string[],
  stop: (id: string, old: Execution) => Promise<unknown>,
) {
  const executions = await Promise.all(ids.map((id) => eventually(() => runningExecution(id))));
  const began = new Date();
  await Promise.all(ids.map((id, index) => stop(id, executions[index])));
  for (const [index, id] of ids.entries()) {
    await eventually(
      async () => {
        const { runId, events } = await runningExecution(id);
        // A run may instead be started by its parent, which was woken before it.
        const isChild =
          what !== 'reset' && events[0].workflowExecutionStartedEventAttributes?.parentWorkflowExecution;
        const wake = events.findLast((event) => event.workflowExecutionSignaledEventAttributes);
        const isWoken = Number(wake?.eventTime?.seconds) >= Math.floor(+began / 1000);
        if (runId === executions[index].runId || !(isWoken || isChild))
          throw new Error(`${id} was not woken`);
        return true;
      },
      PROMISED_MS - (Date.now() - +began),
    );
  }
  console.log(`${what}: ${ids.length} workflows were running again after ${Date.now() - +began} ms`);
}

beforeAll(async () => {
  work = await startWorkOfEveryKind();
});

test('while all is well, nothing is woken', async () => {
  await eventually(async () => Promise.all((await needed()).map(runningExecution)));
  const revival = new WorkflowRestarter(nocturne.db, nocturne.temporal, '');
  const wakesSoFar = () => nocturne.db.column`select last_value from outbox_id_seq`;
  await eventually(async () => {
    const before = await wakesSoFar();
    for (const _ of [1, 2]) await Promise.all([revival.wakeStopped(), revival.wakeMissing()]);
    expect(await wakesSoFar()).toEqual(before);
    return true;
  });
  expect(await findUnfinished(nocturne.db, JOBS, sql`due < now() - interval '1 minute'`)).toEqual([]);
});

test('a reset workflow is woken, though the signals that it had are not applied again', async () => {
  const reset = (workflowId: string, { runId, lastTaskId }: Execution) =>
    nocturne.temporal.workflowService.resetWorkflowExecution({
      namespace: nocturne.temporal.options.namespace,
      workflowExecution: { workflowId, runId },
      workflowTaskFinishEventId: lastTaskId,
      resetReapplyExcludeTypes: [1],
      requestId: randomUUID(),
    });
  await reset(`chat-${work.chat.id}`, await runningExecution(`chat-${work.chat.id}`));
  await expectRevival('reset', await needed(), reset);
});

test('a cancelled workflow is started again, and only a cancelled run stays cancelled', async () => {
  await handleOf(`chat-${work.chat.id}`).cancel();
  const ids = await needed();
  const others = ids.filter((id) => !id.startsWith('run-'));
  await expectRevival('cancel', others, (id) => handleOf(id).cancel());
  expect((await needed()).sort()).toEqual(ids.sort());

  await handleOf(`run-${await work.otherTask.runId()}`).cancel();
  await work.otherTask.until('cancelled');
});

test('a terminated workflow is started again', async () => {
  await expectRevival('terminate', await needed(), (id) => handleOf(id).terminate());
});

test('a deleted workflow is started again', async () => {
  const { workflowService, options } = nocturne.temporal;
  await expectRevival('delete', await needed(), (workflowId, { runId }) =>
    workflowService.deleteWorkflowExecution({
      namespace: options.namespace,
      workflowExecution: { workflowId, runId },
    }),
  );
});

test('after all that, the work ends as it would have', async () => {
  const { admin, db, ok } = nocturne;
  const { host, task } = work;
  for (const id of await db.column<number>`select id from approvals where state = 'pending'`)
    await nocturne.approve({ id });
  await task.until('completed');
  await eventually(async () => !(await ok(admin.get(`/v1/chats/${work.chat.id}`))).busy);
  expect(host.server.executed.filter((line) => line === RESTART)).toHaveLength(2);

  await ok(admin.post('/v1/intake/generic', { name: 'Fan', node: host.name, severity: 'critical' }));
  await eventually(async () => (await db.all`select from rule_firings`).length === 2);
});
