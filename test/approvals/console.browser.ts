import type { Page } from 'playwright-core';
import { clearAlarms } from '../../core/estate/alarms';
import { addOperator, iterations, raise } from '../operators/support';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { finish, observe, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const RESTART = 'sudo systemctl restart nginx';
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

describeInBrowser('approvals in the console', () => {
  const nocturne = useNocturne();
  const browser = useBrowser();
  const askFor = (node: string, command: string) =>
    nocturne.task(
      replies(
        { calls: [ssh(node, 'uptime')] },
        { text: 'It needs this.', calls: [ssh(node, command)] },
        finish('Over.'),
      ),
    );

  test('on a phone, a request appears by itself, shows all that it covers, and runs once when approved', async () => {
    const web = await nocturne.addHost();
    const page = await browser.open(nocturne.url, { ...PHONE, colorScheme: 'dark' });
    await page.getByText('Nothing waits for you').waitFor();
    const task = await askFor(web.name, RESTART);
    await page.getByRole('link', { name: RESTART }).tap();

    await button(page, 'Approve').waitFor();
    const shown = await page.locator('main').innerText();
    for (const fact of [
      RESTART,
      `ops@127.0.0.1:${web.server.port}`,
      'Write',
      'can make changes',
      'admin',
      'It needs this.',
      '$ uptime',
      'left',
    ])
      expect(shown).toContain(fact);
    const box = (await button(page, 'Approve').boundingBox())!;
    expect(box.y + box.height).toBeLessThan(PHONE.viewport.height);
    await expectAccessible(page);

    await button(page, 'Approve').tap();
    await page.getByText('Ran, not verified', { exact: true }).waitFor();
    await task.until('completed');
    expect(web.server.executed.filter((command) => command.includes('restart'))).toHaveLength(1);
  });

  test('a hidden tab counts a new approval in its title', async () => {
    const web = await nocturne.addHost();
    const page = await browser.open(nocturne.url);
    await page.getByText('Nobody would be paged').waitFor();
    await page.clock.install();
    const setHidden = (hidden: boolean) =>
      page.evaluate(`Object.defineProperty(document, 'hidden', { value: ${hidden}, configurable: true });
        document.dispatchEvent(new Event('visibilitychange'))`);
    await setHidden(true);
    const approval = await (await askFor(web.name, RESTART)).approval();
    await page.clock.fastForward(10_000);
    await eventually(async () => (await page.title()) === '(1) Waiting for you · Nocturne');
    await setHidden(false);
    await eventually(async () => (await page.title()) === 'Now · Nocturne');
    await nocturne.ok(nocturne.admin.post(`/v1/approvals/${approval.id}/reject`));
  });

  test('the proposals of one reply are approved together, and their incident shows what came of them', async () => {
    const web = await nocturne.addHost();
    const { key } = await raise(nocturne, web.id, `nginx is down on ${web.name}`);
    const { tag } = nocturne.script(replies({}, finish('It answers again.')));
    const proposing = replies(
      { calls: [ssh(web.name, 'systemctl is-active nginx')] },
      observe({
        title: 'A stale file stops nginx',
        body: 'It is left from a crash.',
        severity: 'major',
        object: web.name,
      }),
      {
        text: `It needs both. ${tag}`,
        calls: [ssh(web.name, 'echo edited > /tmp/file'), ssh(web.name, RESTART)],
      },
      finish('Proposed a cure.'),
    );
    const operator = await addOperator(nocturne, iterations(proposing, finish('ok')));
    const page = await browser.open(nocturne.url);
    await page.getByRole('link', { name: RESTART }).click();
    await button(page, 'Approve all 2').waitFor();
    await expectAccessible(page);
    await button(page, 'Approve all 2').click();
    await page.getByText('Ran, not verified').nth(1).waitFor();
    await clearAlarms(nocturne.db, [key]);
    await page.getByText('Ran and verified').nth(1).waitFor();

    await page.getByRole('link', { name: /^incident \d/ }).click();
    await page.getByText('The incident was marked as resolved').waitFor();
    await expectAccessible(page);
    await nocturne.admin.delete(operator.path);
  });

  test('characters that cannot be seen are named, and the model reads why the call was rejected', async () => {
    const web = await nocturne.addHost();
    const task = await askFor(web.name, 'touch /tmp/a\u202etxt.sh\u200b\u00a0b\tc\ntouch /tmp/\u0430pp/файл');
    const page = await browser.open(`${nocturne.url}/approvals/${(await task.approval()).id}`);
    await page.getByText('characters that cannot be seen').waitFor();
    expect(await page.locator('.command li').allTextContents()).toEqual([
      'touch /tmp/aU+202Etxt.shU+200BU+00A0bTABc',
      'touch /tmp/U+0430pp/файл',
    ]);

    await button(page, 'Reject…').click();
    await page.getByLabel('Reason').fill('Odd file name');
    await expectAccessible(page);
    await page.keyboard.press('Control+Enter');
    await task.until('completed');
    expect(resultsIn(task.requests.at(-1)!).at(-1)).toContain('Odd file name');
    expect(web.server.executed.join()).not.toContain('touch');
  });

  test('a change policy asks for a ticket and a second person, bars the change, and yields to an override', async () => {
    const { id: parentId } = await nocturne.ok(
      nocturne.admin.post('/v1/objects', { class: 'container', name: 'Production' }),
    );
    const setPolicy = (policy: object) =>
      nocturne.ok(nocturne.admin.put(`/v1/objects/${parentId}/change-policy`, policy));
    await setPolicy({ requireTicket: true, secondApprover: true });
    const web = await nocturne.addHost(undefined, { parentId });
    const task = await askFor(web.name, RESTART);
    const { id } = await task.approval();

    const page = await browser.open(`${nocturne.url}/runs/${await task.runId()}`);
    await page.getByLabel('Ticket').fill('CHG-17');
    await button(page, 'Approve').click();
    await page.getByText('admin has approved. A second person must also approve.').waitFor();
    expect(await button(page, 'Approve').isDisabled()).toBe(true);

    await setPolicy({ readOnly: true });
    await button(page, 'Emergency override…').click();
    await page.getByLabel('Reason').fill('The site is down');
    await button(page, 'Lift the policy').click();
    await page.getByText('has lifted the change policy: The site is down').waitFor();
    await button(page, 'Approve').click();
    await task.until('completed');
    expect(await nocturne.ok(nocturne.admin.get(`/v1/approvals/${id}`))).toMatchObject({
      state: 'approved',
      ticket: 'CHG-17',
    });
  });

  test('a change whose result was lost waits in the inbox until a person says what became of it', async () => {
    const web = await nocturne.addHost();
    web.server.inject({ kind: 'drop-after', match: 'restart' });
    await nocturne.approve(await (await askFor(web.name, RESTART)).approval());

    const page = await browser.open(`${nocturne.url}/inbox`);
    await page
      .getByRole('listitem')
      .filter({ hasText: `Did it take effect on ${web.name}?` })
      .getByRole('link')
      .click();
    await button(page, 'It took effect').click();
    await button(page, 'Record it').click();
    await page.getByText('Did this change take effect?').waitFor({ state: 'detached' });
    const { items } = await nocturne.ok(nocturne.admin.get(`/v1/ledger?nodeId=${web.id}`));
    expect(items).toMatchObject([{ state: 'done', settler: 'admin' }]);
  });
});
