import type { Page } from 'playwright-core';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { click, fill, submit } from '../support/forms';
import { useNocturne } from '../support/nocturne';

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true }).last();
const heading = (page: Page, name: string) => page.getByRole('heading', { name, exact: true }).waitFor();
const goTo = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name }).click();

/** Does something that must make the browser ask, and answers. */
async function answering(page: Page, answer: 'accept' | 'dismiss', act: () => Promise<unknown>) {
  const asked = page.waitForEvent('dialog').then((dialog) => dialog[answer]());
  await Promise.all([asked, act()]);
}
const reload = (page: Page) => page.evaluate('setTimeout(() => location.reload())');

describeInBrowser('buttons and forms', () => {
  const nocturne = useNocturne();
  const browser = useBrowser();
  const open = (path: string) => browser.open(nocturne.url + path);

  test('a double click acts once, also when another row has moved under the pointer', async () => {
    const { id } = await nocturne.ok(nocturne.admin.post('/v1/operators', { name: 'Idle', enabled: false }));
    await nocturne.db.run`
      insert into observations (operator_id, guarded_by, severity, title, body, evidence)
      select ${id}, '{1}', 'minor', 'Finding ' || n, '', '[]' from generate_series(1, 3) as n`;
    const page = await open('/observations?state=new');
    const changes: string[] = [];
    page.on('request', (request) => request.method() !== 'GET' && changes.push(request.url()));
    await page.getByRole('button', { name: 'Acknowledge' }).first().click();
    await page.getByText('Finding 3').waitFor({ state: 'detached' });
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });

    await page.goto('/tasks/new');
    await fill(page, 'What to do', 'Look around');
    await fill(page, 'Not before', '2099-01-01T00:00');
    // Both clicks arrive before the page can disable the button.
    const clickTwice = (name: string) =>
      page.getByRole('button', { name, exact: true }).evaluate((button) => {
        button.click();
        button.click();
      });
    await clickTwice('Create');
    await clickTwice('Pause');
    await page.getByRole('button', { name: 'Resume' }).waitFor();
    expect(changes.map((url) => url.split('/v1/')[1]?.replace(/\/\d+/, ''))).toEqual([
      expect.stringMatching(/^observations/),
      'tasks',
      'tasks/pause',
    ]);
  });

  test('a link, Back and a reload ask before they drop a plan or a chat message', async () => {
    const page = await open('/changes');
    await page.getByRole('link', { name: 'New change' }).first().click();
    await fill(page, 'Title', 'Move NTP');
    await answering(page, 'dismiss', () => goTo(page, 'Problems'));
    await answering(page, 'dismiss', () => page.evaluate('history.back()'));
    await page.waitForURL('/changes/new');
    await answering(page, 'dismiss', () => reload(page));
    expect(await field(page, 'Title').inputValue()).toBe('Move NTP');
    await answering(page, 'accept', () => goTo(page, 'Problems'));
    await heading(page, 'Incidents');

    await click(page, 'Ask');
    await field(page, 'Message').fill('Why is');
    await page.keyboard.press('Escape');
    await goTo(page, 'Assistant');
    await page.locator('main').getByLabel('Message', { exact: true }).waitFor();
    await answering(page, 'dismiss', () => reload(page));
    expect(await field(page, 'Message').inputValue()).toBe('Why is');
  });

  test('a document survives Escape and an edit conflict', async () => {
    const { id } = await nocturne.ok(nocturne.admin.post('/v1/documents', { title: 'BGP', text: 'First' }));
    const page = await open(`/documents/${id}`);
    await click(page, 'Edit');
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await click(page, 'Edit');
    await fill(page, 'Text', 'Mine');
    await answering(page, 'dismiss', () => page.keyboard.press('Escape'));
    await answering(page, 'dismiss', () => page.keyboard.press('Escape'));
    await nocturne.admin.call('edit-document', { id, version: 1, text: 'Theirs' });
    await click(page, 'Keep mine');
    await submit(page, 'Save');
    expect(await nocturne.admin.call('read-document', { id })).toMatchObject({ version: 3, text: 'Mine' });
  });

  test("a script is not dropped by a link, and does not replace another person's save unasked", async () => {
    const save = (source: string) => nocturne.admin.call('save-script', { name: 'sum', source });
    await save('return 1;');
    const page = await open('/scripts/library/sum');
    await fill(page, 'Source', 'return 2;');
    await answering(page, 'dismiss', () => goTo(page, 'Problems'));
    await save('return 3;');
    await click(page, 'Save…');
    await click(page, 'Save');
    await page.getByRole('alert').getByText('Nothing was saved').waitFor();
    await submit(page, 'Cancel');
    await click(page, 'Keep mine');
    await click(page, 'Save…');
    await submit(page, 'Save');
    expect((await nocturne.admin.call('get-script', { name: 'sum' })).source).toBe('return 2;');
    await click(page, 'Delete');
    await submit(page, 'Delete');
    await heading(page, 'Scripts');
  });

  test('an error stands beside its field, under the label that the field has', async () => {
    const page = await open('/operators/new');
    await fill(page, 'Name', 'Night');
    await fill(page, 'Shortest sleep', '5000');
    await fill(page, 'Longest sleep', '3600');
    await click(page, 'Create');
    const beside = page.locator('.field', { has: field(page, 'Shortest sleep') }).getByRole('alert');
    expect(await beside.innerText()).toMatch(/^Shortest sleep: The shortest interval cannot be longer/);
    expect(await page.getByRole('alert').count()).toBe(1);
    await expectAccessible(page);
    await fill(page, 'Shortest sleep', '300');
    await page.getByRole('checkbox').uncheck();
    await click(page, 'Create');
    await heading(page, 'Night');
  });
});
