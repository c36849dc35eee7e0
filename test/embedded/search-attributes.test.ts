import { Client, Connection } from '@temporalio/client';
import { ensureSearchAttributes } from '../../temporal/search-attributes';
import { NocturneKind, NocturneNodes, NocturneOperator, NocturneOutcome } from '../../temporal/search-keys';
import { eventually } from '../support/eventually';
import { createNamespace } from '../support/temporal';

let connection: Connection;
beforeAll(async () => {
  connection = await Connection.connect({ address: process.env.NOCTURNE_TEST_TEMPORAL_ADDRESS });
});
afterAll(() => connection.close());

test('processes that start together register the attributes, which can be used at once', async () => {
  const { namespace } = await createNamespace({ bare: true });
  await Promise.all([1, 2, 3].map(() => ensureSearchAttributes(connection, namespace)));

  const { workflow } = new Client({ connection, namespace });
  await workflow.start('run', {
    workflowId: 'run-1',
    taskQueue: 'unserved',
    typedSearchAttributes: [
      { key: NocturneKind, value: 'task' },
      { key: NocturneOperator, value: 7 },
      { key: NocturneNodes, value: ['web-1', 'db-1'] },
      { key: NocturneOutcome, value: 'completed' },
    ],
  });
  const query =
    "NocturneKind = 'task' and NocturneOperator = 7 and NocturneNodes = 'db-1' and NocturneOutcome = 'completed'";
  expect(await eventually(async () => (await workflow.count(query)).count)).toBe(1);
});

describe('where the operator service is closed', () => {
  const restricted = (): any => ({
    workflowService: connection.workflowService,
    operatorService: { addSearchAttributes: () => Promise.reject(new Error('Request unauthorized.')) },
  });

  test('attributes that are there are enough', async () => {
    const { namespace } = await createNamespace();
    await expect(ensureSearchAttributes(restricted(), namespace)).resolves.toBeUndefined();
  });

  test('the error gives the command that adds only the missing ones', async () => {
    const { namespace } = await createNamespace({ bare: true });
    const searchAttributes = { NocturneKind: 2, NocturneOutcome: 2 };
    await connection.operatorService.addSearchAttributes({ namespace, searchAttributes });
    await expect(ensureSearchAttributes(restricted(), namespace)).rejects.toThrow(
      `create --namespace ${namespace} --name NocturneOperator --type Int --name NocturneNodes --type KeywordList\n`,
    );
  });
});

test('a namespace that does not exist is named', async () => {
  await expect(ensureSearchAttributes(connection, 'misspelt')).rejects.toThrow(/misspelt/);
});
