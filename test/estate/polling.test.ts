import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { Worker } from 'node:worker_threads';
import { pollDueNodes, pollInterval, pollTimeout } from '../../core/estate/polling';
import { writeSetting } from '../../core/store/settings';
import { type Estate, namesOf, startEstate } from './support';

/** A port that drops SYNs as a dead host does: its listener never accepts, and its backlog is full. */
async function silentPort() {
  const listener = new Worker(
    `const server = require('node:net').createServer().listen({ host: '127.0.0.1', backlog: 1, port: 0 }, () => {
      require('node:worker_threads').parentPort.postMessage(server.address().port);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    })`,
    { eval: true },
  );
  const [port] = await once(listener, 'message');
  const backlog = [connect(port, '127.0.0.1'), connect(port, '127.0.0.1')];
  await Promise.all(backlog.map((socket) => once(socket, 'connect')));
  return {
    port,
    async close() {
      for (const socket of backlog) socket.destroy();
      await listener.terminate();
    },
  };
}

const open = createServer((socket) => socket.destroy());
let estate: Estate;
let ssh: { port: number };

beforeAll(async () => {
  estate = await startEstate();
  await once(open.listen(0, '127.0.0.1'), 'listening');
  ssh = { port: (open.address() as AddressInfo).port };
});
beforeEach(async () => {
  await estate.db.run`delete from objects where class = 'node'`;
  await estate.db.run`delete from settings`;
});
afterAll(async () => {
  open.close();
  await estate.close();
});

const poll = (signal = new AbortController().signal) => pollDueNodes(estate.db, signal);
const pass = (seconds: number) =>
  estate.db.run`update reachability set taken_at = taken_at - make_interval(secs => ${seconds})`;
const eventsOf = async (id: number) =>
  namesOf((await estate.admin.get(`/v1/events?objectId=${id}`)).body.items).reverse();
const activeAlarms = async () => (await estate.admin.get('/v1/alarms')).body.items;

test('a node that accepts is up, and is polled once an interval', async () => {
  const node = await estate.node('listening', { address: 'localhost', ssh });
  expect(await poll()).toEqual({ polled: 1, more: false });
  expect(await estate.statusOf(node)).toBe('normal');
  expect(await eventsOf(node)).toEqual([]);
  await pass(20);
  expect((await poll()).polled).toBe(0);
  await pass(40);
  expect((await poll()).polled).toBe(1);
});

// BSD and macOS answer a full backlog with a reset.
const onLinux = process.platform === 'linux' ? test : test.skip;

onLinux('silence is confirmed before a node is down, and even a refusal brings it back', async () => {
  await writeSetting(estate.db, pollTimeout, 300);
  const silent = await silentPort();
  const node = await estate.node('silent', { ssh: { port: silent.port } });
  try {
    await poll();
    expect(await activeAlarms()).toEqual([]);
    await pass(10);
    await poll();
    expect(await activeAlarms()).toMatchObject([
      { severity: 'critical', message: expect.stringContaining('silent is down: no answer') },
    ]);
    expect((await estate.admin.post(`/v1/objects/${node}/poll`)).body).toMatchObject({
      status: 'critical',
      reachability: { state: 'down' },
    });
  } finally {
    await silent.close();
  }
  const { body } = await estate.admin.post('/v1/objects/silent/poll');
  expect(body).toMatchObject({
    status: 'normal',
    reachability: { detail: expect.stringContaining('refuses') },
  });
  expect(await eventsOf(node)).toEqual([
    'SYS_NODE_DOWN',
    'SYS_ALARM_RAISED',
    'SYS_NODE_UP',
    'SYS_ALARM_CLEARED',
  ]);
});

test('a lone miss, or a poll that could not be made, takes no node down and brings none up', async () => {
  const node = await estate.node('patchy', { ssh });
  await estate.polled(node, 'missed', 'answered', 'missed');
  expect(await estate.statusOf(node)).toBe('normal');
  await estate.polled(node, 'inconclusive', 'inconclusive');
  expect(await estate.statusOf(node)).toBe('unknown');
  await estate.polled(node, 'missed', 'missed', 'inconclusive');
  expect(await estate.statusOf(node)).toBe('critical');
});

test('nodes that are unmanaged, behind a jump host or on a console server are not dialled', async () => {
  const jumpHostId = await estate.node('bastion', { ssh, managed: false });
  await estate.node('behind', { ssh: { ...ssh, jumpHostId } });
  await estate.node('serial', { ssh: { ...ssh, consoleServer: true } });
  expect((await poll()).polled).toBe(0);
  expect((await estate.admin.post('/v1/objects/behind/poll')).body.reason).toContain('behind a jump host');
  expect((await estate.admin.get('/v1/objects/serial/status')).body).toMatchObject({
    status: 'unknown',
    reachability: { detail: expect.stringContaining('console server') },
  });
});

test.each([[{ address: '127.0.0.2' }], [{ managed: false }], [{ ssh: { consoleServer: true } }]])(
  'after %j a node is no longer held to be down, nor said to have recovered',
  async (change) => {
    const node = await estate.node('changed', { ssh });
    await estate.polled(node, 'missed', 'missed');
    await estate.admin.patch(`/v1/objects/${node}`, change);
    expect(await estate.statusOf(node)).toMatch(/unknown|unmanaged/);
    expect(await eventsOf(node)).toEqual(['SYS_NODE_DOWN', 'SYS_ALARM_RAISED', 'SYS_ALARM_TERMINATED']);
  },
);

test('an interval of 0 turns polling off, and old results lapse', async () => {
  const node = await estate.node('lapsing', { ssh });
  await estate.polled(node, 'missed', 'missed');
  await writeSetting(estate.db, pollInterval, 0);
  await pass(3600);
  expect((await poll()).polled).toBe(0);
  expect(await estate.statusOf(node)).toBe('unknown');
  expect(await activeAlarms()).toEqual([]);
});

test('a cancelled batch holds nothing against its nodes', async () => {
  const node = await estate.node('spared', { ssh });
  expect((await poll(AbortSignal.abort())).polled).toBe(0);
  expect(await estate.statusOf(node)).toBe('unknown');
});

test('a batch is bounded, and two pollers share no node', async () => {
  await estate.db.run`
    insert into objects (id, class, name, parent_id, path, address, ssh) overriding system value
    select n, 'node', 'bulk-' || n, 1, array[1, n], '127.0.0.1', ${ssh} from generate_series(1001, 1600) n`;
  expect(await Promise.all([poll(), poll()])).toEqual(
    expect.arrayContaining([
      { polled: 500, more: true },
      { polled: 100, more: false },
    ]),
  );
});
