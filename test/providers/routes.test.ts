import { parseConfig } from '../../engine/providers/config';
import { createModels } from '../../engine/providers/models';
import { type LabModel, startLabModel } from '../../lab/model';
import { startApi, type TestApi } from '../support/api';
import { call, replies } from '../support/nocturne';

let api: TestApi;
let model: LabModel;
beforeAll(async () => {
  model = await startLabModel(replies({ calls: [call('get-uptime', { host: 'edge-7' })] }));
  api = await startApi();
  const config = parseConfig(model.configFor('chat', {}, 'lab'), {});
  Object.assign(api.services.models, createModels(config, api.services.leases));
});
afterAll(() => Promise.all([api.close(), model.close()]));

test('the list gives providers and slots, and no address', async () => {
  const { body } = await api.admin.get('/v1/providers');
  expect(body.items).toMatchObject([{ name: 'lab', slots: expect.arrayContaining(['default']) }]);
  expect(body.slots).toContainEqual({ name: 'background', served: true });
  expect(JSON.stringify(body)).not.toContain('127.0.0.1');
});

test('a check makes a real tool call, and only of a provider that exists', async () => {
  const { body } = await api.admin.post('/v1/providers/LAB/check');
  expect(body).toEqual({ ok: true, detail: expect.stringContaining('made a tool call') });
  expect((await api.admin.post('/v1/providers/other/check')).status).toBe(404);
});
