import { raise } from '../operators/support';
import { ROUTING_KEY, startPagerDuty } from '../paging/services';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { useNocturne } from '../support/nocturne';

describeInBrowser('paging in the console', () => {
  const nocturne = useNocturne();
  const browser = useBrowser();

  test('an admin adds PagerDuty and a policy, and an alarm then pages once', async () => {
    const [pager, web] = [await startPagerDuty(), await nocturne.addHost()];
    await nocturne.ok(nocturne.admin.put('/v1/settings/Paging.Hold', { value: 0 }));
    const page = await browser.open(nocturne.url);
    await page.getByText('No operator has been created').waitFor();
    await page.getByRole('link', { name: 'See the channels' }).click();
    await page
      .getByRole('button', { name: /channel/i })
      .first()
      .click();
    await page.getByLabel('Name').fill('pager');
    await page.getByLabel('Kind').selectOption('pagerduty');
    await page.getByLabel('Integration key').fill(ROUTING_KEY);
    await page.getByLabel('Events URL').fill(pager.url);
    await page.getByRole('button', { name: 'Save' }).click();
    await page.getByRole('dialog').waitFor({ state: 'hidden' });

    await page.goto(`${nocturne.url}/objects/1/escalation`);
    await page.getByRole('button', { name: 'Edit policy' }).click();
    await page.getByRole('button', { name: 'Add a step' }).click();
    await page.getByLabel('After, in minutes').fill('0');
    await page.getByLabel('Channel').selectOption('pager');
    await page.getByLabel('People').fill('admin');
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Save' }).click();
    await page.getByText('admin, the channel pager').waitFor();

    const { id } = await raise(nocturne, web.id, 'The shop is down', 'critical');
    await eventually(() => nocturne.db.first`select from escalations`);
    await nocturne.ok(nocturne.admin.post(`/v1/alarms/${id}/resolve`));
    await eventually(() => pager.states()[0] === 'resolved');
    expect(pager.requests.map(({ body }) => body.event_action)).toEqual(['trigger', 'resolve']);
  });
});
