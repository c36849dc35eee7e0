import { fenceEntries } from '../../engine/gate/fence';
import { createNetworkDevice } from '../../lab/network';
import { TASK_QUEUE } from '../../temporal/names';
import { eventually } from '../support/eventually';
import { replies, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const LINES = ['configure terminal', 'interface GigabitEthernet0/2', 'description late', 'end'];

/** A write that is held up at its first line while the run's next workflow gives its outcome up as unknown. */
async function strandedWrite(hostname: string) {
  const device = createNetworkDevice('ios', { hostname });
  const { id, server } = await nocturne.addDevice(hostname, device, { platform: 'ios' });
  const resume = server.inject({ kind: 'hang', match: LINES[0] });
  // Longer than a worker goes on without looking at the ledger.
  server.inject({ kind: 'slow', match: LINES[1], delayMs: 2100 });
  const task = await nocturne.task(replies({ calls: [ssh(hostname, LINES.join('\n'))] }));
  await nocturne.approve(await task.approval());
  await eventually(() => server.executed.includes(LINES[0]));

  const runId = await task.runId();
  const workflowId = `run-${runId}`;
  await nocturne.temporal.workflow.getHandle(workflowId).terminate();
  await nocturne.temporal.workflow.start('run', { workflowId, taskQueue: TASK_QUEUE, args: [runId] });
  await task.until('completed');
  const entry = async () => (await nocturne.admin.get(`/v1/ledger?nodeId=${id}`)).body.items.at(-1);
  return { id, server, resume, entry };
}

test.concurrent('a write that nobody has acted on is finished, however late', async () => {
  const { server, resume, entry } = await strandedWrite('left-alone');
  resume();
  await eventually(async () => (await entry()).state === 'done');
  expect(server.executed.slice(-4)).toEqual(LINES);
});

test.concurrent('no more of a write is typed once a person has settled it', async () => {
  const { server, resume, entry } = await strandedWrite('settled');
  await nocturne.ok(nocturne.admin.post(`/v1/ledger/${(await entry()).id}/settle`, { outcome: 'failed' }));
  resume();
  await eventually(() => server.openConnections === 0);
  expect(server.executed).not.toContain(LINES[2]);
});

test.concurrent('nor once something else, such as its rollback, was sent to the node', async () => {
  const { id, server, resume, entry } = await strandedWrite('overtaken');
  // Only a freeze of 20 s would free the node for a real one.
  await nocturne.db.run`
    insert into ledger (call_id, node_id, node_name, phase, state)
    select call_id, node_id, node_name, 'rollback', 'done' from ledger where node_id = ${id}`;
  resume();
  await eventually(async () => (await entry()).result?.includes('The rest was not sent'));
  expect(server.executed).not.toContain(LINES[2]);
});

test.concurrent('nor once a change has begun to read the node to see how far it got', async () => {
  const { server, resume, entry } = await strandedWrite('fenced');
  await fenceEntries(nocturne.db, [(await entry()).id]);
  resume();
  await eventually(async () => (await entry()).result?.includes('The rest was not sent'));
  expect(server.executed).not.toContain(LINES[1]);
});
