import { randomUUID } from 'node:crypto';
import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { ensureSearchAttributes } from '../../temporal/search-attributes';
import { eventually } from './eventually';

/** A namespace of its own on the test server, with Nocturne's search attributes unless it is to be `bare`. */
export async function createNamespace({ bare = false } = {}) {
  const address = process.env.NOCTURNE_TEST_TEMPORAL_ADDRESS!;
  const namespace = `test-${randomUUID()}`;
  const connection = await Connection.connect({ address });
  try {
    const { workflowService } = connection;
    await workflowService.registerNamespace({ namespace, workflowExecutionRetentionPeriod: msToTs('1 day') });
    await eventually(() => workflowService.countWorkflowExecutions({ namespace }));
    if (!bare) await ensureSearchAttributes(connection, namespace);
  } finally {
    await connection.close();
  }
  return { address, namespace };
}
