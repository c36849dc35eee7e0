import type { ChildProcess } from 'node:child_process';
import type { Page } from 'playwright-core';
import { ApiClient } from '../../cli/client';
import type { ObjectRight, Right } from '../../core/access/actor';
import { ADMIN_PASSWORD } from '../support/api';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { end, launch } from '../support/nocturne';

const LATER = new Date(Date.now() + 86_400_000).toISOString();

const PAGES = [
  '/inbox',
  '/approvals',
  '/approvals/1',
  '/questions',
  '/messages/1',
  '/observations',
  '/observations/1',
  '/operators',
  '/operators/1',
  '/operators/1/edit',
  '/tasks',
  '/tasks/1',
  '/tasks/new',
  '/runs',
  '/runs/2',
  '/setup',
];

/** Opens a page as a link does, without loading the console again. */
async function visit(page: Page, path: string) {
  const before = await page.locator('main').elementHandle();
  await page.evaluate(`history.pushState(null, '', '${path}'); dispatchEvent(new PopStateEvent('popstate'))`);
  await before?.waitForElementState('hidden');
}

/** Follows one link to each kind of page. Returns what went wrong, and the names of the buttons on offer. */
async function walk(page: Page) {
  const paths = new Map([['/', '/']]);
  const faults: string[] = [];
  const buttons: string[] = [];
  page.on('response', (reply) => reply.status() >= 400 && faults.push(`${reply.status()} ${reply.url()}`));
  for (const path of paths.values()) {
    await visit(page, path);
    await page.locator('h1').first().waitFor();
    await page.locator('.loading').first().waitFor({ state: 'detached' });
    if ((await page.title()).startsWith('No access')) faults.push(`${path} is refused`);
    if (await page.locator('main').evaluate((main) => main.scrollWidth > main.clientWidth))
      faults.push(`${path} scrolls sideways`);
    buttons.push(...(await page.locator('main .button').allInnerTexts()));
    const links = page.locator('a[href^="/"]:not([href^="/v1/"], [href^="/temporal"])');
    for (const link of await links.evaluateAll((all) => all.map((one) => one.getAttribute('href')))) {
      const kind = link.replace(/\?.*|\d+/g, '');
      if (!paths.has(kind)) paths.set(kind, link);
    }
  }
  return { pages: paths.size, faults, buttons };
}

describeInBrowser("the demo's link", () => {
  const browser = useBrowser();
  let demo: ChildProcess;
  let output = '';
  beforeAll(async () => {
    demo = await launch(['demo', '--port', '0'], { NOCTURNE_ADMIN_PASSWORD: ADMIN_PASSWORD }, (text) => {
      output += text;
    });
    await eventually(() => output.includes('Your turn'), 90_000);
  }, 180_000);
  afterAll(() => demo && end(demo, 'SIGINT'));

  test('the map shows the cables of the lab, and the navigation fits a laptop', async () => {
    const link = /console: (\S+)/.exec(output)![1]!;
    const page = await browser.newPage(link, { viewport: { width: 1366, height: 768 } });
    await page.goto(link);
    await page.getByRole('link', { name: 'Estate' }).click();
    await page.getByRole('link', { name: 'Map' }).click();
    const { links } = await (await page.request.get('/v1/topology/map')).json();
    expect(links).toHaveLength(5);
    const navigation = page.getByRole('navigation', { name: 'Main' });
    expect(await navigation.evaluate((nav) => nav.scrollHeight - nav.clientHeight)).toBe(0);
  });

  test.each([
    ['a desktop, in light', { colorScheme: 'light' as const }],
    ['a phone, in dark', { ...PHONE, colorScheme: 'dark' as const }],
  ])(
    'opens logged in, and every page is accessible on %s',
    async (_, options) => {
      const link = /console: (\S+)/.exec(output)![1]!;
      const page = await browser.newPage(link, options);
      await page.goto(link);
      await page.getByRole('link', { name: 'sudo systemctl restart nginx' }).waitFor();
      await page.getByRole('listitem').filter({ hasText: 'nginx is down' }).getByText('Recovered').waitFor();
      await expectAccessible(page);
      await page.goto('/observations/1');
      await page.locator('summary', { hasText: 'nginx has recovered' }).click();
      await page.getByText('systemd reports it active.').waitFor();

      for (const path of PAGES) {
        await visit(page, path);
        await expectAccessible(page);
        expect([path, await page.getByRole('alert').allTextContents()]).toEqual([path, []]);
      }
    },
    120_000,
  );

  test.each<[string, Right[], ObjectRight[], string[]]>([
    ['reader', [], ['read'], ['New incident', 'New asset', 'Start maintenance', 'Call off', 'Acknowledge']],
    ['approver', ['approve'], ['read'], ['Approve', 'Reject…']],
    ['on-duty', ['use-assistant', 'approve'], ['read', 'control'], ['Add node', 'Edit', 'Delete']],
    ['second-admin', ['administer'], ['read'], []],
  ])(
    'on a phone, the %s is offered no link or action that would be refused',
    async (username, rights, granted, withheld) => {
      const { origin } = new URL(/console: (\S+)/.exec(output)![1]!);
      const admin = new ApiClient(origin, /NOCTURNE_TOKEN=(\S+)/.exec(output)![1]!);
      const { id } = await admin.call('create-user', { username, password: ADMIN_PASSWORD, rights });
      await admin.call('set-grant', { objectId: 1, principalId: id, rights: granted });
      await admin.call('start-maintenance', { object: 'core-2', reason: 'Fans', minutes: 5, startAt: LATER });
      const { pages, faults, buttons } = await walk(
        await browser.open(`${origin}/account`, { username, ...PHONE }),
      );
      expect(faults).toEqual([]);
      expect(pages).toBeGreaterThan(30);
      expect(withheld.filter((name) => buttons.includes(name))).toEqual([]);
    },
    300_000,
  );
});
