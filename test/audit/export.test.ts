import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { startApi, type TestApi } from '../support/api';

let api: TestApi;
beforeAll(async () => {
  api = await startApi();
});
afterAll(() => api.close());

async function addRows(user: string, commands: string[], objectIds: number[] = []) {
  await api.db.run`
    insert into audit (time, user_id, user_name, operation, object_ids, object_names, command, effect, result)
    select '2030-01-31T22:05:09.5+01', ${api.admin.id}, ${user}, 'execute-ssh-command', ${objectIds}, '{}', command,
      'read', 'done'
    from unnest(${commands}::text[]) as command`;
}

async function exported(query: string, client: Pick<TestApi['admin'], 'get'> = api.admin, delimiter = ',') {
  const { body } = await client.get(`/v1/audit/export?${query}`);
  return parse<Record<string, string>>(body, { columns: true, delimiter }).reverse();
}

test('is a download that Excel reads as UTF-8, with times that it knows', async () => {
  await addRows('excel', ['description Zürich → 東京']);
  const response = await fetch(`${api.url}/v1/audit/export?user=excel`, {
    headers: { Authorization: `Bearer ${api.admin.token}` },
  });
  expect(response.headers.get('Content-Type')).toBe('text/csv; charset=utf-8');
  expect(response.headers.get('Content-Disposition')).toMatch(
    /^attachment; filename="?nocturne-audit-[\d-]+\.csv"?$/,
  );
  const [header, row, end] = Buffer.from(await response.arrayBuffer())
    .toString()
    .split('\r\n');
  expect(header).toMatch(/^\uFEFF"Entry","Time \(UTC\)","User",/);
  expect(row).toMatch(
    /^\d+,"2030-01-31 21:05:09","excel","execute-ssh-command",,"description Zürich → 東京","read-only",/,
  );
  expect(end).toBe('');
});

test('neutralises what a spreadsheet would run, and nothing else', async () => {
  const formulas = ['=1+1', '+1', '-2+3', '@SUM(A1)', '  =1', '\t=1', '\r\n=1', '＝1'];
  const plain = ['ls -l', 'a=b', "'quoted'", ' indented'];
  await addRows('formulas', [...formulas, ...plain]);
  const rows = await exported('user=formulas');
  expect(rows.map((row) => row.Command)).toEqual([...formulas.map((text) => `'${text}`), ...plain]);
});

test.each([
  ['comma', ','],
  ['semicolon', ';'],
])('any text stays in its cell with a %s', async (separator, delimiter) => {
  const unit = fc.constantFrom('"', ',', ';', '\n', '\r', '\t', '\\', 'é', 'a', ' ');
  const commands = fc.sample(fc.string({ unit }), { seed: 1, numRuns: 200 });
  await addRows(separator, commands);
  const rows = await exported(`user=${separator}&separator=${separator}`, api.admin, delimiter);
  expect(rows.map((row) => row.Command)).toEqual(commands);
});

test('holds each row of a log of many pages once', async () => {
  const commands = Array.from({ length: 2500 }, (_, index) => `show ${index}`);
  await addRows('many', commands);
  expect((await exported('user=many')).map((row) => row.Command)).toEqual(commands);
});

test('leaves out what was done to objects that the caller cannot read, and notes the export', async () => {
  const create = async (name: string) =>
    (await api.admin.post('/v1/objects', { class: 'container', name })).body.id;
  const [seen, hidden] = [await create('seen'), await create('hidden')];
  await addRows('rights', ['on seen'], [seen]);
  await addRows('rights', ['on hidden'], [hidden]);
  await addRows('rights', ['on both'], [seen, hidden]);
  const viewer = await api.asUser({ grants: { read: [seen] } });
  expect(await exported('', viewer)).toMatchObject([
    { Operation: 'create-object', Objects: 'seen' },
    { Command: 'on seen' },
    { User: viewer.name, Operation: 'export-audit' },
  ]);
});

test.each([
  ['from=2030-01-31T21:05:09.500Z', 1],
  ['from=2030-02-01', 0],
  ['to=2030-01-31T21:05:09.500Z', 0],
  ['from=2030-01-31&to=2030-02-01', 1],
])('%s selects the same rows as in the list', async (period, count) => {
  await addRows(period.replace(/\W/g, ''), ['uptime']);
  const query = `user=${period.replace(/\W/g, '')}&${period}`;
  expect(await exported(query)).toHaveLength(count);
  expect((await api.admin.get(`/v1/audit?${query}`)).body.items).toHaveLength(count);
});

test('refuses strangers and bad filters with an error, not a file', async () => {
  expect((await api.anonymous.get('/v1/audit/export')).status).toBe(401);
  const refused = await api.admin.get('/v1/audit/export?class=harmless');
  expect(refused).toMatchObject({ status: 400, body: { reason: expect.stringContaining('class') } });
});
