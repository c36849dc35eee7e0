import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ADMIN_PASSWORD, clientFor } from '../support/api';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { click, fill, openTab, submit } from '../support/forms';
import { LAB_PASSWORD, useNocturne } from '../support/nocturne';

describeInBrowser('administration in the console', () => {
  const nocturne = useNocturne();
  const browser = useBrowser();
  const get = (path: string) => nocturne.ok(nocturne.admin.get(path));
  const setting = async (name: string) => (await get(`/v1/settings/${name}`)).value;

  test('a user joins a group, and gets a token that is shown once and then revoked', async () => {
    const page = await browser.open(`${nocturne.url}/admin/groups`);
    await click(page, 'Add group');
    await fill(page, 'Name', 'noc');
    await page.getByLabel('Decide approvals').check();
    await submit(page, 'Save');
    await page.getByRole('row', { name: 'noc approve' }).waitFor();
    await expectAccessible(page);

    await openTab(page, 'Users');
    await click(page, 'Add user');
    await fill(page, 'User name', 'approver');
    await page.getByRole('checkbox', { name: 'noc' }).check();
    await expectAccessible(page);
    await submit(page, 'Save');
    await page.getByRole('row', { name: 'approver noc' }).waitFor();
    await expectAccessible(page);

    await openTab(page, 'Tokens');
    await click(page, 'New token');
    await fill(page, 'What it is for', 'pager');
    await page.getByLabel('Acts as').selectOption({ label: 'approver' });
    await click(page, 'Create');
    const secret = await page.getByText(/^noc_/).innerText();
    const script = clientFor(nocturne.url, secret);
    expect((await script.get('/v1/status')).body).toMatchObject({
      userName: 'approver',
      rights: ['approve'],
    });
    await submit(page, 'Done');
    await page.getByRole('row', { name: 'pager' }).first().waitFor();
    expect(await page.content()).not.toContain(secret);
    await expectAccessible(page);

    const child = await nocturne.ok(script.post('/v1/tokens', { name: 'deputy' }));
    await click(page, 'Rotate pager');
    await click(page, 'Rotate');
    const rotated = clientFor(nocturne.url, await page.getByText(/^noc_/).innerText());
    await submit(page, 'Done');
    const clients = [script, rotated, clientFor(nocturne.url, child.token)];
    const statuses = () =>
      Promise.all(clients.map(async (client) => (await client.get('/v1/status')).status));
    expect(await statuses()).toEqual([401, 200, 200]);
    await click(page, 'Revoke pager');
    await click(page, 'Revoke');
    await page.getByText('The token deputy of approver is revoked.').waitFor();
    expect(await statuses()).toEqual([401, 401, 401]);
  });

  test('others have their own account, and no admin pages', async () => {
    const { name } = await nocturne.addUser(['use-assistant']);
    const page = await browser.open(`${nocturne.url}/admin/users`, { username: name, ...PHONE });
    await page.getByText('This page is for administrators').waitFor();
    await page.goto('/account');
    await expectAccessible(page);
    await click(page, 'Change password');
    await fill(page, 'Current password', ADMIN_PASSWORD);
    await fill(page, 'New password', 'another password');
    await fill(page, 'Repeat the new password', 'another password');
    await submit(page, 'Change');
    const login = await clientFor(nocturne.url).post('/v1/login', {
      username: name,
      password: 'another password',
    });
    expect(login.status).toBe(201);
  });

  test('a wrong credential is suspended, resumed and replaced, and a host key is forgotten', async () => {
    const page = await browser.open(`${nocturne.url}/admin/credentials`);
    await click(page, 'Add credential');
    await fill(page, 'Name', 'netops');
    await fill(page, 'SSH user', 'ops');
    await fill(page, 'Password', 'last year-s password');
    await submit(page, 'Save');
    const [{ id: credentialId }] = (await get('/v1/credentials')).items;
    const names = ['edge-1', 'edge-2', 'edge-3'];
    const check = async (name: string) =>
      (await nocturne.admin.post('/v1/nodes/check', { names: [name] })).body.items[0];
    for (const name of names) {
      const { id } = await nocturne.addHost(name);
      await nocturne.ok(nocturne.admin.patch(`/v1/objects/${id}`, { credentialId }));
      await check(name);
    }
    await page.getByText('netops was suspended').waitFor();
    await expectAccessible(page);
    await click(page, 'Resume');
    await submit(page, 'Resume');
    expect((await get('/v1/suspended-credentials')).items).toEqual([]);

    await click(page, 'Edit netops');
    expect(await page.getByLabel('Password', { exact: true }).inputValue()).toBe('');
    await fill(page, 'Password', LAB_PASSWORD);
    await submit(page, 'Save');
    expect(await check('edge-1')).toMatchObject({ login: true });

    const [first, ...others] = (await get('/v1/host-keys')).items;
    await openTab(page, 'Host keys');
    await expectAccessible(page);
    await click(page, `Forget the key of ${first.endpoint}`);
    await submit(page, 'Forget');
    expect((await get('/v1/host-keys')).items).toEqual(others);
  });

  test('settings are edited with the control that suits them, and reset', async () => {
    const page = await browser.open(`${nocturne.url}/admin/settings`);
    await expectAccessible(page);
    const edits = {
      'Polling.Timeout': () => page.getByRole('spinbutton').fill('2500'),
      'AI.RequireOtherApprover': () => page.getByRole('checkbox', { name: 'On', exact: true }).check(),
      'AI.Profile': () => page.locator('dialog textarea').fill('Two sites.\nNo changes on Fridays.'),
      'Redaction.Mask': () => page.getByRole('checkbox', { name: 'addresses' }).check(),
    };
    for (const [name, edit] of Object.entries(edits)) {
      await click(page, `Edit ${name}`);
      await edit();
      await submit(page, 'Save');
    }
    expect(await Promise.all(Object.keys(edits).map(setting))).toEqual([
      2500,
      true,
      'Two sites.\nNo changes on Fridays.',
      ['addresses'],
    ]);
    await click(page, 'Reset Redaction.Mask');
    await submit(page, 'Reset');
    expect(await setting('Redaction.Mask')).toEqual([]);

    await click(page, 'Edit Redaction.Patterns');
    await fill(page, 'Value', 'pin (\\d+)\n(unclosed');
    await click(page, 'Save');
    await page.getByRole('alert').getByText('Entry 2: Not an RE2 pattern').waitFor();
    await submit(page, 'Cancel');

    const [, ...modes] = await setting('AI.Modes');
    await click(page, 'Edit AI.Modes');
    await click(page, 'Remove entry 1');
    await expectAccessible(page);
    expect(await page.getByLabel('Withheld').first().inputValue()).toBe(modes[0].withheld.join('\n'));
    await submit(page, 'Save');
    expect(await setting('AI.Modes')).toEqual(modes);
  });

  test('a rule changes the verdict on a command, and a skill is disabled', async () => {
    const page = await browser.open(`${nocturne.url}/admin/policy`);
    await fill(page, 'Command', 'sitectl status');
    await page.getByText('It needs approval.').waitFor();
    await click(page, 'Edit rules');
    await click(page, 'Add entry');
    await page.getByRole('dialog').getByLabel('Platform').selectOption('linux');
    await page.getByLabel('Class').selectOption('read-only');
    await fill(page, 'Reason', 'Our own tool');
    await fill(page, 'Pattern', 'sitectl status; reboot');
    await click(page, 'Save');
    await page.getByText('Entry 1, pattern: must be one command').waitFor();
    expect(await page.getByLabel('Pattern').getAttribute('aria-invalid')).toBe('true');
    await fill(page, 'Pattern', 'sitectl status *');
    await submit(page, 'Save');
    await page.getByText('It runs at once.').waitFor();
    await expectAccessible(page);

    await openTab(page, 'Skills');
    await page.getByTitle('Disable alarm-management').click();
    await page.getByTitle('Enable alarm-management').waitFor();
    await page.getByTitle('Disable force-poll').click();
    await page.getByTitle('Enable force-poll').waitFor();
    await expectAccessible(page);
    expect(await setting('AI.Disabled')).toEqual(['alarm-management', 'force-poll']);
  });

  test('a channel and a provider are tested', async () => {
    const statuses = [404, 200];
    const receiver = createServer((_, response) => response.writeHead(statuses.shift() ?? 200).end())
      .listen(0, '127.0.0.1')
      .unref();
    await once(receiver, 'listening');
    const page = await browser.open(`${nocturne.url}/admin/channels`);
    await click(page, 'Add channel');
    await fill(page, 'Name', 'on-call');
    await page.getByLabel('Kind').selectOption('email');
    await expectAccessible(page);
    await page.getByLabel('Kind').selectOption('webhook');
    await fill(page, 'Webhook URL', `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hook`);
    await submit(page, 'Save');
    await click(page, 'Test');
    await page.getByText(/The test notice was not sent.*404/).waitFor();
    await click(page, 'Test');
    await page.getByText('The test notice was sent').waitFor();
    await expectAccessible(page);
    receiver.close();

    await openTab(page, 'Providers');
    await page.getByText('Read-only').waitFor();
    expect(await page.getByRole('button', { name: 'Edit lab' }).count()).toBe(0);
    await click(page, 'Test');
    await page.getByText('It does not work.').waitFor();
    await expectAccessible(page);
  });

  test('the export has the filters of the audit log, and the separator of the locale', async () => {
    const { id } = await nocturne.addHost('audited');
    const viewer = await nocturne.addUser([], { [id]: ['read'] });
    await nocturne.ok(viewer.post(`/v1/objects/${id}/poll`));
    const page = await browser.open(`${nocturne.url}/audit`, { locale: 'de-DE' });
    await expectAccessible(page);
    await fill(page, 'User', viewer.name);
    await page.waitForURL(/user=/);
    await page.getByLabel('From').fill('2020-01-01T00:00');
    await page.locator('a[download][href*="from=20"]').waitFor();
    await page.getByLabel('Class').selectOption('read-only');
    await page.getByRole('row', { name: 'force-poll on audited' }).waitFor();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.locator('a[download][href*="class=read-only"]').click(),
    ]);
    const [, ...rows] = readFileSync(await download.path(), 'utf8')
      .trim()
      .split('\r\n');
    expect(rows).toEqual([expect.stringContaining(`;"${viewer.name}";"force-poll";"audited";`)]);
  });
});
