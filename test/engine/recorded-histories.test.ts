import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';

const folder = join(__dirname, '../fixtures/histories');
const workflowBundle = { codePath: join(__dirname, '../../dist/workflow-bundle.js') };
const read = (file: string) => JSON.parse(readFileSync(join(folder, file), 'utf8'));

beforeAll(() => Runtime.install({ logger: new DefaultLogger('ERROR') }));

// A failure here means that an upgrade would strand running workflows. Guard the change with `patched()`.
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

test('every workflow has a recorded history', () => {
  const recorded = readdirSync(folder).map(
    (file) => read(file).events[0].workflowExecutionStartedEventAttributes.workflowType.name,
  );
  expect([...new Set(recorded)].sort()).toEqual(Object.keys(require('../../workflows')).sort());
});
