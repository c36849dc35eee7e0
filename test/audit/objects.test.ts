import { createRegistry } from '../../features';
import { startApi, type TestApi } from '../support/api';

let api: TestApi;
beforeAll(async () => {
  api = await startApi({ services: { registry: createRegistry() } });
});
afterAll(() => api.close());

test('edits of an object are in its audit log, and those of its grants for admins only', async () => {
  const { id } = (await api.admin.post('/v1/objects', { class: 'container', name: 'site' })).body;
  const viewer = await api.asUser({ grants: { read: [1] } });
  await api.admin.patch(`/v1/objects/${id}`, { name: 'plant' });
  await api.admin.put(`/v1/objects/${id}/grants/${viewer.id}`, { rights: ['control'] });
  await api.admin.delete(`/v1/objects/${id}/grants/${viewer.id}`);
  const seenBy = async (client) =>
    (await client.get(`/v1/audit?objectId=${id}`)).body.items.map(
      ({ operation, node }) => `${operation} ${node}`,
    );

  const edits = ['update-object plant', 'create-object site'];
  expect(await seenBy(api.admin)).toEqual(['remove-grant plant', 'set-grant plant', ...edits]);
  expect(await seenBy(viewer)).toEqual(edits);
});

test('an import and a delete are listed under each node, and whoever deleted still sees that', async () => {
  const { id } = (await api.admin.post('/v1/objects', { class: 'container', name: 'branch' })).body;
  const editor = await api.asUser({ grants: { modify: [1] } });
  const file = (rows: string) =>
    editor.post(`/v1/import?parent=${id}`, `name,address\n${rows}`, { 'Content-Type': 'text/plain' });
  expect((await file('web-1,127.0.0.1\nweb-2,127.0.0.2')).body).toMatchObject({ created: 2 });
  await file('web-1,127.0.0.1\nweb-2,127.0.0.3');
  const node = await api.db.one<{ id: number }>`select id from objects where name = 'web-2'`;
  await editor.delete(`/v1/objects/${id}?recursive=true`);

  const deleted = { operation: 'delete-object', node: 'branch, web-1, web-2' };
  expect((await api.admin.get(`/v1/audit?objectId=${node.id}`)).body.items).toMatchObject([
    deleted,
    { operation: 'import-nodes', node: 'web-2' },
    { operation: 'import-nodes', node: 'web-1, web-2' },
  ]);
  expect((await editor.get(`/v1/audit?objectId=${node.id}`)).body.items).toMatchObject([deleted]);
});

test('an admin operation is recorded with its subject and its changed values, but never a secret', async () => {
  const { admin } = api;
  const latest = async (client: Pick<typeof admin, 'get'> = admin) => {
    const [{ subject, changes, class: kind }] = (await client.get('/v1/audit?limit=1')).body.items;
    expect(kind).toBe('write');
    return [subject, ...(changes ?? []).map(({ field, before, after }) => `${field}: ${before} > ${after}`)];
  };
  const viewer = await api.asUser({ grants: { read: [1] } });

  await admin.put('/v1/settings/Audit.Retention', { value: 90 });
  expect(await latest()).toEqual(['Audit.Retention', 'value: 730 > 90']);
  await admin.put('/v1/settings/Redaction.Patterns', { value: ['hush-hush-\\d+'] });
  expect(await latest()).toEqual(['Redaction.Patterns', 'value: null > …']);

  const { id } = (await admin.post('/v1/objects', { class: 'container', name: 'depot' })).body;
  await admin.patch(`/v1/objects/${id}`, { name: 'store', description: 'https://example.com/hush-hush' });
  expect(await latest()).toEqual(
    expect.arrayContaining(['name: depot > store', 'description: null > https://example.com/…']),
  );
  expect(await latest(viewer)).toEqual(['store']);

  const grant = `/v1/objects/${id}/grants/${viewer.id}`;
  await admin.put(grant, { rights: ['read'] });
  await admin.put(grant, { rights: ['control'] });
  expect(await latest()).toEqual([viewer.name, 'rights: read > read, control']);

  const login = { name: 'ops', username: 'ops', password: 'hush-hush-password' };
  const credential = (await admin.post('/v1/credentials', login)).body;
  await admin.put(`/v1/credentials/${credential.id}`, { ...login, username: 'noc' });
  expect(await latest()).toEqual(['ops', 'username: ops > noc']);

  const token = (await admin.post('/v1/tokens', { name: 'monitor' })).body;
  await admin.delete(`/v1/tokens/${token.id}`);
  expect(await latest()).toEqual(expect.arrayContaining(['monitor', 'username: admin > null']));

  const rule = (await admin.post('/v1/event-rules', { name: 'Tell' })).body;
  await admin.post(`/v1/event-rules/${rule.id}/disable`);
  expect(await latest()).toEqual(['Tell', 'enabled: true > false']);

  const { body: csv } = await admin.get('/v1/audit/export');
  expect(csv).toContain('Audit.Retention');
  for (const secret of ['hush-hush', token.token]) expect(csv).not.toContain(secret);
});
