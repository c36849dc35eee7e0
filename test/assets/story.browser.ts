import { cliFor } from '../cli/spawn';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { call, finish, replies, resultsIn, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();

test('a run finds an asset by its MAC address, and changes it once that is approved', async () => {
  const { admin, ok } = nocturne;
  const node = await nocturne.addHost('web-1');
  const properties = { 'mac-address': '00:1b:0c:aa:bb:0f', serial: 'CZ2049' };
  const { id } = await ok(admin.post('/v1/assets', { name: 'Web server', object: node.id, properties }));
  const setWarranty = (date: string) => ({
    calls: [call('update-asset', { id, properties: { 'warranty-until': date } })],
  });
  const task = await nocturne.task(
    replies(
      { calls: [call('load-skill', { name: 'assets' })] },
      { calls: [call('list-assets', { search: '001b.0caa.bb0f' })] },
      setWarranty('03/04/2031'),
      setWarranty('3 April 2031'),
      finish('It is CZ2049, in web-1. Its warranty is recorded.'),
    ),
    { prompt: 'What is 001b.0caa.bb0f? Its warranty now runs until 3 April 2031.' },
  );
  const approval = await task.approval();
  expect(approval.reason).toBe('Changes the asset "Web server", setting warranty-until to "2031-04-03"');
  await nocturne.approve(approval);
  expect(await task.until('completed')).toMatchObject({ assessment: 'evidenced' });
  expect(resultsIn(task.requests.at(-1)!).slice(1, 3)).toEqual([
    expect.stringContaining('CZ2049'),
    expect.stringContaining('ambiguous'),
  ]);
  expect((await ok(admin.get('/v1/asset-changes'))).items[0]).toMatchObject({
    newValue: '2031-04-03',
    user: 'admin',
    runId: await task.runId(),
  });
});

test('the command adds, changes, finds and deletes an asset', async () => {
  const cli = cliFor(nocturne);
  const node = await nocturne.addHost('edge-1');
  const created = await cli.json('asset', 'create', 'Spare', '--set', 'serial=A=1', '--set', 'model=MX');
  const id = String(created.id);
  expect(await cli.ok('asset', 'update', id, '--set', 'model=')).toMatch(/Properties +serial=A=1\nNode/);
  expect(await cli.ok('asset', 'link', id, node.name)).toContain('ip-address=127.0.0.1');
  const [found, schema, refused] = await Promise.all([
    cli.ok('asset', 'list', '--attribute', 'model', '--missing', '--object', node.name),
    cli.ok('asset', 'schema'),
    cli.run(['asset', 'update', id, '--set', 'serial']),
  ]);
  expect(found).toMatch(/Spare +edge-1 .*serial=A=1/);
  expect(schema).toMatch(/warranty-until +date/);
  expect(refused).toMatchObject({ code: 1, err: expect.stringContaining('attribute=value') });
  await nocturne.ok(nocturne.admin.patch(`/v1/assets/${id}`, { properties: { 'ip-address': '127.0.0.2' } }));
  expect(await cli.ok('asset', 'show', id)).toMatch(/127\.0\.0\.2.*Node reports +ip-address=127\.0\.0\.1/s);
  expect(await cli.json('asset', 'autofill', id, '--overwrite')).toMatchObject({
    properties: { 'ip-address': '127.0.0.1' },
    differences: [],
  });
  expect(await cli.ok('asset', 'unlink', id)).toContain(`Unlinked asset ${id}.`);
  expect((await nocturne.ok(nocturne.admin.get(`/v1/assets/${id}`))).object).toBeNull();
  await cli.ok('asset', 'delete', id);
  expect(await cli.ok('asset', 'history', id)).toMatch(/admin +delete.*clear +model +MX/s);
});

describeInBrowser('assets in the console', () => {
  const browser = useBrowser();

  test('an attribute is added, and an asset created on a node, corrected and found', async () => {
    const node = await nocturne.addHost('db-1');
    const page = await browser.open(`${nocturne.url}/register/schema`);
    const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
    const fill = (label: string, text: string) => page.getByLabel(label, { exact: true }).fill(text);
    await press('New attribute');
    await fill('Name', 'rack');
    await fill('Label', 'Rack');
    await press('Save');
    await page.getByRole('button', { name: 'Edit Rack' }).waitFor();

    await page.goto(`/objects/${node.id}/assets`);
    await press('New asset');
    await fill('Rack', 'B4');
    await fill('IP address', '127.0.0.2');
    await fill('Purchased', '1/2/2029');
    await press('Save');
    await page.getByText('is ambiguous').waitFor();
    await fill('Purchased', '1 Feb 2029');
    await press('Save');
    await page.getByText('Set rack to B4').waitFor();
    await press('Take these values');
    await page.getByText('Filled ip-address with 127.0.0.1 from the node (was 127.0.0.2)').waitFor();
    await page.setViewportSize(PHONE.viewport);
    await expectAccessible(page);

    await page.goto('/register?search=b4');
    await page.locator('.item-link', { hasText: 'db-1' }).waitFor();
    await expectAccessible(page);
  });
});
