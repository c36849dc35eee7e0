import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { TASK_QUEUE } from '../../temporal/names';
import { ADD_NTP, changeTools } from '../changes/support';
import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { closedAs } from '../support/histories';
import { call, finish, hang, replies, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const PROCESSES = Object.keys(require('../../workflows')).filter((name) => name !== 'default');
const folder = join(__dirname, '../fixtures/histories');

// `npm run record-histories` records the histories that later versions must replay.
test('records a history of every workflow', async () => {
  const { admin, ok, temporal } = nocturne;
  const { name } = await nocturne.addHost('web-1');
  const helper = nocturne.script(replies());
  const task = await nocturne.task(
    replies(
      { calls: [ssh(name, 'uptime'), call('find-objects')] },
      { calls: [call('delegate-to-skill', { name: 'ssh', task: helper.tag })] },
      { calls: [ssh(name, 'sudo systemctl restart nginx')] },
    ),
  );
  await nocturne.approve(await task.approval());
  await task.until('completed');
  await (await openChat(nocturne, replies())).say();

  const operator = nocturne.script(() => finish('Quiet.'));
  await ok(
    admin.post('/v1/operators', { name: operator.tag, enabled: true, minInterval: 1, maxInterval: 1 }),
  );
  await eventually(() => operator.requests.length > 1);

  const failing = await nocturne.task(() => ({ status: 401, error: 'Incorrect API key' }));
  await failing.until('failed');
  const cancelled = await nocturne.task(hang);
  await eventually(() => cancelled.requests[0]);
  await ok(admin.post(`/v1/tasks/${cancelled.id}/cancel`));
  const endedBadly = [failing, cancelled].map(async ({ id, runId }) => [
    `task-${id}`,
    `run-${await runId()}`,
  ]);
  const closedIds = (await Promise.all(endedBadly)).flat();
  for (const workflowId of closedIds) await closedAs(temporal, workflowId);

  const { addRouter, approved } = changeTools(nocturne);
  await (await approved([await addRouter('ios')], ADD_NTP.ios)).ended();

  await ok(admin.post('/v1/maintenance', { object: name, reason: 'Upgrade', minutes: 5 }));

  const { version } = require('../../package.json');
  for (const workflowId of [
    ...PROCESSES.map((name) => `${name}-1`),
    ...closedIds,
    'maintenance-1',
    'upkeep',
  ]) {
    const history = await eventually(async () => {
      const fetched = await temporal.workflow.getHandle(workflowId).fetchHistory();
      return fetched.events!.length > 5 && fetched;
    });
    // Identities and task queues hold the name of the machine.
    const text = JSON.stringify(JSON.parse(historyToJSON(history))).replace(/\d+@[\w.-]+/g, 'worker');
    writeFileSync(join(folder, `${workflowId}.${version}.json`), `${text}\n`);
    expect(text).toContain(TASK_QUEUE);
  }
});
