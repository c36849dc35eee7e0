import type { Page } from 'playwright-core';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { finish, replies, useNocturne } from '../support/nocturne';

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const field = (page: Page, name: string) => page.getByLabel(name, { exact: true });

describeInBrowser('agents in the console', () => {
  const nocturne = useNocturne();
  const browser = useBrowser();
  const get = (path: string) => nocturne.ok(nocturne.admin.get(path));

  test('an agent is written with a suggestion, edited, scheduled, disabled and deleted', async () => {
    nocturne.script(() => ({ text: 'Looks after BGP.' }), 'You fill in one field');
    const page = await browser.open(`${nocturne.url}/agents`);
    await page.getByRole('link', { name: 'Create one' }).click();
    await field(page, 'Name').fill('bgp');
    await field(page, 'Description').press('Tab');
    await page.locator('input[value="Looks after BGP."]').waitFor();
    await field(page, 'Prompt').fill('Start from the neighbour table.');
    await field(page, 'Temperature').pressSequentially('0.05');
    await page.getByLabel('Investigate matching alarms').check();
    await field(page, 'Message holds').fill('neighbor');
    await expectAccessible(page);
    await button(page, 'Create').click();
    await page.getByText('Alarms that it investigates').waitFor();
    await expectAccessible(page);
    const path = `/v1${new URL(page.url()).pathname}`;
    expect(await get(path)).toMatchObject({
      temperature: 0.05,
      autoTriage: true,
      triageText: 'neighbor',
      model: null,
    });

    await page.getByRole('link', { name: 'Edit' }).click();
    await field(page, 'Temperature').fill('');
    await nocturne.ok(nocturne.admin.patch(path, { shared: true }));
    await button(page, 'Save').click();
    await button(page, 'Schedule…').click();
    expect(await get(path)).toMatchObject({ temperature: null, shared: true });
    await field(page, 'What to do').fill('List the sessions.');
    await field(page, 'Cron expression').fill('0 6 29 2 *');
    await button(page, 'Schedule').click();
    await page.waitForURL('**/tasks/*');
    expect((await get('/v1/tasks')).items).toMatchObject([
      { cron: '0 6 29 2 *', agentId: (await get(path)).id },
    ]);

    await page.goBack();
    await button(page, 'Disable').click();
    await button(page, 'Enable').waitFor();
    expect(await button(page, 'Run now…').isDisabled()).toBe(true);
    await button(page, 'Delete the agent').click();
    await button(page, 'Delete').click();
    await page.getByText('No agents yet').waitFor();
  });

  test('on a phone, its run shows in the history under the right filters, and in the usage charts', async () => {
    // The earlier test's suggestion was charged too.
    await nocturne.db.run`delete from model_usage`;
    const usage = { inputTokens: 900, outputTokens: 100 };
    const { tag } = nocturne.script(replies({ ...finish('All is established.'), usage }));
    await nocturne.ok(nocturne.admin.post('/v1/agents', { name: 'auditor', prompt: tag }));
    await (
      await nocturne.task(replies({ ...finish('Something else.'), usage: { ...usage, inputTokens: 1900 } }))
    ).until('completed');
    const page = await browser.open(`${nocturne.url}/agents`, { ...PHONE, colorScheme: 'dark' });
    await expectAccessible(page);
    await button(page, 'Run now…').tap();
    await field(page, 'What to do').fill('Check the sessions.');
    await button(page, 'Run').tap();
    await page.getByText('All is established.').first().waitFor();

    await page.goto('/agents/history?period=1');
    await page.getByText('Something else.').waitFor();
    await page.getByRole('combobox', { name: 'Agent' }).selectOption('auditor');
    await page.getByText('Something else.').waitFor({ state: 'detached' });
    await page.getByRole('link', { name: 'Check the sessions.' }).waitFor();
    await expectAccessible(page);
    for (const [name, value] of [
      ['Status', 'failed'],
      ['Trigger', 'alert'],
    ] as const) {
      await page.getByRole('combobox', { name }).selectOption(value);
      await page.getByText('No run matches').waitFor();
      await page.getByRole('combobox', { name }).selectOption('');
      await page.getByText('All is established.').waitFor();
    }
    await page.getByLabel('Period').selectOption('custom');
    await page.getByLabel('To (UTC)').fill('2001-01-01');
    await page.getByText('No run matches').waitFor();

    await page.getByRole('link', { name: 'Usage' }).tap();
    await page.getByText('3,000 tokens').waitFor();
    const bar = page.getByRole('listitem').filter({ hasText: 'auditor' });
    expect(await bar.innerText()).toContain('900 in, 100 out, 1 request');
    const widthOf = async (selector: string) => (await bar.locator(selector).boundingBox())!.width;
    expect((await widthOf('[data-series=input]')) / (await widthOf('svg'))).toBeCloseTo(900 / 2000);
    await expectAccessible(page);
  });
});
