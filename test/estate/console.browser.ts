import { raiseAlarms } from '../../core/estate/alarms';
import { createLinuxHost } from '../../lab/linux';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { click, fill, openTab, submit } from '../support/forms';
import { finish, LAB_PASSWORD, replies, ssh, useNocturne } from '../support/nocturne';

describeInBrowser('the estate in the console', () => {
  const nocturne = useNocturne();
  const browser = useBrowser();
  const get = (path: string) => nocturne.ok(nocturne.admin.get(path));
  const addContainer = async (name: string) =>
    (await nocturne.ok(nocturne.admin.post('/v1/objects', { class: 'container', name }))).id as number;
  const raise = async (objectId: number, message: string) =>
    (
      await raiseAlarms(nocturne.db, [
        { key: message, source: 'generic', objectId, severity: 'major', message, details: { job: 'node' } },
      ])
    )[0]!.id;

  beforeAll(() => nocturne.ok(nocturne.admin.put('/v1/settings/Polling.Interval', { value: 0 })));

  test('a node is added, checked, edited, moved and deleted', async () => {
    const { server } = await nocturne.addDevice('gate', createLinuxHost('web-1'));
    await addContainer('Oslo');
    const page = await browser.open(`${nocturne.url}/objects`);
    await click(page, 'Add node');
    await fill(page, 'Name', 'web-1');
    await fill(page, 'Address', '127.0.0.1/8');
    await fill(page, 'SSH port', String(server.port));
    await page.getByLabel('Login', { exact: true }).selectOption('own');
    await fill(page, 'SSH user', 'ops');
    await fill(page, 'Password', LAB_PASSWORD);
    await fill(page, 'Tags', 'web\n\nprod, eu\n');
    await click(page, 'Add');
    await page.locator('[name=address][aria-invalid=true]').waitFor();
    await expectAccessible(page);
    await fill(page, 'Address', '127.0.0.1');
    await submit(page, 'Add');

    await click(page, 'Check login');
    await page.getByText('Logged in to Linux').waitFor();
    await click(page, 'Poll now');
    await page.getByText('Why it is normal').waitFor();
    await expectAccessible(page);

    await click(page, 'Edit');
    await fill(page, 'Aliases', 'www');
    await nocturne.admin.patch(`/v1/objects/${(await get('/v1/objects/web-1')).id}`, {
      description: 'Set meanwhile',
    });
    await submit(page, 'Save');
    await click(page, 'Change who is responsible');
    await page.getByRole('checkbox', { name: 'admin' }).check();
    await submit(page, 'Save');
    await click(page, 'Move');
    await fill(page, 'Into', 'osl');
    expect(await page.locator('dialog input:invalid').count()).toBe(1);
    await click(page, 'Oslo container');
    await submit(page, 'Move');
    await openTab(page, 'Interfaces');
    await click(page, 'Add interface');
    await fill(page, 'Name', 'eth0');
    await submit(page, 'Add');
    await page.getByRole('treeitem', { name: 'eth0' }).waitFor();
    await expectAccessible(page);
    expect(await get('/v1/objects/web-1')).toMatchObject({
      tags: ['web', 'prod, eu'],
      aliases: ['www'],
      description: 'Set meanwhile',
      login: 'own',
      responsible: [{ name: 'admin' }],
      ancestors: [{ name: 'Infrastructure' }, { name: 'Oslo' }],
    });

    await page.getByRole('link', { name: 'Oslo' }).click();
    await page.getByRole('heading', { name: 'Oslo' }).waitFor();
    await click(page, 'Delete');
    await click(page, 'Delete it all');
    await page.getByText('type "Oslo" to go ahead').waitFor();
    await fill(page, 'Type its name to confirm', 'Oslo');
    await submit(page, 'Delete it all');
    expect((await nocturne.admin.get('/v1/objects/web-1')).status).toBe(404);
  });

  test('an alarm appears without a reload, and is acknowledged, commented on and resolved', async () => {
    const { id } = await nocturne.addHost('db-1');
    const page = await browser.open(`${nocturne.url}/alarms`, PHONE);
    await page.getByText('No alarm is active').waitFor();
    const message = 'Disk /var is 97% full <img src=x>';
    const alarmId = await raise(id, message);
    await page.getByRole('link', { name: message }).waitFor();
    await expectAccessible(page);
    await click(page, 'Acknowledge');
    await page.getByRole('link', { name: message }).click();
    await page.getByText('acknowledged by admin').waitFor();
    await fill(page, 'Add a comment', 'Rotating the logs');
    await click(page, 'Comment');
    await page.getByRole('article').getByText('Rotating the logs').waitFor();
    await click(page, 'Resolve');
    await page.getByText('SYS_ALARM_RESOLVED').waitFor();
    await expectAccessible(page);
    expect(await get(`/v1/alarms/${alarmId}`)).toMatchObject({ state: 'resolved', handledBy: 'admin' });
    await page.goto(`/objects/${id}/events`);
    await page.getByText('SYS_ALARM_RAISED').waitFor();
    await expectAccessible(page);
  });

  test('a viewer sees what was granted, and no button that would be refused', async () => {
    const parentId = await addContainer('Branch');
    const { id } = await nocturne.addHost('branch-1', { parentId });
    await raise(id, 'Fan 2 has stopped');
    const viewer = await nocturne.addUser([]);
    const admin = await browser.open(`${nocturne.url}/objects/${parentId}/rights`);
    await click(admin, 'Grant rights');
    await admin.getByLabel('User or group').selectOption({ label: viewer.name });
    await submit(admin, 'Save');
    await admin.getByRole('row', { name: viewer.name }).waitFor();
    await expectAccessible(admin);

    const page = await browser.open(`${nocturne.url}/objects`, {
      username: viewer.name,
      colorScheme: 'dark',
    });
    const buttons = () =>
      page.getByRole('main').getByRole('button').filter({ hasNotText: 'Ask about this' }).allInnerTexts();
    await page.getByRole('treeitem', { name: /branch-1.*Major/ }).waitFor();
    expect(await page.getByRole('treeitem').count()).toBe(2);
    expect(await buttons()).toEqual([]);
    await page.getByRole('link', { name: 'branch-1' }).click();
    await page.getByRole('link', { name: 'Fan 2 has stopped' }).waitFor();
    await expectAccessible(page);
    expect(await buttons()).toEqual(['Poll now']);
    expect(await page.getByRole('link', { name: /^(Rights|Admin)$/ }).count()).toBe(0);
    await openTab(page, 'Alarms');
    await page.getByRole('row', { name: 'Fan 2 has stopped' }).waitFor();
    expect(await buttons()).toEqual([]);
  });

  test('a freeze is set in local time, and lifted by an emergency override', async () => {
    const id = await addContainer('Core');
    const page = await browser.open(`${nocturne.url}/objects/${id}/policy`, { timezoneId: 'Asia/Tokyo' });
    await click(page, 'Edit policy');
    await click(page, 'Freeze once');
    await fill(page, 'Name', 'Migration');
    await fill(page, 'From', '2020-01-01T09:00');
    await fill(page, 'Until', '2099-01-01T09:00');
    await click(page, 'Recurring freeze');
    await fill(page, 'Name', 'Weekend');
    await fill(page, 'Begins', 'on Fridays');
    await click(page, 'Save');
    await page.getByRole('alert').getByText('Freeze 2').waitFor();
    await expectAccessible(page);
    await fill(page, 'Begins', '0 18 * * 5');
    await submit(page, 'Save');
    await page.getByText('is in the freeze "Migration"').waitFor();
    await expectAccessible(page);
    expect((await get(`/v1/objects/${id}/change-policy`)).freezes).toEqual([
      { name: 'Migration', from: '2020-01-01T00:00:00.000Z', until: '2099-01-01T00:00:00.000Z' },
      { name: 'Weekend', cron: '0 18 * * 5', minutes: 60, timezone: 'Asia/Tokyo' },
    ]);

    await click(page, 'Emergency override');
    await fill(page, 'Reason', 'The uplink is down');
    await submit(page, 'Lift the policy');
    await page.getByText(/Overridden.*The uplink is down/).waitFor();
    await click(page, 'End now');
    await page.getByText('is in the freeze "Migration"').waitFor();
    await openTab(page, 'Audit');
    await page.getByText('reason="The uplink is down"').waitFor();
  });

  test('an unknown outcome is settled from its node', async () => {
    const { id, name } = await nocturne.addHost();
    const task = await nocturne.task(replies({ calls: [ssh(name, 'touch /tmp/flag')] }, finish('Done')));
    await nocturne.approve(await task.approval());
    await task.until('completed');
    await nocturne.db.run`update ledger set state = 'unknown', result = null where node_id = ${id}`;
    const page = await browser.open(`${nocturne.url}/objects/${id}`);
    await page.getByRole('link', { name: 'Review' }).click();
    await page.getByText('touch /tmp/flag').waitFor();
    await expectAccessible(page);
    await click(page, 'It took effect');
    await submit(page, 'Settle');
    await page.getByText('Settled by admin').waitFor();
    expect((await get(`/v1/ledger?nodeId=${id}`)).items).toMatchObject([{ state: 'done' }]);
  });

  const importText = (text: string) =>
    nocturne.ok(nocturne.admin.post('/v1/import', text, { 'Content-Type': 'text/csv' }));

  test('many nodes are selected, and moved, tagged, given a login, maintained, unmanaged and deleted', async () => {
    await importText(
      'name,ip,site\nap-1,127.2.0.1,Depot\nap-2,127.2.0.2,Depot\nap-3,127.2.0.3,Depot\nap-4,127.2.0.4,Depot',
    );
    for (const site of ['Bergen', 'Zürich'])
      await nocturne.admin.post('/v1/objects', {
        class: 'container',
        name: 'Edge',
        parentId: await addContainer(site),
      });
    const page = await browser.open(
      `${nocturne.url}/objects/${(await get('/v1/objects/Depot')).id}/contents`,
    );
    const tick = (name: string) => page.getByRole('treeitem', { name }).locator('.tree-check');
    const act = (name: string) =>
      page.getByLabel('Selection').getByRole('button', { name, exact: true }).click();
    await tick('ap-1').click();
    await tick('ap-4').click({ modifiers: ['Shift'] });
    await page.keyboard.press('Space');
    await page.getByText('3 nodes selected').waitFor();
    await expectAccessible(page);
    await act('Move');
    await fill(page, 'Into', 'edge');
    await page.getByRole('button', { name: 'Edge container in Bergen' }).waitFor();
    await fill(page, 'Into', 'zür/edge');
    await click(page, 'Edge container in Zürich');
    await page.getByRole('button', { name: 'Zürich/Edge' }).waitFor();
    await submit(page, 'Move');
    await tick('ap-1').waitFor({ state: 'detached' });

    await page.setViewportSize(PHONE.viewport);
    await page.goto('/objects?text=ap-');
    const onAll = async (action: string) => {
      await click(page, 'Select all matching nodes');
      await act(action);
    };
    await onAll('Tag');
    await fill(page, 'Tags to add', 'wifi');
    await submit(page, 'Save');
    await onAll('Set login');
    await fill(page, 'SSH user', 'ops');
    await fill(page, 'Password', LAB_PASSWORD);
    await submit(page, 'Save');
    await onAll('Maintenance');
    await fill(page, 'Reason', 'New firmware');
    await submit(page, 'Start');
    await onAll('Manage');
    await submit(page, 'Stop managing');
    expect(await get('/v1/objects/ap-3')).toMatchObject({
      tags: ['wifi'],
      login: 'own',
      managed: false,
      ancestors: [{}, { name: 'Zürich' }, { name: 'Edge' }],
    });
    expect((await get('/v1/maintenance')).items).toHaveLength(4);

    await page.getByLabel('Select ap-2').check();
    await page.getByLabel('Select ap-4').check();
    await expectAccessible(page);
    await act('Delete');
    await fill(page, 'Type 2 to confirm', '2');
    await submit(page, 'Delete');
    await page.getByLabel('Select ap-2').waitFor({ state: 'detached' });
    await onAll('Ask');
    await page.getByText('> ap-1, ap-3').waitFor();
    expect(JSON.stringify(await get('/v1/audit'))).not.toContain(LAB_PASSWORD);

    await page.goto('/terminals');
    await fill(page, 'Open on', 'Zürich');
    await page.getByText('Nothing matches').waitFor();
  });

  test('a second import moves a node to a site that was moved, and a failed discovery has a line for each cause', async () => {
    const rows = Array.from({ length: 30 }, (_, n) => `cam-${n},127.4.0.${n + 1},Pier`);
    await importText(`name,ip,site\n${rows.join('\n')}\nstray,127.4.1.1,`);
    const pier = await get('/v1/objects/Pier');
    await nocturne.admin.patch(`/v1/objects/${pier.id}`, { parentId: await addContainer('Coast') });
    const page = await browser.open(`${nocturne.url}/objects/import`);
    const buffer = Buffer.from('name,site\nstray,Pier');
    await page.getByLabel('File').setInputFiles({ name: 'nodes.csv', mimeType: 'text/csv', buffer });
    await click(page, 'Preview');
    await page.getByText(/moves to .*Pier/).waitFor();
    await click(page, 'Import 1 node');
    await page.waitForURL('/objects');
    expect((await get('/v1/objects/stray')).parentId).toBe(pier.id);

    await page.goto(`/map?container=${pier.id}`);
    await click(page, 'Discover');
    expect((await page.getByText('Nothing was read').innerText()).split('\n')).toEqual([
      'Nothing was read.',
      expect.stringMatching(/^cam-.* and 21 more: .*The node has no SSH credential/),
    ]);
  });

  test('a change to many objects is made to all of them or to none', async () => {
    await importText('name,ip,site\nhop,127.3.0.1,Yard\nfar,127.3.0.2,Yard\nlone,127.3.0.3,');
    const [yard, hop, far, lone] = await Promise.all(
      ['Yard', 'hop', 'far', 'lone'].map(async (name) => (await get(`/v1/objects/${name}`)).id),
    );
    const bulk = async (action: string, body: object, user = nocturne.admin) =>
      (await user.post(`/v1/bulk/${action}`, body)).body?.reason;
    await nocturne.admin.patch(`/v1/objects/${far}`, { ssh: { jumpHostId: hop } });
    expect(await bulk('delete', { objects: [lone, hop] })).toMatch(/because of hop.*jump host/);
    expect(await bulk('delete', { objects: [yard, far] })).toContain('Yard holds hop');
    expect(await bulk('update', { objects: [lone, yard], parentId: yard, addTags: ['x'] })).toContain(
      'into itself',
    );
    const user = await nocturne.addUser([], { 1: ['read'], [yard]: ['read', 'modify', 'control'] });
    expect(await bulk('update', { objects: [hop, lone], addTags: ['x'] }, user)).toContain(
      '"modify" on lone',
    );
    expect(await bulk('maintenance', { objects: [hop, lone], reason: 'x', minutes: 5 }, user)).toContain(
      'on lone',
    );
    expect(await get('/v1/objects/lone')).toMatchObject({ parentId: 1, tags: [] });

    await bulk('update', {
      objects: [hop, yard],
      parentId: await addContainer('South'),
      addTags: ['a', 'B'],
    });
    await bulk('update', { objects: [hop], removeTags: ['b'] });
    expect(await get('/v1/objects/hop')).toMatchObject({ parentId: yard, tags: ['a'] });
    expect(await bulk('delete', { objects: [yard, hop, far] })).toBeUndefined();
    expect((await nocturne.admin.get(`/v1/objects/${yard}`)).status).toBe(404);
  });

  test('10,000 nodes are previewed, imported into one container, and walked with the keyboard', async () => {
    const page = await browser.open(`${nocturne.url}/objects/import`);
    const preview = async (text: string) => {
      await page
        .getByLabel('File')
        .setInputFiles({ name: 'nodes.csv', mimeType: 'text/csv', buffer: Buffer.from(text) });
      await click(page, 'Preview');
    };
    await preview('Name,Address\nsw-1,not an address\n');
    await page
      .getByRole('alert')
      .getByText(/line 2/i)
      .waitFor();
    const rows = Array.from(
      { length: 10_000 },
      (_, n) => `sw-${10_000 - n};127.1.${n >> 8}.${n & 255};Campus;IOS-XE;1`,
    );
    await preview(`\uFEFFName;Address;Site;OS;Rack\r\n${rows.join('\r\n')}`);
    await page.getByText('10,000 new, 0 to update').waitFor();
    expect((await get('/v1/objects?text=sw-')).items).toEqual([]);
    await expectAccessible(page);
    await click(page, 'Import 10,000 nodes');

    await page.getByRole('treeitem', { name: 'Campus' }).click({ position: { x: 30, y: 15 } });
    await page.getByRole('link', { name: 'sw-1', exact: true }).waitFor();
    const press = async (key: string, expected: string) => {
      await page.keyboard.press(key);
      await page.locator('[role=treeitem][data-current=true]').getByText(expected, { exact: true }).waitFor();
    };
    await press('ArrowRight', 'sw-1');
    await press('ArrowDown', 'sw-2');
    await expectAccessible(page);
    expect(await page.getByRole('treeitem').count()).toBeLessThan(100);
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'sw-2' }).waitFor();
    await page.goBack();
    await page.getByRole('tree').focus();
    await press('ArrowLeft', 'Campus');
    await page.keyboard.press('End');
    await page.getByRole('link', { name: 'sw-10000' }).waitFor();

    await fill(page, 'Search', 'SW-9999');
    await page.getByRole('row', { name: 'sw-9999 127.1.0.1' }).waitFor();
    await expectAccessible(page);
  });
});
