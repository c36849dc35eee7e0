import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { RETIRED_TASK_QUEUES, TASK_QUEUE } from '../../temporal/names';

const folder = join(__dirname, '../fixtures/histories');
const workflowBundle = { codePath: join(__dirname, '../../dist/workflow-bundle.js') };
const recorded = readdirSync(folder).map((file) => {
  const history = JSON.parse(readFileSync(join(folder, file), 'utf8'));
  const { workflowType, taskQueue } = history.events[0].workflowExecutionStartedEventAttributes;
  return { workflowId: file.replace(/\..*/, ''), history, type: workflowType.name, queue: taskQueue.name };
});
const histories = recorded.filter(({ queue }) => queue === TASK_QUEUE);

beforeAll(() => Runtime.install({ logger: new DefaultLogger('ERROR') }));

// A failure here means that an upgrade would strand running workflows. Retire the task queue in temporal/names.ts,
// and then run `npm run record-histories`.
test("recorded histories replay on today's workflow code", async () => {
  const errors: unknown[] = [];
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, histories)) {
    errors.push(error && `${workflowId}: ${error.message}`);
  }
  expect(errors).toEqual(histories.map(() => undefined));
});

test("every workflow has a history that was recorded on today's task queue", () => {
  const workflows = require('../../workflows');
  const types = histories.map(({ type }) => (type in workflows ? type : 'default'));
  expect([...new Set(types)].sort()).toEqual(Object.keys(workflows).sort());
});

test('the queue of every older history is retired, so that its workflows are started again', () => {
  const queues = new Set(recorded.map(({ queue }) => queue));
  expect([...queues].sort()).toEqual([...RETIRED_TASK_QUEUES, TASK_QUEUE].sort());
});
