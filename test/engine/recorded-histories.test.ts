import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { TASK_QUEUE } from '../../temporal/names';

const folder = join(__dirname, '../fixtures/histories');
const workflowBundle = { codePath: join(__dirname, '../../dist/workflow-bundle.js') };
const read = (file: string) => JSON.parse(readFileSync(join(folder, file), 'utf8'));

beforeAll(() => Runtime.install({ logger: new DefaultLogger('ERROR') }));

// A failure here means that an upgrade would strand running workflows. Retire the task queue in temporal/names.ts,
// and then run `npm run record-histories`.
test("recorded histories replay on today's workflow code", async () => {
  const histories = readdirSync(folder).map((file) => ({
    workflowId: file.replace(/\..*/, ''),
    history: read(file),
  }));
  const errors: unknown[] = [];
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, histories)) {
    errors.push(error && `${workflowId}: ${error.message}`);
  }
  expect(errors).toEqual(histories.map(() => undefined));
});

test("every workflow has a history that was recorded on today's task queue", () => {
  const workflows = require('../../workflows');
  const recorded = readdirSync(folder).map((file) => {
    const { workflowType, taskQueue } = read(file).events[0].workflowExecutionStartedEventAttributes;
    expect(taskQueue.name).toBe(TASK_QUEUE);
    return workflowType.name in workflows ? workflowType.name : 'default';
  });
  expect([...new Set(recorded)].sort()).toEqual(Object.keys(workflows).sort());
});
