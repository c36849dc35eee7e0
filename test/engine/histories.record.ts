import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { call, finish, replies, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const folder = join(__dirname, '../fixtures/histories');

// `npm run record-histories` adds this version's histories to those that later versions must replay.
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
  await ok(admin.post('/v1/channels', { name: 'hook', type: 'webhook', url: `${nocturne.url}/nowhere` }));
  await nocturne.approve(await task.approval());
  await task.until('completed');
  await (await openChat(nocturne, replies())).say();

  const operator = nocturne.script(() => finish('Quiet.'));
  await ok(
    admin.post('/v1/operators', { name: operator.tag, enabled: true, minInterval: 1, maxInterval: 1 }),
  );
  await eventually(() => operator.requests.length > 1);

  const triage = nocturne.script(replies());
  await ok(admin.post('/v1/agents', { name: 'triage', prompt: triage.tag, autoTriage: true }));
  await ok(admin.post('/v1/intake/generic', { name: 'Down', node: name, severity: 'critical' }));

  mkdirSync(folder, { recursive: true });
  const { version } = require('../../package.json');
  for (const workflow of Object.keys(require('../../workflows'))) {
    const workflowId = ['poll', 'upkeep'].includes(workflow) ? workflow : `${workflow}-1`;
    const history = await eventually(async () => {
      const fetched = await temporal.workflow.getHandle(workflowId).fetchHistory();
      return fetched.events!.length > 5 && fetched;
    });
    // Identities and task queues hold the name of the machine.
    const text = JSON.stringify(JSON.parse(historyToJSON(history))).replace(/\d+@[\w.-]+/g, 'worker');
    writeFileSync(join(folder, `${workflowId}.${version}.json`), `${text}\n`);
    expect(text).toContain(workflow);
  }
});
