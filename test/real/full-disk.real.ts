import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../embedded/ports';
import { recordedProcess, terminate } from '../../embedded/processes';
import { createLinuxHost } from '../../lab/linux';
import { startLabModel } from '../../lab/model';
import { startLabSsh } from '../../lab/ssh';
import { startReceiver } from '../messages/receiver';
import { ADMIN_PASSWORD, clientFor } from '../support/api';
import { eventually } from '../support/eventually';
import { fillDisk } from '../support/fill-disk';
import { CLI, end, LAB_PASSWORD, replies, ssh } from '../support/nocturne';

const PATIENCE_MS = 150_000;
const RESTART = 'sudo systemctl restart nginx';
const LOGIN = { username: 'ops', password: LAB_PASSWORD };
jest.setTimeout(2 * PATIENCE_MS);

const folder = mkdtempSync(join(tmpdir(), 'nocturne-disk-'));
const mountPoint = mkdtempSync(join(folder, 'disk-'));
const dataDir = join(mountPoint, 'data');
const closers: (() => Promise<unknown>)[] = [];
/** It keeps the mount namespace, and so the disk, in being. */
let holder: ChildProcess;
let child: ChildProcess;
let port: number;
let admin: ReturnType<typeof clientFor>;

/** A path on the small disk, as this process reaches it. */
const onDisk = (path = '') => join(`/proc/${holder.pid}/root`, mountPoint, path);
const readiness = async () => (await admin.get('/readyz')).status;
const messageTitles = async () => (await admin.get('/v1/messages')).body.items.map(({ title }) => title);
const alert = (name: string) =>
  admin.post('/v1/intake/generic', { name, message: name.repeat(50), severity: 'major' });

function serversOnDisk(program: string) {
  const commandLines = readdirSync('/proc')
    .filter(Number)
    .map((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
      } catch {
        return '';
      }
    });
  return commandLines.filter((line) => line.includes(program) && line.includes(dataDir));
}

/** By default, its log is on the small disk too. */
async function serve(log = join(mountPoint, 'nocturne.log')) {
  const command = [process.execPath, CLI, 'serve', '--data', dataDir, '--port', String(port)];
  const { PATH, HOME } = process.env;
  child = spawn(
    'nsenter',
    ['-m', '-t', String(holder.pid), 'sh', '-c', 'exec "$@" >"$0" 2>&1', log, ...command],
    {
      env: {
        NOCTURNE_TEST_CHECK_REPLIES: '1',
        PATH,
        HOME,
        NOCTURNE_ADMIN_PASSWORD: ADMIN_PASSWORD,
        NOCTURNE_CONFIG: join(folder, 'nocturne.conf'),
      },
    },
  );
  const url = `http://127.0.0.1:${port}`;
  await eventually(async () => (await clientFor(url).get('/readyz')).status === 200, PATIENCE_MS);
  const { body } = await clientFor(url).post('/v1/login', { username: 'admin', password: ADMIN_PASSWORD });
  admin = clientFor(url, body.token);
}

