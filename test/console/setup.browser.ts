import { createLinuxHost } from '../../lab/linux';
import { type LabModel, startLabModel } from '../../lab/model';
import { createNetworkDevice } from '../../lab/network';
import { type LabSsh, startLabSsh } from '../../lab/ssh';
import { cliFor } from '../cli/spawn';
import { clientFor } from '../support/api';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { click, fill, submit } from '../support/forms';
import { call, finish, LAB_PASSWORD, replies, useNocturne } from '../support/nocturne';

const KEY = 'tern-basalt-2291';

describeInBrowser('setting up a Nocturne that has no provider', () => {
  const nocturne = useNocturne({ config: () => '' });
  const browser = useBrowser();
  let model: LabModel;
  let server: LabSsh;
  let isBroken = false;
  beforeAll(async () => {
    const answerTest = replies({ calls: [call('get-uptime', { host: 'edge-7' })] });
    model = await startLabModel(
      (request) => {
        if (isBroken) throw new Error('This model is broken');
        return request.system.includes('tool calls work') ? answerTest(request) : finish('All quiet.');
      },
      { token: KEY },
    );
    server = await startLabSsh(createLinuxHost('first'), { username: 'ops', password: LAB_PASSWORD });
  });
  afterAll(() => Promise.all([model.close(), server.close()]));

  test('a provider is tested and added, and an operator keeps watch only while its iterations work', async () => {
    const { id } = await nocturne.admin.call('create-operator', { name: 'Night watch', enabled: true });
    const page = await browser.open(`${nocturne.url}/assistant`);
    await page.getByText('No AI provider is configured yet').waitFor();
    expect(await page.getByRole('main').locator('textarea').count()).toBe(0);
    await page.getByRole('link', { name: 'setup page' }).click();
    await page.getByText('is not keeping watch').waitFor();

    await click(page, 'Add provider');
    await fill(page, 'Name', 'local');
    await fill(page, 'URL', model.url);
    await fill(page, 'Model', 'scripted');
    await fill(page, 'Token', 'wrong-heron-1180');
    await click(page, 'Test');
    await page.getByText('Check its Token').waitFor();
    await fill(page, 'Token', KEY);
    await page.getByText('Check its Token').waitFor({ state: 'detached' });
    await click(page, 'Test');
    await page.getByText('It works.').waitFor();
    await expectAccessible(page);
    await submit(page, 'Save');
    // The iteration that waited for a provider goes on.
    await page.getByText('is keeping watch').waitFor();

    isBroken = true;
    await nocturne.ok(nocturne.admin.post(`/v1/operators/${id}/run`));
    await page
      .getByRole('alert')
      .filter({ hasText: 'is not keeping watch' })
      .getByText('model is broken')
      .waitFor();
    isBroken = false;

    await page.goto('/admin/providers');
    await click(page, 'Edit local');
    await fill(page, 'URL', nocturne.model.url);
    await click(page, 'Save');
    await page.getByText('Enter the token again').first().waitFor();
    await fill(page, 'URL', model.url);
    await page.getByRole('checkbox', { name: 'guard' }).check();
    await submit(page, 'Save');
    await page.getByText('default, guard').waitFor();
    await expectAccessible(page);
    expect((await page.content()) + nocturne.log()).not.toContain(KEY);
  });

  test('the command adds a provider, and the default slot always has one', async () => {
    const cli = cliFor(nocturne);
    const options = ['--url', model.url, '--model', 'scripted', '--token', '--slots', 'fast'];
    expect(await cli.run(['provider', 'create', 'small', ...options], KEY)).toMatchObject({ code: 0 });
    expect(await cli.ok('provider', 'test', 'small')).toContain('made a tool call');
    expect((await nocturne.admin.delete('/v1/providers/local')).status).toBe(409);
    expect((await nocturne.admin.patch('/v1/providers/local', { slots: [] })).status).toBe(400);
  });

  test("a node's wrong login is corrected", async () => {
    const ssh = { port: server.port, username: 'ops', password: 'mistyped-password' };
    await nocturne.admin.call('create-object', { class: 'node', name: 'first', address: '127.0.0.1', ssh });
    const page = await browser.open(`${nocturne.url}/setup`);
    await click(page, 'Correct the login');
    await fill(page, 'SSH user', 'ops');
    await fill(page, 'Password', LAB_PASSWORD);
    await submit(page, 'Save and test');
    await page.getByText('The login works. Platform: linux.').waitFor();
  });

  test('the inventory of a new node is read without a check of its login', async () => {
    const add = (name: string) =>
      nocturne.addDevice(name, createNetworkDevice('ios', { hostname: name }), { platform: undefined });
    const [, locked] = [await add('new'), await add('locked')];
    const wrong = { username: 'ops', password: 'mistyped-password' };
    await nocturne.admin.call('update-object', { object: locked.id, ssh: wrong });
    const { failed, skipped } = await nocturne.admin.call('refresh-inventory', { nodes: ['new', 'locked'] });
    expect([failed, skipped]).toEqual([
      [{ nodes: ['locked'], problem: expect.stringContaining('could not be detected') }],
      [],
    ]);
    expect(await nocturne.admin.call('get-object', { object: 'new' })).toMatchObject({ platform: 'ios' });
  });

  test('monitoring is connected, its first alert appears, and it is disconnected', async () => {
    const page = await browser.open(`${nocturne.url}/admin/monitoring`, PHONE);
    await click(page, 'Connect monitoring');
    await page.getByLabel('Sender').selectOption({ label: 'Grafana' });
    await click(page, 'Create the token');
    await page.getByText('Waiting for the first alert').waitFor();
    await expectAccessible(page);

    const [url, token] = await page.getByRole('dialog').locator('code').allInnerTexts();
    const alerts = [{ status: 'firing', labels: { alertname: 'DiskFull', instance: 'first' } }];
    const send = () => clientFor(nocturne.url, token).post(url.replace(nocturne.url, ''), { alerts });
    await send();
    await page
      .getByRole('dialog')
      .getByText(/DiskFull/)
      .waitFor();
    await page.getByRole('dialog').getByText('It is on the node first').waitFor();
    await submit(page, 'Done');
    await page.getByRole('row', { name: /does not expire.*Connected/ }).waitFor();
    expect(await page.content()).not.toContain(token);
    await expectAccessible(page);

    await click(page, 'Disconnect grafana');
    await submit(page, 'Disconnect');
    expect((await send()).status).toBe(401);
  });
});
