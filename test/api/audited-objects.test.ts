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
