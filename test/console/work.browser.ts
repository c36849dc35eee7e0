import type { Page } from 'playwright-core';
import { postMessage } from '../../core/messages/post';
import { createLinuxHost } from '../../lab/linux';
import { type LabSsh, startLabSsh } from '../../lab/ssh';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { call, finish, hang, LAB_PASSWORD, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const confirm = (page: Page, name: string) =>
  page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
const state = (page: Page, name: string) =>
  page.locator('.page-head').getByText(name, { exact: true }).waitFor();

describeInBrowser('working in the console', () => {
  const nocturne = useNocturne();
  const browser = useBrowser();
  let server: LabSsh;
  beforeAll(async () => {
    server = await startLabSsh(createLinuxHost('first'), { username: 'ops', password: LAB_PASSWORD });
  });
  afterAll(() => server.close());

  test('the first run leads to a tested node and an operator, which can be edited and stopped', async () => {
    const page = await browser.open(nocturne.url);
    await page.getByText('still needs a node and an operator').waitFor();
    await page.getByRole('link', { name: 'Set up' }).click();
    await button(page, 'Test').click();
    // No script answers the check, so this is a provider that fails.
    await page.getByRole('alert').getByText('No script is registered').waitFor();

    await page.getByLabel('Name').fill('first');
    await page.getByLabel('Address').fill('127.0.0.1:22');
    await page.getByLabel('SSH port').fill(String(server.port));
    await page.getByLabel('SSH user').fill('ops');
    await page.getByLabel('Password', { exact: true }).fill(LAB_PASSWORD);
    await button(page, 'Add the node').click();
    await page.getByText('without a port').waitFor();
    expect(await page.locator('[aria-invalid=true]').getAttribute('name')).toBe('address');
    await expectAccessible(page);
    await page.getByLabel('Address').fill('127.0.0.1');
    await button(page, 'Add the node').click();
    await button(page, 'Test the login').click();
    await page.getByText('The login works. Platform: linux.').waitFor();

    const { tag } = nocturne.script(() => finish('All quiet.', { focus: 'Disks', watchList: ['first'] }));
    await page.getByRole('link', { name: 'Create an operator' }).click();
    await page.getByLabel('Name').fill('Night watch');
    await page.getByLabel('Persona').fill(tag);
    await button(page, 'Create').click();
    await page.getByText('Disks').waitFor();
    await page.getByRole('listitem').filter({ hasText: 'Iteration 1' }).getByText('Briefing only').waitFor();

    await page.getByRole('link', { name: 'Edit' }).click();
    await page.getByLabel('Daily token budget').fill('500');
    await nocturne.ok(nocturne.admin.patch('/v1/operators/1', { description: 'Set meanwhile' }));
    await button(page, 'Save').click();
    await page.getByText('of 500 (spent)').waitFor();
    await page.getByText('Set meanwhile').waitFor();

    await page.keyboard.type('go');
    await button(page, 'Kill switch').click();
    await confirm(page, 'Stop all');
    await page.getByText('The kill switch has stopped every operator').waitFor();
  });

  test('a task is made, followed live, answered, traced to its evidence, replayed and cleared', async () => {
    const lines = Array.from({ length: 6000 }, (_, line) => `line ${line}`).join('\n');
    const web = await nocturne.addHost();
    const log = await nocturne.addDevice('logger', {
      exec: () => ({ stdout: lines, stderr: '', exitCode: 0 }),
    });
    const { tag, requests } = nocturne.script(
      replies(
        { calls: [call('ask-user', { question: 'Which log?' })] },
        { calls: [ssh(log.name, 'cat /var/log/app.log'), ssh(web.name, 'cat /no/such/file')] },
        finish('The log is **fine**.'),
      ),
    );
    const agent = await nocturne.ok(
      nocturne.admin.post('/v1/agents', { name: 'reader', prompt: 'Read closely.' }),
    );
    const page = await browser.open(`${nocturne.url}/tasks/new`);
    await page.getByLabel('Agent', { exact: true }).selectOption('reader');
    await page.getByLabel('What to do').fill(`Read the log. ${tag}`);
    await button(page, 'Create').click();
    await page.getByRole('link', { name: /Follow run/ }).click();
    await page.getByRole('heading', { name: 'Transcript' }).waitFor();
    await page.getByLabel('Your answer').fill('The application log');
    await expectAccessible(page);
    await button(page, 'Answer').click();

    await state(page, 'Completed');
    expect(resultsIn(requests.at(-1)!)[0]).toContain('The application log');
    await page.locator('summary', { hasText: '/no/such/file' }).click();
    expect(await page.locator('.call[open] .output').allTextContents()).toEqual([
      expect.stringMatching(/No such file.*Exit status 1/s),
    ]);
    await page.locator('summary', { hasText: 'app.log' }).click();
    expect(await page.locator('.transcript').innerText()).not.toContain('line 3000');
    await page.getByRole('button', { name: /Show the whole output/ }).click();
    await page.locator('.transcript').getByText('line 3000').waitFor();
    await page.getByRole('button', { name: /logger cat/ }).click();
    await page.getByRole('dialog').getByText('line 3000').waitFor();
    await page.keyboard.press('Escape');

    await button(page, 'Replay').click();
    await confirm(page, 'Replay');
    await page.getByText('Both made the same calls').waitFor();
    await expectAccessible(page);

    expect((await nocturne.ok(nocturne.admin.get('/v1/tasks'))).items[0].agentId).toBe(agent.id);
    await page.keyboard.type('gt');
    await button(page, 'Clear completed').click();
    await confirm(page, 'Clear');
    await page.getByText('No tasks').waitFor();
  });

  test('a scheduled task is paused, run at once, and its run cancelled', async () => {
    const task = await nocturne.task(hang, { cron: '0 2 1 1 *' });
    const page = await browser.open(`${nocturne.url}/tasks/${task.id}`);
    await button(page, 'Pause').click();
    await state(page, 'Paused');
    await button(page, 'Run now').click();
    await page.getByRole('link', { name: /Follow run/ }).click();
    await page.getByRole('heading', { name: 'Transcript' }).waitFor();
    await button(page, 'Cancel').click();
    await confirm(page, 'Cancel the run');
    await state(page, 'Cancelled');
    await task.until('paused');
  });

  test("a model's text is never HTML, loads no image, and is called unknown without evidence", async () => {
    const text =
      '<b id="bold">raw</b> ![chart](http://127.0.0.2:9/x.png) [here](javascript:void(0)) [docs](http://127.0.0.2:9/) **All healthy**';
    const task = await nocturne.task(() => ({ text }));
    await task.until('completed');
    const page = await browser.open(`${nocturne.url}/runs/${await task.runId()}`);
    await state(page, 'Unknown');
    const shown = page.locator('.markdown').first();
    expect(await shown.innerText()).toBe(
      '<b id="bold">raw</b> [image: chart] here docs (127.0.0.2:9) All healthy',
    );
    expect(await page.locator('main').locator('#bold, img, a[href^=javascript]').count()).toBe(0);
    await page.goto('/tasks');
    await page.getByRole('row', { name: /^Unknown/ }).waitFor();
  });

  test('a step that no model wrote is not labelled as one', async () => {
    const task = await nocturne.task(replies(finish('Done.')));
    await task.until('completed');
    const runId = await task.runId();
    await nocturne.db.run`
      update steps set body = (body::jsonb || '{"provider": "[nocturne]"}')::json
      where run_id = ${runId} and body->>'provider' is not null`;
    const page = await browser.open(`${nocturne.url}/runs/${runId}`);
    expect(await page.locator('.step[data-kind=reply] .step-head strong').textContent()).toBe('Nocturne');
  });

  test('a message counts as read once it has been open for 30 s', async () => {
    const id = await postMessage(nocturne.db, {
      type: 'alert',
      title: 'Disk filling',
      body: 'rm *a* *b*',
      to: { right: 'administer' },
    });
    const page = await browser.open(`${nocturne.url}/inbox`);
    await page.clock.install();
    await page.getByRole('link', { name: 'Unread: Disk filling' }).click();
    await button(page, 'Mark read').waitFor();
    await page.getByText('rm *a* *b*').waitFor();
    expect(await nocturne.ok(nocturne.admin.get(`/v1/messages/${id}`))).toMatchObject({ read: false });
    await page.clock.fastForward(30_000);
    await state(page, 'Read');
  });

  test('a long list of observations is paged, filtered by its address, and reviewed by keyboard', async () => {
    const web = await nocturne.addHost('watched');
    const { id: operatorId } = await nocturne.ok(nocturne.admin.post('/v1/operators', { name: 'Busy' }));
    await nocturne.db.run`
      insert into observations (operator_id, object_id, guarded_by, severity, title, body, evidence)
      select ${operatorId}, case when n = 1 then ${web.id}::integer end, '{1}', 'minor', 'Finding ' || n, '', '[]'
      from generate_series(1, 500) as n`;
    const page = await browser.open(`${nocturne.url}/observations?state=new`);
    await button(page, 'Show more').click();
    await page.getByText('Finding 401').waitFor();
    expect(await page.locator('[data-item]').count()).toBe(100);

    await page.keyboard.type('/watch');
    await page.getByRole('button', { name: 'watched' }).click();
    await page.getByText('Finding 1', { exact: true }).waitFor();
    expect(page.url()).toContain(`?state=new&objectId=${web.id}`);
    await page.keyboard.press('j');
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'Finding 1' }).waitFor();
    await button(page, 'Dismiss').click();
    await page.keyboard.type('Known and harmless');
    await confirm(page, 'Dismiss');
    await state(page, 'Dismissed');
    await page.goBack();
    await page.getByText('No observation matches').waitFor();
  });

  test('a user without rights sees only the pages that they can use, and a refusal in words', async () => {
    const viewer = await nocturne.addUser([]);
    const page = await browser.open(nocturne.url, { username: viewer.name });
    await page.getByText('There are no nodes that you can see').waitFor();
    await page.getByText('Nothing waits for you').waitFor();
    expect(await page.getByRole('navigation', { name: 'Main' }).innerText()).not.toMatch(/Automation|Admin/);
    await page.goto('/operators');
    await page.getByText('You need the right "manage-operators"').waitFor();
    await page.goto('/event-rules');
    await page.getByText('This page is for administrators').waitFor();
  });

  test('the navigation lists the pages of the open section, and all pages on a phone', async () => {
    const page = await browser.open(`${nocturne.url}/alarms`);
    const navigation = page.getByRole('navigation', { name: 'Main' });
    const links = navigation.getByRole('link');
    await navigation.locator('[aria-current]', { hasText: 'Alarms' }).waitFor();
    expect((await links.allInnerTexts()).slice(2).join()).toBe(
      'Problems,Incidents,Alarms,Observations,History,Changes,Estate,Assistant,Automation,Admin',
    );
    await links.getByText('Changes', { exact: true }).click();
    await page.getByText('No change was seen').waitFor();
    await page.setViewportSize(PHONE.viewport);
    await button(page, 'Menu').click();
    await links.getByText('Audit log').click();
    await page.getByRole('heading', { name: 'Audit log' }).waitFor();
  });

  test('a lost connection is said, and the page catches up when it is back', async () => {
    const page = await browser.open(`${nocturne.url}/inbox`);
    await page.getByText('Nothing waits for you').waitFor();
    await nocturne.kill();
    await page.getByText('The connection to Nocturne is lost').waitFor();
    await postMessage(nocturne.db, {
      type: 'alert',
      title: 'Sent meanwhile',
      body: '',
      to: { right: 'administer' },
    });
    await nocturne.start();
    await page.getByText('Sent meanwhile').waitFor();
    expect(await page.getByText('The connection to Nocturne is lost').count()).toBe(0);
  });
});
