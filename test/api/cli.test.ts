import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import fc from 'fast-check';
import { z } from 'zod';
import { ApiClient, escapeForTerminal, formatDetails, formatTable } from '../../cli/client';
import { serverUrlOf } from '../../cli/client/connection';
import { findCommands } from '../../cli/find-commands';
import { defineSetting } from '../../core/store/settings';
import { ADMIN_PASSWORD, startApi, type TestApi } from '../support/api';

defineSetting({ name: 'Test.Count', description: 'A number', schema: z.int().min(1), default: 4 });
defineSetting({ name: 'Test.Label', description: 'Some text', schema: z.string(), default: '' });

let api: TestApi;
const config = mkdtempSync(join(tmpdir(), 'nocturne-cli-'));
beforeAll(async () => {
  api = await startApi();
  delete process.env.NOCTURNE_USER;
  process.env.XDG_CONFIG_HOME = config;
  process.env.NOCTURNE_URL = api.url;
  jest.spyOn(console, 'error').mockImplementation(() => {});
});
beforeEach(() => {
  process.env.NOCTURNE_TOKEN = api.admin.token;
});
afterAll(async () => {
  await api.close();
  rmSync(config, { recursive: true });
});

async function nocturne(...args: string[]) {
  const lines: string[] = [];
  jest.spyOn(console, 'log').mockImplementation((line) => lines.push(line));
  const program = new Command().exitOverride();
  findCommands()
    .find(({ name }) => name === args[0])!
    .define(program.command(args[0]));
  await program.parseAsync(args, { from: 'user' });
  return lines.join('\n');
}

test('login saves a private session for that server, and logout ends it', async () => {
  delete process.env.NOCTURNE_TOKEN;
  await expect(nocturne('user', 'show')).rejects.toThrow('Run "nocturne login"');
  process.env.NOCTURNE_PASSWORD = ADMIN_PASSWORD;
  await nocturne('login', 'admin');
  delete process.env.NOCTURNE_PASSWORD;

  const folder = join(config, 'nocturne/sessions');
  expect(statSync(join(folder, readdirSync(folder)[0])).mode & 0o777).toBe(0o600);
  expect(await nocturne('user', 'show')).toMatch(/User name +admin/);
  await expect(nocturne('user', 'show', '--server', '127.0.0.2:8787')).rejects.toThrow('Not logged in');

  await nocturne('logout');
  expect(readdirSync(folder)).toEqual([]);
  expect((await api.admin.get('/v1/tokens?kind=session')).body.items).toHaveLength(1);
});

test('an admin sets up an account for alerts, with its token', async () => {
  await nocturne('group', 'create', 'senders', '--rights', 'send-alerts');
  await nocturne('user', 'create', 'alerts', '--no-password', '--groups', 'senders');
  expect(await nocturne('user', 'list')).toMatch(/alerts +- +senders +yes/);

  const token = await nocturne('token', 'create', 'grafana', '--user', 'alerts', '--days', '1');
  expect((await api.withToken(token).get('/v1/status')).body.rights).toEqual(['send-alerts']);
  const [{ id }] = JSON.parse(await nocturne('token', 'list', '--json'));
  await nocturne('token', 'revoke', String(id));
  expect((await api.withToken(token).get('/v1/status')).status).toBe(401);
});

test('a setting takes the type of its schema, and can be put back', async () => {
  expect(JSON.parse(await nocturne('setting', 'set', 'test.count', '9', '--json')).value).toBe(9);
  expect(JSON.parse(await nocturne('setting', 'set', 'Test.Label', '9', '--json')).value).toBe('9');
  await expect(nocturne('setting', 'set', 'Test.Count', '0')).rejects.toThrow('value:');
  await expect(nocturne('setting', 'set', 'Test.Cuont', '1')).rejects.toThrow('Test.Cuont was not found');
  expect(await nocturne('setting', 'list')).toMatch(/Test.Count +9 +A number/);
  expect(await nocturne('setting', 'reset', 'Test.Count')).toBe('Test.Count = 4');
});

test('a list is followed across pages', async () => {
  await api.db
    .run`insert into principals (kind, name) select 'group', 'g' || n from generate_series(1, 2100) n`;
  const names = JSON.parse(await nocturne('group', 'list', '--json')).map(({ name }) => name);
  expect(new Set(names.filter((name) => /^g\d/.test(name))).size).toBe(2100);
  expect((await nocturne('group', 'list', '--limit', '3')).split('\n')).toHaveLength(4);
});

test('a server that is not running is named', async () => {
  const gone = await startApi();
  await gone.close();
  await expect(new ApiClient(gone.url).call('get-status')).rejects.toThrow(
    `Cannot reach ${gone.url} (ECONNREFUSED)`,
  );
});

test('an address without a scheme is plain HTTP only on loopback', () => {
  expect(serverUrlOf({ server: 'localhost:9000/' })).toBe('http://localhost:9000');
  expect(serverUrlOf({ server: 'localhost.example' })).toBe('https://localhost.example');
});

test('no server text can steer the terminal, and JSON keeps its meaning', () => {
  expect(escapeForTerminal('a\x1b[2J\r\u202eb\x9b')).toBe('a\\u001b[2J\\u000d\\u202eb\\u009b');
  const nasty = fc.constantFrom('\x1b', '\x7f', '\x85', '\u2066', '\u{e0041}', '\\', '\n', 'é', '😀');
  fc.assert(
    fc.property(fc.string({ unit: nasty }), (text) => {
      expect(JSON.parse(escapeForTerminal(JSON.stringify(text)))).toBe(text);
      expect(formatTable([{ text }], ['text'])).toMatch(/^TEXT\n[^\p{C}]+$/u);
    }),
    { seed: 1 },
  );
});

test('a value cannot pass for another field', () => {
  expect(formatDetails({ command: 'ls\nNode  lab', node: 'core' })).toBe(
    'Command  ls\n         Node  lab\nNode     core',
  );
});

test('a table is cut to fit a terminal, and only then', () => {
  const rows = [{ id: 1, text: 'x'.repeat(100) }];
  expect(formatTable(rows, ['id', 'text'], 30)).toBe(`ID  TEXT\n1   ${'x'.repeat(25)}…`);
  expect(formatTable(rows, ['id', 'text'])).toContain(rows[0].text);
});