beforeAll(async () => {
  const mount = 'mount -t tmpfs -o size=400m nocturne "$0" && echo mounted && exec cat';
  holder = spawn('unshare', ['--mount', 'sh', '-c', mount, mountPoint], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  await once(holder.stdout!, 'data');
  const model = await startLabModel(replies({ calls: [ssh('web-1', RESTART)] }));
  closers.push(model.close);
  writeFileSync(join(folder, 'nocturne.conf'), model.configFor('chat'));
  port = await freePort();
  await serve();
});

afterEach(() => {
  for (const name of readdirSync(onDisk())) if (name.startsWith('filler-')) rmSync(onDisk(name));
});

afterAll(async () => {
  await end(child, 'SIGKILL');
  for (const name of ['postgres', 'temporal']) {
    const server = recordedProcess(onDisk(`data/${name}/server.pid`));
    if (server) await terminate(server, 'SIGQUIT');
  }
  await Promise.all([end(holder, 'SIGKILL'), ...closers.map((close) => close())]);
  rmSync(folder, { recursive: true });
});

test('admins are warned before the disk is full, once at each level', async () => {
  for (const [megabytes, state] of [
    [50, 'running out of space'],
    [10, 'almost full'],
  ] as const) {
    const free = await fillDisk(onDisk(), megabytes * 1024 * 1024);
    await eventually(async () => (await messageTitles()).some((title) => title.endsWith(state)));
    free();
  }
  expect(await messageTitles()).toHaveLength(2);
});

test("a full disk shows in every sign of health, and a finished write's answer is stored once there is space", async () => {
  // The answer is too long for the free room in the pages that the database already has.
  // It may still be stored early, as Postgres now and then deletes a cache file of its own.
  const stdout = Array.from({ length: 8000 }, (_, line) => `step ${(line * 7919) % 100_003}\n`).join('');
  const linux = createLinuxHost('web-1');
  const exec = (command: string) => ({ ...linux.exec(command), ...(command === RESTART && { stdout }) });
  const host = await startLabSsh({ ...linux, exec }, LOGIN);
  closers.push(host.close);
  const node = { class: 'node', name: 'web-1', address: '127.0.0.1', platform: 'linux' };
  await admin.post('/v1/objects', { ...node, ssh: { ...LOGIN, port: host.port } });
  const receiver = await startReceiver();
  await admin.put('/v1/settings/Heartbeat.Url', { value: receiver.url });
  await eventually(() => receiver.requests.length > 0);

  const answer = host.inject({ kind: 'hang', match: 'restart' });
  const task = (await admin.post('/v1/tasks', { prompt: 'Restart it.' })).body;
  const approval = await eventually(
    async () => (await admin.get('/v1/approvals?state=pending')).body.items[0],
  );
  await admin.post(`/v1/approvals/${approval.id}/approve`);
  await eventually(() => host.executed.includes(RESTART));

  const free = await fillDisk(onDisk());
  expect(await readiness()).toBe(503);
  const beats = receiver.requests.length;
  let refusal = await alert('first');
  for (let count = 0; refusal.status < 300; count++) refusal = await alert(`alert ${count} `);
  expect([refusal.status, refusal.body.reason]).toEqual([503, expect.stringMatching(/^The database/)]);
  // New connections fail in another way than open ones, so wait until the idle ones have closed.
  await sleep(12_000);
  answer();
  // Upkeep sends a heartbeat each minute.
  await sleep(55_000);
  expect([await readiness(), receiver.requests.length, child.exitCode]).toEqual([503, beats, null]);

  free();
  await eventually(
    async () => (await admin.get(`/v1/tasks/${task.id}`)).body.state === 'completed',
    PATIENCE_MS,
  );
  const entry = await eventually(async () => (await admin.get('/v1/ledger?state=done')).body.items[0]);
  expect(entry.result).toContain(stdout.trim());
  expect(host.executed.filter((line) => line === RESTART)).toHaveLength(1);
  await eventually(async () => (await readiness()) === 200 && receiver.requests.length > beats, PATIENCE_MS);
  expect((await alert('later')).status).toBe(200);
});

test('a Temporal that dies on a full disk is tried less and less often, and never runs twice', async () => {
  const log = join(folder, 'nocturne.log');
  await end(child, 'SIGTERM');
  await serve(log);
  const free = await fillDisk(onDisk());
  await terminate(recordedProcess(onDisk('data/temporal/server.pid'))!, 'SIGKILL');
  // Its end freed a little, which the server's record must not get.
  const freeMore = await fillDisk(onDisk());
  await eventually(() =>
    /Temporal could not be started.*ENOSPC.*again in 8 s/.test(readFileSync(log, 'utf8')),
  );
  expect(serversOnDisk('start-dev')).toEqual([]);

  expect(await end(child, 'SIGTERM')).toBe(0);
  expect(serversOnDisk('')).toEqual([]);

  free();
  freeMore();
  await serve();
  expect(serversOnDisk('start-dev')).toHaveLength(1);
  expect((await admin.get('/v1/ledger')).body.items).toMatchObject([{ state: 'done' }]);
  expect(await end(child, 'SIGTERM')).toBe(0);
});
