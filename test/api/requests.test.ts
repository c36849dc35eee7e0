import fc from 'fast-check';
import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { byId } from '../../core/common/schemas';
import { gatherInput } from '../../engine/gate/gather-input';
import { defineFunction, defineOperation } from '../../engine/gate/operation';
import { Registry } from '../../engine/gate/registry';
import { startApi, type TestApi } from '../support/api';

const echo = (method, path, input, handler = async (_context, given) => given) =>
  defineOperation({
    name: `${method}${path}`.toLowerCase().replace(/\W+/g, '-'),
    description: 'Returns its input',
    route: { method, path },
    right: 'signed-in',
    input,
    output: input,
    handler,
  });

const filter = z.object({
  name: z.string().optional(),
  limit: z.int().default(5),
  open: z.boolean().optional(),
  ids: z.array(z.int()).optional(),
  tags: z.array(z.string()).optional(),
  since: z.date().optional(),
});
const tree = z.object({
  label: z.string(),
  get children() {
    return z.array(tree).optional();
  },
});
const thing = byId.extend({
  ssh: z.object({ port: z.int() }).nullish(),
  labels: z.record(z.string(), z.unknown()).optional(),
  tree: tree.optional(),
  steps: z
    .array(
      z.discriminatedUnion('type', [
        z.object({ type: z.literal('wait'), until: z.date() }),
        z.object({ type: z.literal('run'), command: z.string() }),
      ]),
    )
    .optional(),
});

const operations = [
  echo('GET', '/v1/things/:id', byId),
  echo('PUT', '/v1/things/:id', thing),
  echo('GET', '/v1/things/search', filter),
  {
    ...echo(
      'POST',
      '/v1/things',
      z.object({ refuse: z.string().optional() }),
      async (_context, { refuse }) => {
        if (refuse === 'crash') throw new Error('the password is swordfish');
        if (refuse) throw new Refusal(refuse, 'No');
      },
    ),
    output: z.void(),
  },
];
const count = defineFunction({
  name: 'count-things',
  description: 'A function with a route',
  route: { method: 'GET', path: '/v1/things/count' },
  right: 'use-assistant',
  effect: 'read',
  input: z.object({}),
  output: z.object({ count: z.int() }),
  handler: async () => ({ count: 3 }),
});

let api: TestApi;
let ready = false;
beforeAll(async () => {
  api = await startApi({
    modules: [{ operations }],
    services: { registry: new Registry([count], []) },
    isReady: async () => ready,
  });
});
afterAll(() => api.close());

test('text in the query and path becomes what the schema expects', async () => {
  const query = 'name=007&limit=2&open=false&ids=1&ids=2&tags=12&since=2030-01-01T02:00:00%2B02:00';
  expect((await api.admin.get(`/v1/things/search?${query}`)).body).toEqual({
    name: '007',
    limit: 2,
    open: false,
    ids: [1, 2],
    tags: ['12'],
    since: '2030-01-01T00:00:00.000Z',
  });
  expect((await api.admin.get('/v1/things/7')).body).toEqual({ id: 7 });
});

test('any filter survives being written as a query', () => {
  const filters = fc.record({
    name: fc.oneof(fc.string(), fc.constantFrom('true', '1')),
    limit: fc.integer(),
    open: fc.boolean(),
    ids: fc.array(fc.integer(), { minLength: 1 }),
  });
  fc.assert(
    fc.property(filters, (given) => {
      const ids = given.ids.length === 1 ? String(given.ids[0]) : given.ids.map(String);
      const query = { name: given.name, limit: String(given.limit), open: String(given.open), ids };
      expect(gatherInput(filter, { query })).toEqual({ ...given });
    }),
    { seed: 1 },
  );
});

test.each([
  ['limit=', 'limit:'],
  ['limit=0x10', 'limit:'],
  ['limit=1&limit=2', 'limit:'],
  ['open=no', 'open:'],
  ['ids=1&ids=x', 'ids.1:'],
  ['since=2030-01-01T02:00:00', 'since: expected a time with its zone'],
  ['limt=1', 'limt: unknown field'],
  ['constructor=1', 'constructor: unknown field'],
])('the query %s is refused by field', async (query, reason) => {
  const reply = await api.admin.get(`/v1/things/search?${query}`);
  expect(reply).toMatchObject({ status: 400, body: { reason: expect.stringContaining(reason) } });
});

