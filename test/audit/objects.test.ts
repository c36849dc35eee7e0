import { startApi, type TestApi } from '../support/api';

let api: TestApi;
beforeAll(async () => {
  api = await startApi();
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
