import { pluralize } from '../../core/common/text';
import type { LabEstate } from '../../lab/demo/estate';
import { type ApiClient, print } from '../client';
import { showRun, waitForItem } from './steps';

const ALERT = { name: 'PingFailed', node: 'web-2', severity: 'major', message: 'web-1 cannot reach web-2' };

/** The first part of the demo: a fault among harmless changes, which the briefing finds before any model is asked. */
export async function runNetworkFault(client: ApiClient, lab: LabEstate, signal: AbortSignal): Promise<void> {
  await client.call('discover-topology', { tag: 'network' });
  await client.call('take-snapshots', {});
  print(`1. Nocturne has mapped ${lab.nodes.length} simulated nodes, and taken a snapshot of each.\n`);

  print(
    `2. Three devices are changed by hand, and one change is a mistake. Monitoring says: ${ALERT.message}.`,
  );
  const undoMistake = lab.changeNetwork();
  await client.call('send-generic-alerts', ALERT);
  const task = await client.call('create-task', {
    prompt: `${ALERT.message}. Find the cause, and change nothing.`,
  });
  const { steps } = await showRun(
    client,
    await waitForItem(
      signal,
      () => client.list('list-runs', { kind: 'task', subjectId: task.id }),
      ({ endedAt }) => endedAt !== null,
    ),
  );
  const modelCalls = pluralize(steps.filter(({ kind }) => kind === 'reply').length, 'model call');
  print(`   That took ${modelCalls}. The engineer undoes the mistake, and the alarm clears.\n`);
  undoMistake();
  await client.call('send-generic-alerts', { ...ALERT, status: 'resolved' });
}
