import fc from 'fast-check';
import { storable } from '../../core/common/text';
import { Bus, publish } from '../../core/store/bus';
import { Database } from '../../core/store/db';
import { Leases } from '../../core/store/leases';
import { migrate } from '../../core/store/migrate';
import { isOutage, noteOutage, retryOnDbOutage } from '../../core/store/outage';
import { deliverOutbox, wake } from '../../core/store/outbox';
import { json } from '../../core/store/sql';
import { createDatabase, openDatabase } from '../support/database';
import { eventually } from '../support/eventually';

let database: Awaited<ReturnType<typeof openDatabase>>;
beforeAll(async () => {
  database = await openDatabase();
});
afterAll(() => database.close());

const endSessions = () =>
  database.db.run`
    select pg_terminate_backend(pid) from pg_stat_activity
    where datname = current_database() and (query = '' or query ~ '^listen|_advisory_lock') and pid <> pg_backend_pid()`;

test('any text can be stored, as a value, in an array, and as a key or a value in JSON', () => {
  const text = fc.string({
    unit: fc.constantFrom('\0', '\\', 'u0000', 'ud83d', '\ud83d', '\ude00', '😀', "'", '"', '$1', 'a'),
  });
  return fc.assert(
    fc.asyncProperty(text, async (given) => {
      const clean = storable(given);
      expect(
        await database.db
          .one`select ${given}::text as plain, ${[given]}::text[] as list, ${json({ [given]: given })}::jsonb as data`,
      ).toEqual({
        plain: clean,
        list: [clean],
        data: { [clean]: clean },
      });
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('two processes can migrate at once, and a database from a newer version is refused', async () => {
  const { url, drop } = await createDatabase();
  const [first, second] = [Database.open(url), Database.open(url)];
  await Promise.all([migrate(first), migrate(second)]);
  await first.run`insert into migrations (name) values ('999-future.sql')`;
  await expect(migrate(second)).rejects.toThrow('newer Nocturne');
  await Promise.all([first.close(), second.close()]).then(drop);
});

test('an outbox entry exists only if its transaction commits, and stays until it is delivered', async () => {
  const { db } = database;
  await db.transaction(async (tx) => Promise.reject(await wake(tx, 'task', 1))).catch(() => {});
  await wake(db, 'task', 2, 2);
  await expect(deliverOutbox(db, () => Promise.reject(new Error('down')))).rejects.toThrow('down');

  const delivered: unknown[] = [];
  for (const _ of [1, 2]) await deliverOutbox(db, async (address) => void delivered.push(address));
  expect(delivered).toEqual([{ workflow: 'task', subjectId: 2, name: 'wake', aboutId: null }]);
});

test('a lease has no more holders than its limit, across processes, and dies with its holder', async () => {
  const processes = [new Leases(database.url), new Leases(database.url)] as const;
  const { signal } = new AbortController();
  let [holders, most] = [0, 0];
  const work = async () => {
    most = Math.max(most, ++holders);
    await database.db.run`select pg_sleep(0.005)`;
    holders--;
  };
  await Promise.all(
    Array.from({ length: 40 }, (_, index) => processes[index % 2]!.hold('key', 3, signal, work)),
  );
  expect(most).toBe(3);

  await processes[0].acquire('only', 1, signal);
  await expect(processes[1].acquire('only', 1, AbortSignal.timeout(100))).rejects.toThrow();
  await processes[0].close();
  await processes[1].acquire('only', 1, signal);
  await processes[1].close();
});

test('a holder learns that its lease is lost, and one that goes on has its place back before any other', async () => {
  const [first, second] = [new Leases(database.url), new Leases(database.url)];
  const { signal } = new AbortController();
  const [socket, writer] = [
    await first.acquire('socket', 1, signal),
    await first.acquire('writer', 1, signal),
  ];
  socket.lost.addEventListener('abort', socket.release);
  expect(await second.tryAcquire('writer', 1)).toBeUndefined();

  await endSessions();
  await eventually(() => socket.lost.aborted && writer.lost.aborted);
  expect(isOutage(writer.lost.reason)).toBe(true);
  expect((await second.acquire('socket', 1, signal)).lost.aborted).toBe(false);
  expect(await second.tryAcquire('writer', 1)).toBeUndefined();
  await writer.release();
  expect(await second.tryAcquire('writer', 1)).toBeDefined();
  await Promise.all([first.close(), second.close()]);
});

test('a full disk is waited out, both on an open connection and on a new one', async () => {
  const failures = [
    { message: 'could not extend file', code: '53100', severity: 'ERROR' },
    { message: 'could not write init file', code: 'XX000', severity: 'FATAL' },
    { message: 'a fault of our own', code: 'XX000', severity: 'ERROR' },
  ];
  const store = async () => noteOutage(Object.assign(new Error(), failures.shift()));
  await expect(retryOnDbOutage(store)).rejects.toThrow('a fault of our own');
});

test('the bus outlives its connection, and tells listeners to look again', async () => {
  const bus = await Bus.open(database.url);
  let heard = 0;
  bus.subscribe('topic', () => heard++);
  await endSessions();
  await eventually(() => heard === 1);
  await publish(database.db, 'topic');
  await eventually(() => heard === 2);
  await bus.close();
});
