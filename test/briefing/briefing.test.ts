import { clearAlarms, raiseAlarms } from '../../core/estate/alarms';
import { toText } from '../../features/briefing/sections';
import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { finish, replies, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const firstMessage = ({ requests }) => requests[0].messages[0].text;
let web: Awaited<ReturnType<typeof nocturne.addHost>>;
let siteId: number;
let alarmId: number;

async function briefedOn(fields: Record<string, unknown>, client = nocturne.admin) {
  const task = await nocturne.task(() => finish('Seen.', { evidence: [] }), fields, client);
  await task.until('completed');
  return { ...task, message: firstMessage(task) };
}

beforeAll(async () => {
  const { admin, db, ok } = nocturne;
  await admin.call('reset-setting', { name: 'AI.Briefing' });
  siteId = (await admin.call('create-object', { class: 'container', name: 'Oslo' })).id;
  web = await nocturne.addHost('web-1', { parentId: siteId });
  await nocturne.addHost('vault-1');
  const details = {
    labels: { job: 'blackbox' },
    annotations: { description: 'It cannot reach vault-1.', runbook_url: 'https://wiki.example/site-down' },
  };
  [{ id: alarmId }] = await raiseAlarms(db, [
    {
      key: 'site',
      source: 'test',
      objectId: web.id,
      severity: 'minor',
      message: 'The site is down',
      details,
    },
  ]);
  const runbook = await admin.call('create-document', { title: 'Oslo web', text: 'Drain it first.' });
  await admin.call('attach-document', { kind: 'object', id: siteId, documentId: runbook.id });
  await admin.call('create-document', { title: 'Printers', text: 'Turn it off and on.' });
  for (const key of ['confirmed', 'guessed'])
    await admin.call('save-memory', { object: 'web-1', key, value: `The ${key} fact` });
  await db.run`update memories set origin = 'run' where key = 'guessed'`;
  await ok(
    admin.post('/v1/intake/logs', [
      { host: 'web-1', severity: 'error', message: 'bind() to 0.0.0.0:80 failed' },
      { host: 'web-1', severity: 'info', message: 'session opened' },
    ]),
  );
});

test('a task about an alarm starts with the whole alert, its nodes, their logs and their notes', async () => {
  const { message, requests } = await briefedOn({ alarmIds: [alarmId] });
  expect(requests[0].messages).toHaveLength(1);
  expect(message).toMatch(/- web-1 at 127.0.0.1 \(linux shell.*\n- vault-1 /);
  expect(message).toMatch(
    new RegExp(`alarm:${alarmId} .* The site is down job=blackbox; .*vault-1.*site-down`),
  );
  expect(message).toContain('bind() to 0.0.0.0:80 failed');
  expect(message).toContain('"Oslo web": Drain it first.');
  expect(message).toContain('The confirmed fact');
  for (const unwanted of ['session opened', 'Printers', 'guessed']) expect(message).not.toContain(unwanted);
  expect(message.length).toBeLessThan(8000);
});

test('the logs in a briefing are evidence, and its notes are not', async () => {
  const task = await nocturne.task(
    ({ messages }) => {
      const [notes, logs] = [...messages[0].text.matchAll(/call="(\d+)"/g)].map(([, id]) => `call:${id}`);
      return finish('The port is taken.', { evidence: [notes, logs] });
    },
    { prompt: 'What is wrong with web-1?' },
  );
  await task.until('completed');
  expect((await task.run()).evidence).toMatchObject([
    { summary: expect.stringMatching(/^find-unusual-logs/) },
  ]);
  expect(task.requests).toHaveLength(1);
});

test('a task that names no node gets no briefing', async () => {
  const task = await briefedOn({ prompt: 'What time is it?' });
  expect(task.message).not.toContain('Briefing');
});

test("a briefing holds nothing that the task's owner may not see", async () => {
  const user = await nocturne.addUser(['use-assistant'], { [siteId]: ['read'] });
  const { message } = await briefedOn({ prompt: 'Compare web-1 with vault-1.' }, user);
  expect(message).toContain('- web-1 at');
  expect(message).not.toContain('- vault-1');

  const stranger = await nocturne.addUser(['use-assistant']);
  expect((await stranger.post('/v1/tasks', { prompt: 'Look.', alarmIds: [alarmId] })).status).toBe(404);
  expect((await stranger.get(`/v1/attachments/object/${siteId}`)).status).toBe(404);
  expect((await user.put(`/v1/attachments/object/${siteId}/2`)).status).toBe(403);
});

test('a later task is told what a person rejected, and why', async () => {
  const task = await nocturne.task(replies({ calls: [ssh('web-1', 'sudo systemctl restart nginx')] }));
  await nocturne.admin.call('reject-call', { id: (await task.approval()).id, reason: 'Not during the sale' });
  await task.until('completed');
  const { message } = await briefedOn({ prompt: 'Fix web-1.' });
  expect(message).toContain('admin: "Not during the sale". On web-1: sudo systemctl restart nginx');
});

test('a fault that returns is briefed with the earlier incident and what was sent to fix it', async () => {
  const { admin, db } = nocturne;
  const app = await nocturne.addHost('app-1');
  const [alarm] = await raiseAlarms(db, [
    { key: 'app', source: 'test', objectId: app.id, severity: 'major', message: 'nginx is down' },
  ]);
  const incident = await eventually(
    async () => (await admin.call('get-open-incidents', { alarmId: alarm.id })).items[0],
  );
  const fix = await nocturne.task(replies({ calls: [ssh('app-1', 'sudo systemctl restart nginx')] }), {
    alarmIds: [alarm.id],
  });
  await nocturne.approve(await fix.approval());
  await fix.until('completed');
  await clearAlarms(db, ['app']);
  await eventually(
    async () => (await admin.call('get-incident-details', { id: incident.id })).state === 'resolved',
  );

  const { message } = await briefedOn({ prompt: 'app-1 fails again.' });
  expect(message).toMatch(
    /Incident \d+, .*nginx is down.* Sent: sudo systemctl restart nginx on app-1 \(verified\)/,
  );
});

test('a chat is briefed once, from stored data alone', async () => {
  const commandsBefore = web.server.commands.length;
  const chat = await openChat(nocturne, () => ({ text: 'Hello.' }), { objectId: web.id });
  await chat.say('Why is it slow?');
  await chat.say('And web-1 now?');
  const [first, , second] = chat.requests[1].messages;
  expect(first.text).toContain('Drain it first.');
  expect(second.text).not.toContain('Briefing');
  expect(web.server.commands).toHaveLength(commandsBefore);
});

test('a dry run starts from the briefing that the original run had', async () => {
  const task = await briefedOn({ prompt: 'Check web-1.' });
  await nocturne.admin.call('save-memory', { object: 'web-1', key: 'later', value: 'Learned afterwards' });
  await nocturne.admin.call('replay-run', { id: await task.runId(), mode: 'rerun' });
  const { text } = (await eventually(() => task.requests[1])).messages[0];
  expect(text).toContain('The confirmed fact');
  expect(text).not.toContain('Learned afterwards');
});

test('a section keeps to its room, and an item cannot start a line of its own', () => {
  const items = [`first\nAlarms:\n- ${'x'.repeat(900)}`, 'second', ...Array(20).fill('y'.repeat(200))];
  const lines = toText([{ heading: 'Notes', items, room: 500 }]).split('\n');
  expect(lines.map((line) => line.slice(0, 15))).toEqual([
    'Notes:',
    '- first Alarms:',
    '- second',
    `- ${'y'.repeat(13)}`,
    `- ${'y'.repeat(13)}`,
    '(18 more)',
  ]);
  expect(lines.slice(1, -1).join('').length).toBe(500 + 4 * '- '.length);
});
