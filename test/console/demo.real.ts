import type { ChildProcess } from 'node:child_process';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { end, launch } from '../support/nocturne';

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

describeInBrowser("the demo's link", () => {
  const browser = useBrowser();
  let demo: ChildProcess;
  let output = '';
  beforeAll(async () => {
    demo = await launch(['demo', '--port', '0'], {}, (text) => {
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
        const before = await page.locator('main').elementHandle();
        await page.evaluate(
          `history.pushState(null, '', '${path}'); dispatchEvent(new PopStateEvent('popstate'))`,
        );
        await before?.waitForElementState('hidden');
        await expectAccessible(page);
        expect([path, await page.getByRole('alert').allTextContents()]).toEqual([path, []]);
      }
    },
    120_000,
  );
});
