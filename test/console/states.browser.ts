import type { Page } from 'playwright-core';
import { clearAlarms, raiseAlarms } from '../../core/estate/alarms';
import { raiseEvent } from '../../core/estate/events';
import { StreamingReply } from '../../engine/loop/streaming-reply';
import { storeInterfaces } from '../../features/inventory/store-interfaces';
import { addOperator } from '../operators/support';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { click, fill, submit } from '../support/forms';
import { finish, hang, replies, ssh, useNocturne } from '../support/nocturne';

const RESTART = 'sudo systemctl restart nginx';
const shows = (page: Page, text: string | RegExp) => page.locator('main').getByText(text).first().waitFor();
const state = (page: Page, name: string) =>
  page.locator('.page-head').getByText(name, { exact: true }).waitFor();
const buttons = (page: Page) => page.locator('.page-head').getByRole('button').allInnerTexts();

describeInBrowser('the console shows things as they are', () => {
  const nocturne = useNocturne();
  const browser = useBrowser();
  const open = (path: string) => browser.open(nocturne.url + path, { timezoneId: 'Europe/Oslo' });
  const post = (path: string, body?: object) => nocturne.ok(nocturne.admin.post(path, body));
  const addNode = async (name: string, parentId?: number): Promise<number> =>
    (await post('/v1/objects', { class: 'node', name, address: '127.0.0.1', parentId })).id;
  const raise = (objectId: number, message: string) =>
    raiseAlarms(nocturne.db, [{ key: message, source: 'generic', objectId, severity: 'critical', message }]);

  const incidentOn = (text: string) =>
    eventually(async () => (await nocturne.ok(nocturne.admin.get(`/v1/incidents?text=${text}`))).items[0]);

  beforeAll(() => nocturne.ok(nocturne.admin.put('/v1/settings/Polling.Interval', { value: 0 })));

  test('maintenance, an unmanaged node and a resolved alarm leave nothing broken, and a delete counts all nodes', async () => {
    const site = await post('/v1/objects', { class: 'container', name: 'Oslo' });
    const rack = await post('/v1/objects', { class: 'container', name: 'Rack', parentId: site.id });
    const [serviced, spare, mended] = [
      await addNode('serviced', rack.id),
      await addNode('spare', rack.id),
      await addNode('mended', rack.id),
    ];
    await post('/v1/maintenance', { object: serviced, reason: 'New fans', minutes: 60 });
    await nocturne.ok(nocturne.admin.patch(`/v1/objects/${spare}`, { managed: false }));
    await raise(serviced, 'A fan stopped');
    await raise(spare, 'No power');
    await raise(mended, 'Disk full');
    await incidentOn('Disk');
    await clearAlarms(nocturne.db, ['Disk full']);

    const page = await open('/');
    await shows(page, 'No node is down');
    await page.getByRole('link', { name: /^Active alarms 0/ }).click();
    await page.getByText('No alarm is active', { exact: true }).waitFor();
    await shows(page, 'maintenance on serviced');
    await page.goto(`/objects/${serviced}`);
    await state(page, 'Maintenance');
    await shows(page, /maintenance on serviced, until .*: New fans/);
    await page.goto(`/objects/${site.id}`);
    await click(page, 'Delete');
    await page.getByText('It holds 3 nodes and 1 container').waitFor();
    expect(await page.locator('.page-head').innerText()).not.toContain('Critical');
  });

  test("an incident outlives its node, and a comment keeps a deleted user's name", async () => {
    const [doomed, other] = [await addNode('doomed'), await addNode('other')];
    await raise(doomed, 'Fan failed');
    const { id } = await incidentOn('Fan');
    const hot = {
      key: 'hot',
      source: 'generic',
      objectId: other,
      severity: 'minor',
      message: 'Too hot',
    } as const;
    const alarmIds = (await raiseAlarms(nocturne.db, [hot])).map((alarm) => alarm.id);
    await post(`/v1/incidents/${id}/alarms`, { alarmIds });
    const leaver = await nocturne.addUser([], { 1: ['read'] });
    await nocturne.ok(leaver.post(`/v1/incidents/${id}/comments`, { text: 'A fan is ordered' }));
    await nocturne.ok(nocturne.admin.delete(`/v1/users/${leaver.id}`));
    const page = await open(`/objects/${doomed}`);
    await click(page, 'Delete');
    await submit(page, 'Delete');
    await page.goto(`/incidents/${id}`);
    for (const text of ['doomed (deleted): Fan failed', 'Too hot', 'A fan is ordered', leaver.name])
      await shows(page, text);
  });

  test("a node's MAC is not that of a disabled interface", async () => {
    const id = await addNode('shaped');
    await nocturne.db.transaction((tx) =>
      storeInterfaces(tx, id, [
        { name: 'ifb0', state: 'disabled', mac: '02:00:00:00:00:01', addresses: [] },
        { name: 'eth0', state: 'up', mac: '02:00:00:00:00:02', addresses: [] },
      ]),
    );
    const page = await open(`/objects/${id}/inventory`);
    expect(await page.locator('main dd').first().innerText()).toBe('02:00:00:00:00:02');
  });

  test("a rule's firing says that no channel took its message, and its incident has the observation's title", async () => {
    const objectId = await addNode('watched');
    const name = 'SYS_AI_OPERATOR_OBSERVATION';
    const action = await post('/v1/server-actions', { name: 'tell', action: { type: 'notify' } });
    const rule = { name: 'Tell', events: [name], actionIds: [action.id], incident: { title: '{{message}}' } };
    await post('/v1/event-rules', rule);
    const text = { message: 'Observation 5', fullMessage: 'The disk is full', fullMessageScope: [1] };
    await raiseEvent(nocturne.db, { name, severity: 'major', objectId, ...text });

    const page = await open('/event-rules/firings');
    await shows(page, 'put in the inbox only, because no channel takes it');
    await page.goto('/incidents');
    await shows(page, 'The disk is full');

    const local = await nocturne.addUser(['use-assistant'], { [objectId]: ['read'] });
    const seenBy = async ({ get }: Pick<typeof local, 'get'>, sought: string) => [
      ...(await get(`/v1/incidents?text=${sought}`)).body.items.map(({ title }) => title),
      ...(await get(`/v1/logs/events/search?name=${name}&text=${sought}`)).body.items.map(
        ({ message }) => message,
      ),
    ];
    expect(await seenBy(nocturne.admin, 'full')).toEqual([text.fullMessage, text.fullMessage]);
    expect(await seenBy(local, 'full')).toEqual([]);
    expect(await seenBy(local, 'Observation')).toEqual([text.message, text.message]);
  });

  test('the audit names a user, shows the values before and after, and finds them by class', async () => {
    const { id } = await post('/v1/users', { username: 'kari', password: 'a long first password' });
    await post('/v1/groups', { name: 'night-shift' });
    const changes = { groups: ['night-shift'], enabled: false, password: 'a long second password' };
    await nocturne.ok(nocturne.admin.patch(`/v1/users/${id}`, changes));
    await nocturne.ok(nocturne.admin.delete(`/v1/users/${id}`));
    const page = await open('/audit?class=write');
    await shows(page, 'delete-user kari');
    const row = await page.getByRole('row').filter({ hasText: 'update-user' }).innerText();
    expect(row).toMatch(/update-user kari\s+password\s+enabled: true → false\s+groups: night-shift/);
    await expectAccessible(page);
  });

  test('a pause during a run stays visible and can be undone, and a single run offers none', async () => {
    const [repeating, single] = [
      await nocturne.task(hang, { intervalSeconds: 3600 }),
      await nocturne.task(hang),
    ];
    await repeating.until('running');
    const page = await open(`/tasks/${repeating.id}`);
    await click(page, 'Pause');
    await state(page, 'Pauses after this run');
    await page.reload();
    await state(page, 'Pauses after this run');
    await click(page, 'Resume');
    await page.getByText('Pauses after this run').waitFor({ state: 'detached' });

    await page.goto('/');
    await page.getByRole('link', { name: /^Active runs 2 0 waiting, 0 queued/ }).waitFor();
    await post(`/v1/tasks/${repeating.id}/cancel`);
    await page.goto(`/tasks/${single.id}`);
    await state(page, 'Running');
    expect((await buttons(page)).join()).not.toContain('Pause');
    await click(page, 'Cancel');
    await page.getByText('It runs again only if you start it by hand').waitFor();
    await submit(page, 'Cancel the task');
    await page.getByRole('button', { name: 'Run again' }).waitFor();
  });

  test('Run now leaves the time of a single run, and an iteration that read no node says so', async () => {
    const task = await nocturne.task(replies({ text: 'Ran early.' }), { startAt: '2097-01-31T01:00:00Z' });
    const page = await open(`/tasks/${task.id}`);
    await click(page, 'Run now');
    await shows(page, 'Ran early.');
    await state(page, 'Scheduled');
    await shows(page, 'Jan 31, 2097');

    const operator = await addOperator(nocturne, () => finish('All quiet.'));
    const [{ runId }] = await operator.logged(1);
    await nocturne.ok(nocturne.admin.patch(operator.path, { enabled: false }));
    await page.goto(`/runs/${runId}`);
    await state(page, 'Briefing only');
    expect(await page.locator('main').innerText()).not.toContain('Unknown');
  });

  test("an agent's page lists its schedules in their time zone, and held work waits for its owner", async () => {
    const agent = await post('/v1/agents', { name: 'auditor', prompt: 'Audit.' });
    const schedule = { agentId: agent.id, prompt: 'Go.', timezone: 'Asia/Tokyo' };
    await post('/v1/schedules', { ...schedule, description: 'Far off', when: '2097-01-31 02:00' });
    const soon = await post('/v1/schedules', { ...schedule, description: 'Soon', when: '+47h30m' });
    await post('/v1/schedules', { prompt: 'Not of this agent', when: '+1h' });
    const page = await open(`/agents/${agent.id}`);
    await shows(page, 'in 1 d 23 h');
    await shows(page, /Jan 30, 2097, 6:00:00\sPM GMT\+1/);
    expect(await page.locator('main').innerText()).not.toContain('Not of this agent');
    await click(page, 'Edit Far off');
    expect(await page.getByLabel('When', { exact: true }).inputValue()).toBe('2097-01-31 02:00');

    await nocturne.db.run`insert into holds (task_id, iteration) values (${soon.id}, 0)`;
    await page.goto('/');
    await shows(page, '0 approvals, 0 questions, 1 held');
    await page.getByRole('link', { name: 'Soon' }).click();
    await page.waitForURL('/holds');
  });

  test('an approval shows the reads that failed, a settled write its outcome, and a replay that it sent nothing', async () => {
    const [web, dead] = [await nocturne.addHost(), await nocturne.addHost()];
    dead.server.refuseLogins = true;
    web.server.inject({ kind: 'drop-after', match: 'restart' });
    const task = await nocturne.task(
      replies({ calls: [ssh(dead.name, 'uptime')] }, { calls: [ssh(web.name, RESTART)] }, finish('Tried.')),
    );
    const approval = await task.approval();
    const page = await open(`/approvals/${approval.id}`);
    await page
      .locator('.call summary', { hasText: `${dead.name} $ uptime` })
      .getByText('Error')
      .waitFor();
    await post(`/v1/approvals/${approval.id}/approve`);
    await task.until('completed');

    await page.goto(`/runs/${await task.runId()}`);
    await click(page, 'It took effect');
    await submit(page, 'Record it');
    const write = page.locator('.call summary', { hasText: RESTART });
    await write.getByText('Done').click();
    await shows(page, 'Its outcome is now known');

    await click(page, 'Replay');
    await submit(page, 'Replay');
    await write.getByText('Not repeated').waitFor();
    const { items } = await nocturne.ok(nocturne.admin.get(`/v1/audit?objectId=${web.id}&class=write`));
    expect(items.slice(0, 2).map(({ result }) => result)).toEqual(['not-repeated', 'unknown, then done']);
  });

  test('deleting a node withdraws its approval, and its task goes on', async () => {
    const web = await nocturne.addHost();
    const task = await nocturne.task(replies({ calls: [ssh(web.name, RESTART)] }, finish('It is gone.')));
    const page = await open(`/approvals/${(await task.approval()).id}`);
    await nocturne.ok(nocturne.admin.delete(`/v1/objects/${web.id}`));
    await shows(page, 'Withdrawn');
    await task.until('completed');
  });

  test('the dock tells the model of the page that is open, and Stop keeps what was already written', async () => {
    const [first, second] = [await addNode('web-1'), await addNode('web-2')];
    const { tag, requests } = nocturne.script((request) =>
      requests.length === 1 ? hang(request) : { text: 'Fine.' },
    );
    const page = await open(`/objects/${first}`);
    const send = async (message: string) => {
      await fill(page, 'Message', message);
      await click(page, 'Send');
    };
    await click(page, 'Ask about this');
    await page
      .getByRole('complementary', { name: 'Assistant' })
      .getByRole('button', { name: 'web-1' })
      .waitFor();
    await send(tag);
    await eventually(() => requests[0]);
    const run = await nocturne.db.one<{
      id: number;
      subjectId: number;
    }>`select * from runs where kind = 'chat'`;
    new StreamingReply(nocturne.db, run.id, 1).update('First, the disk');
    await page.getByText('First, the disk').waitFor();
    await click(page, 'Stop');
    await page.getByText('Stopped.', { exact: true }).waitFor();
    await page.getByText('First, the disk').waitFor();
    expect((await nocturne.admin.get(`/v1/chats/${run.subjectId}/export`)).body).toContain(
      '> First, the disk',
    );

    await page.goto(`/objects/${second}`);
    await page.getByRole('heading', { name: 'web-2' }).waitFor();
    await send('And this one?');
    const { messages } = await eventually(() => requests[1]);
    expect(messages).toContainEqual(expect.objectContaining({ role: 'assistant', text: 'First, the disk' }));
    expect(messages.at(-1)!.text).toMatch(
      new RegExp(`context of the chat.*web-1.*now looking at.*"id":${second},`, 's'),
    );
  });
});