test.each([
  [{ shh: {} }, 'shh: unknown field'],
  [{ ssh: { port: 22, pasword: 'x' } }, 'ssh.pasword: unknown field'],
  [{ steps: [{ type: 'run', command: 'ls', until: '2030-01-01' }] }, 'steps.0.until: unknown field'],
  [{ tree: { label: 'a', children: [{ label: 'b', lable: 'c' }] } }, 'tree.children.0.lable: unknown field'],
  [{ ssh: { port: '22' } }, 'ssh.port:'],
  [{ id: 8 }, 'id: given twice'],
  ['{"__proto__": {}}', '__proto__: unknown field'],
  ['{"password": swordfish}', 'The body is not a valid JSON object'],
  ['[]', 'must be a JSON object'],
  [`{"labels": {"a": ${'['.repeat(9000)}${']'.repeat(9000)}}}`, 'nested more than 64'],
])('bad body %# is refused with its cause', async (body, reason) => {
  const reply = await api.admin.put('/v1/things/7', body);
  expect(reply).toMatchObject({ status: 400, body: { reason: expect.stringContaining(reason) } });
});

test('a record takes any key, and a body may repeat the id of its path', async () => {
  const body = {
    id: 7,
    labels: { any: { thing: 1 } },
    steps: [{ type: 'wait', until: '2030-01-01T00:00:00.000Z' }],
  };
  expect(await api.admin.put('/v1/things/7', body)).toMatchObject({ status: 200, body });
});

test('an empty body is fine whatever type it claims', async () => {
  expect((await api.admin.post('/v1/things')).status).toBe(204);
  expect((await api.admin.post('/v1/things', '', { 'Content-Type': 'text/plain' })).status).toBe(204);
});

test('each kind of wrong request has its status and a reason', async () => {
  const replies = [
    await api.admin.get('/v1/things/%E0%A4%A'),
    await api.anonymous.post('/v1/things', '{'),
    await api.admin.get('/v1/nothing'),
    await api.admin.delete('/v1/things/7'),
    await api.admin.post('/v1/things', { refuse: 'x'.repeat(2 ** 20) }),
    await api.admin.post('/v1/things', 'a=1', { 'Content-Type': 'application/x-www-form-urlencoded' }),
  ];
  expect(replies.map(({ status }) => status)).toEqual([400, 401, 404, 405, 413, 415]);
  for (const { body } of replies) expect(body).toEqual({ reason: expect.any(String) });
  expect(replies[3].headers.get('Allow')).toBe('GET, PUT');
});

test.each(
  Object.entries({ invalid: 400, forbidden: 403, 'not-found': 404, conflict: 409, unavailable: 503 }),
)('a refusal of kind %s is a %i', async (refuse, status) => {
  expect(await api.admin.post('/v1/things', { refuse })).toMatchObject({ status, body: { reason: 'No' } });
});

test('an unexpected error tells the caller nothing', async () => {
  await expect(api.admin.post('/v1/things', { refuse: 'crash' })).rejects.toThrow(
    /answered 500: {"reason":"Internal error. The server's log has the details."}$/,
  );
});

test("a function's route is served, ahead of /:id, to those with its right", async () => {
  expect((await api.admin.get('/v1/things/count')).body).toEqual({ count: 3 });
  expect((await (await api.asUser()).get('/v1/things/count')).status).toBe(403);
});

test('probes need no login', async () => {
  expect((await api.anonymous.get('/healthz')).status).toBe(200);
  expect((await api.anonymous.get('/readyz')).status).toBe(503);
  ready = true;
  expect((await api.anonymous.get('/readyz')).status).toBe(200);
});

test('metrics name routes by their template alone', async () => {
  await api.admin.get('/v1/things/424242');
  await api.admin.get('/v1/core-router-9');
  const { body } = await api.anonymous.get('/metrics');
  expect(body).toContain('method="GET",route="/v1/things/:id",status="200"');
  expect(body).not.toMatch(/things\/424242|core-router/);
});

test('OpenAPI puts each field where it travels, and all its references resolve', async () => {
  const { body: document } = await api.anonymous.get('/openapi.json');
  const { put } = document.paths['/v1/things/{id}'];
  expect(put.parameters).toMatchObject([
    { name: 'id', in: 'path', schema: { type: 'integer' } },
    { name: 'Idempotency-Key', in: 'header' },
  ]);
  expect(Object.keys(put.requestBody.content['application/json'].schema.properties)).not.toContain('id');
  expect(document.paths['/v1/things/search'].get.parameters).toContainEqual({
    name: 'since',
    in: 'query',
    required: false,
    schema: { type: 'string', format: 'date-time' },
  });
  expect(document.paths['/v1/login'].post).toMatchObject({ security: [], responses: { 201: {} } });
  for (const [, pointer] of JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]+)"/g)) {
    expect(document).toHaveProperty(pointer.split('/'));
  }
});
