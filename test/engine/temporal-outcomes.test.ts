import { defaultPayloadConverter } from '@temporalio/common';
import { wake } from '../../core/store/outbox';
import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { closedAs, historyText } from '../support/histories';
import { call, finish, hang, replies, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const handleOf = (workflowId: string) => nocturne.temporal.workflow.getHandle(workflowId);
const statusOf = (workflowId: string) => closedAs(nocturne.temporal, workflowId);

async function expectSignal(workflowId: string, name: string, id: number) {
  await eventually(async () => {
    const { events } = await handleOf(workflowId).fetchHistory();
    const signals = events!.flatMap((event) => event.workflowExecutionSignaledEventAttributes ?? []);
    const signal = signals.find(({ signalName }) => signalName === name)!;
    expect(defaultPayloadConverter.fromPayload(signal.input!.payloads![0])).toBe(id);
    return true;
  });
}

/** Waits until the Temporal UI would show this as the workflow's current details. */
function expectDetails(workflowId: string, text: string) {
  return eventually(async () => {
    expect(JSON.stringify(await handleOf(workflowId).query('__temporal_workflow_metadata'))).toContain(text);
    return true;
  });
}

test('a decision is a named signal, and each workflow returns its outcome', async () => {
  const { name } = await nocturne.addHost();
  const task = await nocturne.task(replies({ calls: [ssh(name, 'sudo systemctl restart nginx')] }));
  const { id, runId } = await task.approval();
  await expectDetails(`run-${runId}`, `Waiting for a decision on approval ${id}`);
  await expectDetails(`approval-${id}`, 'Waiting for a decision, until the reminder');
  await nocturne.ok(nocturne.admin.post(`/v1/approvals/${id}/reject`));

  const workflowIds = [`approval-${id}`, `run-${runId}`, `task-${task.id}`];
  const outcomes = await Promise.all(workflowIds.map((workflowId) => handleOf(workflowId).result()));
  expect(outcomes).toEqual(['rejected', 'completed', 'completed']);
  await expectSignal(`approval-${id}`, 'decision', id);
  await expectSignal(`run-${runId}`, 'decision', id);
  expect(await (await handleOf(`run-${runId}`).describe()).staticSummary()).toContain(`(/runs/${runId})`);
});

test('an answer and an alarm are named signals too', async () => {
  const { admin, db, ok } = nocturne;
  const chat = await openChat(
    nocturne,
    replies({ calls: [call('ask-user-confirmation', { question: 'Go on?' })] }),
  );
  const turn = await chat.send();
  const question = await turn.question();
  await expectDetails(`run-${turn.runId}`, `the answer to question ${question.id}`);
  await ok(admin.post(`/v1/questions/${question.id}/answer`, { answer: question.options[0] }));
  await expectSignal(`run-${turn.runId}`, 'answer', question.id);
  expect(await handleOf(`chat-${chat.id}`).result()).toBe('completed');

  const { tag } = nocturne.script(() => finish('Quiet.'));
  const { id } = await ok(admin.post('/v1/operators', { name: tag, enabled: true, minInterval: 3600 }));
  await expectDetails(`operator-${id}`, 'the next iteration, or a major alarm');
  const { name } = await nocturne.addHost();
  await ok(admin.post('/v1/intake/generic', { name: 'Down', node: name, severity: 'critical' }));
  const [alarmId] = await db.column<number>`select max(id) from alarms`;
  await expectSignal(`operator-${id}`, 'alarm', alarmId!);
  await ok(admin.delete(`/v1/operators/${id}`));
  expect(await handleOf(`operator-${id}`).result()).toBe('deleted');
});

test('a failed run and its task are Failed with their code, and a late signal starts neither again', async () => {
  const { db } = nocturne;
  const task = await nocturne.task(() => ({ status: 400, error: 'Bad request' }));
  await task.until('failed');
  const runId = await task.runId();
  const workflowIds = [`run-${runId}`, `task-${task.id}`];
  for (const workflowId of workflowIds) {
    await expect(handleOf(workflowId).result()).rejects.toMatchObject({
      cause: { message: 'provider-rejected', type: 'provider-rejected', nonRetryable: true },
    });
  }

  const executions = () => Promise.all(workflowIds.map(async (id) => (await handleOf(id).describe()).runId));
  const before = await executions();
  await wake(db, 'run', runId);
  await wake(db, 'task', task.id);
  await eventually(async () => !(await db.first`select from outbox`));
  expect(await executions()).toEqual(before);
  expect(nocturne.log()).not.toContain('Workflow failed');
});

test('a cancelled task and its run are Cancelled, and the task can be run again', async () => {
  const { admin, ok } = nocturne;
  const task = await nocturne.task((request) =>
    task.requests.length > 1 ? { text: 'Done.' } : hang(request),
  );
  await eventually(() => task.requests[0]);
  await ok(admin.post(`/v1/tasks/${task.id}/cancel`));
  expect(await statusOf(`run-${await task.runId()}`)).toBe('CANCELLED');
  expect(await statusOf(`task-${task.id}`)).toBe('CANCELLED');

  await ok(admin.post(`/v1/tasks/${task.id}/run`));
  await task.until('completed');
});

test("a timer's summary says that a run waited for its provider", async () => {
  const task = await nocturne.task(() =>
    task.requests.length > 1 ? { text: 'Done.' } : { status: 503, error: 'Busy' },
  );
  await task.until('completed');
  const history = await historyText(nocturne.temporal, `run-${await task.runId()}`);
  expect(history).toContain('Waiting for the next try of the model provider');
  expect(history).not.toContain('Busy');
});
