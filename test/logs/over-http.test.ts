import { gzipSync } from 'node:zlib';
import { withResolvers } from '../../core/common/waiting';
import { times, useLogApi } from './support';

const { api, ask, messages, addNode, set } = useLogApi();
const PATH = '/v1/intake/logs';
const TEXT = { 'Content-Type': 'text/plain' };
let sender: ReturnType<typeof api.withToken>;

beforeAll(async () => {
  await addNode('dc1');
  const { body } = await api.admin.post('/v1/tokens', { name: 'logs', rights: ['send-alerts'] });
  sender = api.withToken(body.token);
});

const ndjson = (...records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const Message = 'An account failed to log on.';

test('a failed logon reads the same from Winlogbeat, NXLog and Fluent Bit', async () => {
  const provider = 'Microsoft-Windows-Security-Auditing';
  const winlog = {
    event_id: '4625',
    channel: 'Security',
    provider_name: provider,
    computer_name: 'DC1.corp.example',
    keywords: ['Audit Failure'],
  };
  const beat = {
    '@timestamp': '2031-03-04T09:10:11Z',
    log: { level: 'information' },
    message: Message,
    winlog,
  };
  const nxlog = {
    EventTime: '2031-03-04 09:10:11',
    Hostname: 'dc1',
    EventType: 'AUDIT_FAILURE',
    Severity: 'ERROR',
    EventID: 4625,
    SourceName: provider,
    Channel: 'Security',
    Message,
  };
  const fluent = {
    date: 1930381811.5,
    ProviderName: provider,
    EventID: 4625,
    Level: 0,
    Keywords: '0x8010000000000000',
    Channel: 'Security',
    Computer: 'dc1',
    Message,
  };

  expect((await sender.get(`${PATH}/elasticsearch/`)).body.version.number).toMatch(/^8/);
  const bulk = gzipSync(ndjson({ create: { _index: 'winlogbeat' } }, beat));
  expect(
    (await sender.post(`${PATH}/elasticsearch/_bulk`, bulk, { 'Content-Encoding': 'gzip' })).body,
  ).toEqual({
    errors: false,
    items: [{ create: { status: 201 } }],
  });
  await sender.post(PATH, ndjson(nxlog), TEXT);
  expect((await sender.post(PATH, [fluent])).body).toEqual({ stored: 1 });

  const { items } = await ask('windows-events/search', { eventId: 4625, channel: 'security', provider });
  const common = { object: 'dc1', severity: 'warning', message: Message };
  expect(items).toMatchObject(
    ['2031-03-04T09:10:11.500Z', nxlog.EventTime, beat['@timestamp']].map((reported) => ({
      ...common,
      reported,
    })),
  );
});

test('text, JSON lines and wrapped lists are all stored, and a broken line is kept whole', async () => {
  await sender.post(`${PATH}?host=dc1&app=shop`, '\uFEFF[notice] one\r\n\r\ntwo\0\r\n', TEXT);
  await sender.post(
    PATH,
    '{"MSG":"three","Service":"shop","Level":"WARN"}\n{"app":"shop","cart":7}\n{"shop":',
  );
  await sender.post(PATH, { app: 'shop', logs: ['four', { message: 'five' }] });
  expect((await messages({ text: 'shop' })).reverse()).toEqual([
    '[notice] one',
    'two\uFFFD',
    'three',
    'cart=7',
    '{"shop":',
    'four',
    'five',
  ]);
  expect(await messages({ text: 'shop', minSeverity: 'warning' })).toEqual(['three']);
  expect(await messages({ text: 'shop', object: 'dc1' })).toHaveLength(2);
});

test('secrets are gone from messages, fields and the index', async () => {
  const record = {
    message: 'login with password=Tr0ub4dor-x',
    db: { password: 'c0rrect-h0rse' },
    app: 'leaky',
  };
  await sender.post(PATH, [
    record,
    { app: 'leaky', api_key: 'k3y-0f-the-r3alm' },
    ...Array(1000).fill('filler'),
  ]);
  const stored = await api.db
    .column`select log_lines::text from log_lines union all select log_groups::text from log_groups`;
  expect(stored.join()).not.toMatch(/Tr0ub4dor|h0rse|r3alm/i);
  expect((await ask('search', { app: 'leaky', full: true })).items[1].details).toEqual({
    'db.password': expect.stringMatching(/^\[secret:/),
  });
});

test.each([
  ['a list that was cut off', '[{"message":"a"},{"mess', 400, /not valid JSON/],
  ['UTF-16 that does not say so', Buffer.from('{"message":"a"}', 'utf16le'), 400, /UTF-16/],
  ['a list below a comment', '// exported\n[{"message":"a"}]', 400, /not valid JSON/],
  ['too many records', 'a\n'.repeat(20_001), 413, /20,000 records/],
  ['deep nesting', `${'['.repeat(100_000)}${']'.repeat(100_000)}`, 400, /nested/],
])('%s is refused', async (_, body, status, reason) => {
  expect(await sender.post(PATH, body)).toMatchObject({
    status,
    body: { reason: expect.stringMatching(reason) },
  });
});

test('while two are being stored, 200 bodies wait and the next is told to try again', async () => {
  const stall = withResolvers<void>();
  const redact = jest
    .spyOn(api.services, 'redact')
    .mockImplementation((text) => stall.promise.then(() => text));
  const replies = times(203, () => sender.post(`${PATH}?app=crowd`, 'queued', TEXT));
  const first = await Promise.race(replies);
  stall.resolve();
  await Promise.all(replies);
  redact.mockRestore();
  expect(first).toMatchObject({ status: 503, body: { reason: 'Too many logs are waiting. Try again.' } });
  expect(await messages({ app: 'crowd' })).toHaveLength(202);
});

test('sending needs the right, and a sender cannot read', async () => {
  expect((await api.anonymous.post(PATH, ['a'])).status).toBe(401);
  expect((await (await api.asUser()).post(PATH, ['a'])).status).toBe(403);
  expect((await sender.get('/v1/logs/search')).status).toBe(403);
});

test("an admin's rule raises events, and a storm only its first sixty", async () => {
  await set('Logs.EventRules', [{ text: '"disk full" -test', event: 'DISK_FULL', severity: 'major' }]);
  await sender.post(`${PATH}?host=dc1`, ['test: disk full', ...Array(500).fill('Disk full on C:')]);
  const { items } = (await api.admin.get('/v1/events?name=DISK_FULL')).body;
  expect(items).toHaveLength(60);
  expect(items[0]).toMatchObject({ object: 'dc1', severity: 'major', message: 'Disk full on C:' });
  expect(
    await api.db.column`select message from log_lines where id = ${items.at(-1).details.lineId}`,
  ).toEqual(['Disk full on C:']);
});
