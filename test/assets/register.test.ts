import { createRegistry } from '../../features';
import { pruneAssetChanges } from '../../features/assets/change-log';
import { startApi, type TestApi } from '../support/api';

let api: TestApi;
beforeAll(async () => {
  api = await startApi({ services: { registry: createRegistry() } });
  for (const attribute of [
    { name: 'units', type: 'integer', min: 1, max: 48 },
    { name: 'price', type: 'number' },
    { name: 'leased', type: 'boolean' },
    { name: 'state', type: 'enum', choices: ['In use', 'Spare'] },
    { name: 'tag', type: 'string', max: 5 },
  ]) {
    await ok(api.admin.post('/v1/asset-attributes', attribute));
  }
});
beforeEach(() => api.db.run`delete from assets`);
afterAll(() => api.close());

async function ok(request) {
  const { status, body } = await request;
  if (status >= 300) throw new Error(`${status}: ${body.reason}`);
  return body;
}
const reasonOf = async (request) => (await request).body.reason;
const add = (name: string, properties = {}, object?: number) =>
  ok(api.admin.post('/v1/assets', { name, properties, object }));
const names = async (query: string, client = api.admin) =>
  (await ok(client.get(`/v1/assets?${query}`))).items.map(({ name }) => name);
const logOf = async (id: number, client = api.admin) =>
  (await ok(client.get(`/v1/asset-changes?assetId=${id}`))).items
    .reverse()
    .map(({ operation, attribute, oldValue, newValue }) =>
      [operation, attribute, oldValue, newValue].filter((part) => part !== null).join(' '),
    );

async function addNode(name: string, serial: string | null = null, address = '127.0.0.9') {
  const { id } = await ok(api.admin.post('/v1/objects', { class: 'node', name, address }));
  await api.db.run`insert into node_facts (node_id, vendor, serial) values (${id}, 'Arista', ${serial})`;
  return id;
}

describe('values', () => {
  test('are stored in one spelling, without secrets', async () => {
    const { properties } = await add('switch', {
      'MAC-Address': '001B.0CAA.BB0F',
      purchased: '25 Mar 2029',
      units: ' 2 ',
      price: 0,
      leased: 'No',
      state: 'spare',
      serial: '00123',
      model: 'https://ops:hunter2secret@example.org/',
      vendor: '',
    });
    expect(properties).toEqual({
      'mac-address': '00:1b:0c:aa:bb:0f',
      purchased: '2029-03-25',
      units: 2,
      price: 0,
      leased: false,
      state: 'Spare',
      serial: '00123',
      model: expect.not.stringContaining('hunter2secret'),
    });
  });

  test.each([
    [{ purchased: '03/04/2029' }, 'purchased: "03/04/2029" is ambiguous. Write 2029-04-03 or 2029-03-04'],
    [{ units: 49 }, 'units: it must be at most 48'],
    [{ units: 0 }, 'units: it must be at least 1'],
    [{ units: '1.000' }, 'units: "1.000" is not a whole number'],
    [{ price: '1,234' }, 'price: "1,234" is not a number'],
    [{ state: 'Lost' }, 'state: "Lost" is not one of: In use, Spare'],
    [{ tag: 'abcdef' }, 'tag: its length must be at most 5'],
    [{ colour: 'red' }, 'colour: there is no such attribute'],
    [{ Vendor: 'other' }, 'vendor: given twice'],
  ])('%j is refused, and nothing beside it is stored', async (bad, reason) => {
    const { id } = await add('switch');
    const edit = { name: 'renamed', properties: { vendor: 'Arista', ...bad } };
    expect(await reasonOf(api.admin.patch(`/v1/assets/${id}`, edit))).toContain(reason);
    expect(await logOf(id)).toEqual(['create switch']);
  });

  test('of assets that race for a unique one, one wins', async () => {
    const replies = await Promise.all(
      ['sn1', 'SN1', 'Sn1', ' sN1'].map((serial) =>
        api.admin.post('/v1/assets', { name: 'twin', properties: { serial } }),
      ),
    );
    expect(replies.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409]);
  });
});

test('search finds any spelling, and compares numbers and dates as such', async () => {
  await add('first', {
    'mac-address': '00:1b:0c:aa:bb:0f',
    'ip-address': '2001:db8::1',
    units: 9,
    purchased: '2029-03-25',
  });
  await add('second', { serial: 'FOC_77%', units: 10, purchased: '2030-01-01' }, await addNode('edge-7'));
  for (const search of ['001B.0CAA.BB0F', 'aa-bb-0f', '2001:DB8:0:0:0:0:0:1', '25 March 2029', 'FIR'])
    expect(await names(`search=${search}`)).toEqual(['first']);
  for (const query of [
    'search=%25',
    'search=edge',
    'linked=true',
    'object=edge-7',
    'attribute=units&min=10&max=99',
    'attribute=serial&equals=foc_77%25',
  ])
    expect(await names(query)).toEqual(['second']);
  expect(await names('attribute=purchased&max=31.12.2029')).toEqual(['first']);
  expect(await names('attribute=serial&missing=true')).toEqual(['first']);
  expect(await reasonOf(api.admin.get('/v1/assets?min=3'))).toMatch(/^attribute:/);
});

