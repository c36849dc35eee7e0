import { presentAndRetiredSecrets } from '../../core/access/retired-secrets';
import { parseConfig } from '../../engine/providers/config';
import { createModels } from '../../engine/providers/models';
import { followProviders } from '../../engine/providers/stored/follow';
import { type LabModel, startLabModel } from '../../lab/model';
import { startApi, type TestApi } from '../support/api';
import { eventually } from '../support/eventually';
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
  expect(body.slots).toContainEqual({ name: 'background', served: true, provider: 'lab' });
  expect(JSON.stringify(body)).not.toContain('127.0.0.1');
});

test('a check makes a real tool call, and only of a provider that exists', async () => {
  const { body } = await api.admin.post('/v1/providers/LAB/check');
  expect(body).toEqual({ ok: true, detail: expect.stringContaining('made a tool call') });
  expect((await api.admin.post('/v1/providers/other/check')).status).toBe(404);
});

describe('stored providers', () => {
  const token = 'tern-basalt-2291';
  let keyed: LabModel;
  beforeAll(async () => {
    keyed = await startLabModel(replies({ calls: [call('get-uptime', { host: 'edge-7' })] }), { token });
  });
  afterEach(() => api.db.run`delete from providers`);
  afterAll(() => keyed.close());

  const fields = () => ({ url: keyed.url, model: 'scripted', token });
  const create = (name: string, more = {}) => api.admin.post('/v1/providers', { name, ...fields(), ...more });
  const update = (name: string, changes: object) => api.admin.patch(`/v1/providers/${name}`, changes);
  const check = async (name: string, changes?: object) =>
    (await api.admin.post(`/v1/providers/${name}/check`, changes)).body;
  const stored = async () => (await api.admin.get('/v1/stored-providers')).body.items;

  test('a test saves nothing, and does not repeat a wrong key', async () => {
    expect(await check('new', fields())).toMatchObject({ ok: true });
    const refused = await check('new', { ...fields(), token: 'wrong-heron-1180' });
    expect(refused).toMatchObject({ ok: false, detail: expect.stringContaining('provided: [key]') });
    expect(await stored()).toEqual([]);
  });

  test('keys are in no reply and no row, and are still redacted after they are replaced', async () => {
    const url = `${keyed.url}/v1?api-version=1&key=query-plover-77`;
    const proxy = `${keyed.url.replace('//', '//me:proxy-avocet-31@')}`;
    const created = await create('gateway', { url, proxy });
    expect(created.body).toMatchObject({
      url: `${keyed.url}/v1?api-version=1`,
      proxy: `${keyed.url}/`,
      secrets: ['token', 'url', 'proxy'],
    });
    const updated = await update('gateway', { token: 'next-marsh-5012' });
    const rows = await api.db
      .column`select providers::text from providers union all select audit::text from audit`;
    const listed = await api.admin.get('/v1/providers');
    expect(JSON.stringify([created.body, updated.body, await stored(), listed.body, rows])).not.toMatch(
      /basalt|plover|avocet|marsh/,
    );
    expect(await presentAndRetiredSecrets(api.db, api.services.vault)).toEqual(
      expect.arrayContaining([token, 'next-marsh-5012']),
    );
  });

  test('a stored key goes another way only if it is typed again', async () => {
    await create('main');
    const asked = model.requests.length;
    for (const change of [
      { url: model.url },
      { proxy: model.url },
      { verifySsl: false },
      { type: 'anthropic' },
    ]) {
      for (const reply of [(await update('main', change)).body, await check('main', change)]) {
        expect(JSON.stringify(reply)).toContain('token: Enter the token again');
      }
    }
    expect(model.requests).toHaveLength(asked);

    await update('main', { model: 'other', timeout: 30 });
    expect(await check('main')).toMatchObject({ ok: true, detail: expect.stringMatching(/^other made/) });
    expect((await update('main', { url: model.url, token: null })).body.secrets).toEqual([]);
    expect((await update('main', { url: keyed.url, token })).body.secrets).toEqual(['token']);
  });

  test.each([
    ['URL', 'url', 'ftp://127.0.0.1'],
    ['URL', 'url', 'http://me:pw@127.0.0.1'],
    ['Token', 'token', 'two words'],
    ['Proxy', 'proxy', 'nonsense'],
    ['ContextWindow', 'contextWindow', 12],
    ['Timeout', 'timeout', 1.5],
  ])('a bad %s is refused as in a config file', async (key, field, value) => {
    const { status, body } = await create('bad', { [field]: value });
    const [, reason] = new RegExp(`"${field}: ([^"]+)`).exec(JSON.stringify(body))!;
    expect(status).toBe(400);
    expect(() => parseConfig(model.configFor('chat', { [key]: value }), {})).toThrow(reason);
  });

  test("the server's variables are not filled in", async () => {
    const model = ['$', '{PATH}'].join('');
    await create('literal', { model });
    expect((await api.admin.get('/v1/providers')).body.items[1].model).toBe(model);
  });

  test("the file's provider keeps its name and slots, and a fallback cannot be deleted", async () => {
    const refusals = [
      await create('LAB'),
      await update('lab', { model: 'other' }),
      await api.admin.delete('/v1/providers/lab'),
      await api.admin.post('/v1/providers/lab/check', { url: keyed.url }),
      await create('usurper', { slots: ['default'] }),
    ];
    expect(refusals.map(({ status }) => status)).toEqual(Array(5).fill(409));
    expect((await create('first', { fallback: 'nobody' })).status).toBe(400);
    await create('first', { fallback: 'lab' });
    await create('second', { fallback: 'FIRST' });
    expect((await api.admin.delete('/v1/providers/first')).status).toBe(409);
  });

  test('a process hears of each change through Postgres, and a slot has one provider', async () => {
    const { models, stop } = await followProviders(api.services, []);
    const fastIs = (name?: string) => eventually(() => models.providerOf({ slot: 'fast' }) === name);
    try {
      await create('first', { slots: ['fast', 'guard'] });
      await fastIs('first');
      await create('second', { slots: ['fast'] });
      await fastIs('second');
      expect((await stored()).map(({ slots }) => slots)).toEqual([['guard'], ['fast']]);
      await api.admin.delete('/v1/providers/second');
      await fastIs(undefined);
    } finally {
      await stop();
    }
  });
});
