import { OPERATOR_ACCOUNT_ID } from '../../core/access/load-actor';
import { raiseAlarms } from '../../core/estate/alarms';
import { advanceOperator } from '../../engine/operators/advance';
import { concludeApproval } from '../../engine/runs/approvals';
import { advanceTask } from '../../engine/tasks/advance';
import { allRightsBut, type Client, ok, RESTART, useInstallation } from './support';

const site = useInstallation();

/** It comes from a node outside the branch, and does not name it. */
const SAID = 'Its peer says kx93w';

let branchId: number;
let nodeId: number;
let alarm: string;
beforeAll(async () => {
  branchId = (await ok(site.admin.post('/v1/objects', { class: 'container', name: 'branch' }))).id;
  nodeId = (await site.addNode('web-1', { parentId: branchId })).id;
  const raised = {
    key: 'slow',
    source: 'test',
    objectId: nodeId,
    severity: 'major',
    message: 'Slow',
  } as const;
  alarm = `alarm:${(await raiseAlarms(site.db, [raised]))[0]!.id}`;
});

async function letRead(userId: number, objectId: number) {
  await site.db.run`delete from grants where principal_id = ${userId}`;
  await ok(site.admin.put(`/v1/objects/${objectId}/grants/${userId}`, { rights: ['read'] }));
}

const addOperator = async () =>
  (await ok(site.admin.post('/v1/operators', { name: 'watch', enabled: true }))).id;

async function say(operatorId: number, text: string) {
  const run = await site.wakeOperator(operatorId);
  const about = { title: text, body: text, object: nodeId };
  await run.call('record-observation', { ...about, severity: 'major', evidence: [alarm] });
  await run.call('create-ai-message', { ...about, type: 'alert' });
  await run.call('add-alarm-comment', { id: 1, text });
  await run.call('set-object-ai-data', { object: nodeId, key: `peer ${run.id}`, value: text });
  await run.call('save-document', { title: `${text} ${run.id}`, text });
  await run.call('execute-ssh-command', { node: nodeId, command: `${RESTART}-${run.id}` }, text);
  await run.finish(text, { memento: text, focus: text });
  await advanceOperator(site.db, operatorId);
}

async function placesShowing(text: string, reader: Client, operatorId: number) {
  const lists = 'observations events messages alarms/1 memories documents approvals runs operators'.split(
    ' ',
  );
  const paths = [...lists, `operators/${operatorId}/executions`];
  const replies = await Promise.all(paths.map((path) => ok(reader.get(`/v1/${path}`))));
  return paths.filter((_, index) => JSON.stringify(replies[index]).includes(text));
}

test("an operator's words are for those who can read all that it ever could", async () => {
  const reader = await site.asUser({ rights: allRightsBut(), grants: { read: [branchId] } });
  await ok(site.admin.patch(`/v1/objects/${branchId}`, { responsibleIds: [reader.id] }));
  const destination = { kind: 'webhook', url: site.url };
  await ok(site.admin.post('/v1/channels', { name: 'branch', destination, scope: branchId }));
  const old = await addOperator();
  await say(old, SAID);
  await letRead(OPERATOR_ACCOUNT_ID, branchId);
  await say(old, `${SAID} still`);

  expect(await placesShowing('kx93w', reader, old)).toEqual([]);
  const notice = 'An operator has a message about web-1';
  expect((await ok(reader.get('/v1/messages?type=alert'))).items).toMatchObject([
    { title: notice },
    { title: notice },
  ]);
  expect(await site.db.column`select title from deliveries where type = 'alert'`).toEqual([notice, notice]);

  const fresh = await addOperator();
  await say(fresh, 'Its disk fills');
  expect(await placesShowing('Its disk fills', reader, fresh)).toHaveLength(10);
  expect(await site.db.column`select from deliveries where title = 'Its disk fills'`).toHaveLength(1);
});

test("taking rights from a user does not open their task's words to others", async () => {
  const user = await site.asUser({ rights: ['use-assistant'], grants: { read: [1] } });
  const approver = await site.asUser({ rights: ['approve'], grants: { read: [branchId] } });
  const first = await site.startTask(user);
  await first.finish(SAID, { memento: SAID, nextRunSeconds: 3600 });
  await advanceTask(site.services, first.taskId);
  await letRead(user.id, branchId);
  await ok(user.post(`/v1/tasks/${first.taskId}/run`));
  const [second, other] = [await site.runOfTask(first.taskId), await site.startTask(user)];

  const statuses = [first, second, other].map(
    async ({ id }) => (await approver.get(`/v1/runs/${id}`)).status,
  );
  expect(await Promise.all(statuses)).toEqual([404, 404, 200]);
});

test.each([
  ['reads as much as it does', [], () => branchId, true],
  ['reads more nodes', [], () => 1, false],
  ['reads files', ['read-files'], () => branchId, false],
  ['is an admin', ['administer'], () => branchId, false],
] as const)(
  "whether an operator hears a follow-up's explanation when the approver %s",
  async (_, more, top, hears) => {
    await letRead(OPERATOR_ACCOUNT_ID, branchId);
    const approver = await site.asUser({
      rights: ['use-assistant', 'approve', ...more],
      grants: { control: [top()] },
    });
    const operatorId = await addOperator();
    await (await site.wakeOperator(operatorId)).call('execute-ssh-command', {
      node: nodeId,
      command: RESTART,
    });
    const [proposal] = (await ok(approver.get('/v1/approvals?state=pending'))).items;
    await ok(approver.post(`/v1/approvals/${proposal.id}/approve`));
    await concludeApproval(site.db, proposal.id);
    const [taskId] = await site.db.column<number>`select id from tasks where approval_id = ${proposal.id}`;
    const followUp = await site.runOfTask(taskId!);
    await followUp.proceed();
    await followUp.finish(SAID);
    await advanceTask(site.services, taskId!);

    const news = await site.db
      .column<string>`select text from operator_news where operator_id = ${operatorId} order by id`;
    const outcome = 'It ran, but alarm 1 is still active. The call: done. Its follow-up task: completed.';
    expect(news.at(-1)!.split('). ')[1]).toBe(hears ? `${outcome} ${SAID}` : outcome);
  },
);
