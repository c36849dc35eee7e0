import { eventually } from '../support/eventually';
import { finish, useNocturne } from '../support/nocturne';
import { addOperator, iterationOf, promptOf } from './support';

// The test gives the operator an interval that the API's schema does not allow.
const nocturne = useNocturne({ env: { NOCTURNE_TEST_CHECK_REPLIES: '' } });
/** Enough to continue as new twice. */
const ITERATIONS = Number(process.env.NOCTURNE_TEST_ITERATIONS ?? 150);

test('many iterations carry the memento along, and no history or prompt grows with them', async () => {
  const operator = await addOperator(
    nocturne,
    (request) => {
      const count = Number(/"count":(\d+)/.exec(promptOf(request))?.[1] ?? 0) + 1;
      return finish('Counted.', {
        memento: { count },
        nextRunSeconds: iterationOf(request) < ITERATIONS ? 0 : 3600,
      });
    },
    { enabled: false },
  );
  // The API allows no less than a second, which would make this take minutes.
  await nocturne.db.run`update operators set min_interval = 0 where id = ${operator.id}`;
  await operator.edit({ enabled: true });
  await eventually(() => operator.requests.length >= ITERATIONS, 540_000);
  await eventually(async () => (await operator.get()).state === 'waiting');

  expect(await operator.get()).toMatchObject({ iteration: ITERATIONS, memento: { count: ITERATIONS } });
  expect(await nocturne.db.all`select status, count(*) from executions group by status`).toEqual([
    { status: 'completed', count: ITERATIONS },
  ]);
  expect(operator.prompt().length - promptOf(operator.requests[1]!).length).toBeLessThan(10);

  const lengths: number[] = [];
  const query = `WorkflowId = 'operator-${operator.id}'`;
  for await (const { workflowId, runId } of nocturne.temporal.workflow.list({ query })) {
    lengths.push((await nocturne.temporal.workflow.getHandle(workflowId, runId).describe()).historyLength);
  }
  expect(lengths.length).toBeGreaterThan(2);
  expect(Math.max(...lengths)).toBeLessThan(1100);
  const latest = nocturne.temporal.workflow.getHandle(`operator-${operator.id}`);
  expect(JSON.stringify(await latest.query('__temporal_workflow_metadata'))).toContain(
    `(/operators/${operator.id})`,
  );
}, 600_000);