describe('a link', () => {
  test('fills what is empty, replaces only on request, and is logged to the end', async () => {
    const node = await addNode('core-1', 'NEW1');
    const { id } = await add('chassis', { serial: 'OLD1' });
    expect(await ok(api.admin.put(`/v1/assets/${id}/link`, { object: 'core-1' }))).toMatchObject({
      properties: { serial: 'OLD1', vendor: 'Arista', 'ip-address': '127.0.0.9' },
      differences: [{ attribute: 'serial', onNode: 'NEW1' }],
    });
    expect(await reasonOf(api.admin.post('/v1/assets', { name: 'other', object: node }))).toContain(
      'Unlink that first',
    );
    await ok(api.admin.post(`/v1/assets/${id}/autofill`, { overwrite: true }));
    await ok(
      api.admin.patch(`/v1/assets/${id}`, {
        name: 'old',
        properties: { serial: 'NEW1', vendor: null, 'ip-address': '' },
      }),
    );
    await ok(api.admin.delete(`/v1/objects/${node}`));
    await ok(api.admin.delete(`/v1/assets/${id}`));
    expect(await logOf(id)).toEqual([
      'create chassis',
      'set serial OLD1',
      'link core-1',
      'autofill vendor Arista',
      'autofill ip-address 127.0.0.9',
      'autofill serial OLD1 NEW1',
      'rename chassis old',
      'clear vendor Arista',
      'clear ip-address 127.0.0.9',
      'unlink core-1',
      'clear serial NEW1',
      'delete old',
    ]);
  });

  test('leaves out what the schema would refuse, and says why', async () => {
    await add('spare', { serial: 'DUP' });
    const asset = await add('named', {}, await addNode('by-name', 'dup', 'localhost'));
    expect(asset.properties).toEqual({ vendor: 'Arista' });
    expect(asset.differences.map(({ problem }) => problem)).toEqual([
      expect.stringContaining('unique, and spare'),
      '"localhost" is not an IP address',
    ]);
  });
});

test("a linked asset follows its object's rights, and an unlinked one the root's", async () => {
  const [own, hidden] = [await addNode('own'), await addNode('hidden')];
  const moved = await add('moved', {}, hidden);
  await ok(api.admin.put(`/v1/assets/${moved.id}/link`, { object: own }));
  const spare = await add('secret spare', { serial: 'S9' });
  const viewer = await api.asUser({ grants: { read: [own] } });
  const keeper = await api.asUser({ grants: { control: [own] } });
  const path = `/v1/assets/${moved.id}`;

  expect(await names('', viewer)).toEqual(['moved']);
  expect(await names('', await api.asUser({ grants: { read: [1] } }))).toEqual(['moved', 'secret spare']);
  expect(await logOf(moved.id, viewer)).toEqual(['link own']);
  expect(await logOf(spare.id, viewer)).toEqual([]);
  expect((await viewer.patch(path, { name: 'x' })).status).toBe(403);
  expect((await keeper.get(`/v1/assets/${spare.id}`)).status).toBe(404);
  expect((await keeper.put(`${path}/link`, { object: hidden })).status).toBe(404);
  expect((await keeper.post('/v1/assets', { name: 'x' })).status).toBe(403);
  expect((await keeper.post('/v1/asset-attributes', { name: 'x', type: 'date' })).status).toBe(403);
  expect(await reasonOf(keeper.patch(path, { properties: { serial: 's9' } }))).toBe(
    'serial: it must be unique, and another asset has it',
  );
  await ok(keeper.delete(`${path}/link`));
  expect(await names('', keeper)).toEqual([]);
});

describe('the schema', () => {
  test.each([
    ['units', { max: 4 }, '1 asset would not fit, such as big'],
    ['units', { type: 'string' }, 'would have to be rewritten'],
    ['state', { choices: ['In use'] }, '"Spare" is not one of'],
    ['state', { unique: true }, '2 assets would not fit'],
    ['units', { mandatory: true }, 'it has no value'],
    ['units', { min: 50 }, 'min: the minimum cannot be greater than the maximum'],
    ['price', { type: 'enum' }, 'choices: an enum needs at least one choice'],
    ['price', { autofill: 'mac' }, 'autofill: mac needs the type'],
  ])('%s cannot be given %j', async (name, edits, reason) => {
    await add('big', { units: 10, state: 'Spare' });
    await add('small', { state: 'Spare' });
    expect(await reasonOf(api.admin.patch(`/v1/asset-attributes/${name}`, edits))).toContain(reason);
  });

  test('a mandatory value is given or filled in, and goes only with its attribute', async () => {
    await ok(
      api.admin.post('/v1/asset-attributes', {
        name: 'maker',
        type: 'string',
        mandatory: true,
        autofill: 'vendor',
      }),
    );
    expect(await reasonOf(api.admin.post('/v1/assets', { name: 'bare' }))).toBe('maker: it is mandatory');
    const { id } = await add('filled', { maker: '' }, await addNode('leaf-1'));
    expect(await reasonOf(api.admin.patch(`/v1/assets/${id}`, { properties: { maker: null } }))).toBe(
      'maker: it is mandatory',
    );
    expect((await api.admin.delete('/v1/asset-attributes/maker')).status).toBe(409);
    await ok(api.admin.delete('/v1/asset-attributes/maker?withValues=true'));
    expect((await logOf(id)).slice(-2)).toEqual(['autofill maker Arista', 'clear maker Arista']);
  });
});

test('the log is kept for ten years', async () => {
  const { id } = await add('aged', { units: 1 });
  await api.db.run`update asset_changes set time = now() - interval '11 years' where operation = 'create'`;
  await pruneAssetChanges(api.db);
  expect(await logOf(id)).toEqual(['set units 1']);
});
