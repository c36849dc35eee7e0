import { Leases } from '../../core/store/leases';
import { Sql } from '../../core/store/sql';
import { FIRST_EPOCH } from '../../temporal/epochs';
import { TASK_QUEUE } from '../../temporal/names';
import { takeOverFromDeadWorkers } from '../../workers/takeover';
import { eventually } from '../support/eventually';
import { hang, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';
import { createNamespace } from '../support/temporal';

const nocturne = useNocturne();
const RESTART = 'sudo systemctl restart nginx';

const ledgerOf = async (nodeId: number) =>
  (await nocturne.admin.get(`/v1/ledger?nodeId=${nodeId}`)).body.items;

// One kill serves four runs, each caught at a different point: a restart is the slow part.
describe('after kill -9', () => {
  const setUp = async () => {
    const [reader, writer, waiter] = await Promise.all([
      nocturne.addHost(),
      nocturne.addHost(),
      nocturne.addHost(),
    ]);
    reader.server.inject({ kind: 'hang' });
    writer.server.inject({ kind: 'hang', match: 'restart' });
    let modelCalls = 0;
    const thinking = await nocturne.task((request) =>
      modelCalls++ === 0 ? hang(request) : { text: 'Second try.' },
    );
    const reading = await nocturne.task(replies({ calls: [ssh(reader.name, 'uptime')] }));
    const writing = await nocturne.task(replies({ calls: [ssh(writer.name, RESTART)] }));
    const waiting = await nocturne.task(replies({ calls: [ssh(waiter.name, RESTART)] }));
    await nocturne.approve(await writing.approval());
    await waiting.until('waiting');
    await eventually(
      () => modelCalls === 1 && reader.server.executed.length === 1 && writer.server.executed.length === 1,
    );

    await nocturne.kill();
    await nocturne.start();
    return { reader, writer, waiter, thinking, reading, writing, waiting };
  };
  let world: Awaited<ReturnType<typeof setUp>>;
  beforeAll(async () => {
    world = await setUp();
  }, 120_000);

  test('a model call is made again, and one reply is stored', async () => {
    expect((await world.thinking.until('completed')).explanation).toBe('Second try.');
    expect((await world.thinking.run()).steps.map(({ kind }) => kind)).toEqual(['prompt', 'reply']);
  });

  test('a read is made again, and the model is not asked twice', async () => {
    await world.reading.until('completed');
    expect(world.reader.server.executed).toEqual(['uptime', 'uptime']);
    expect(world.reading.requests).toHaveLength(2);
  });

  test('a write that was sent is not sent again: the model and a person are told that its outcome is unknown', async () => {
    await world.writing.until('completed');
    expect(world.writer.server.executed).toEqual([RESTART]);
    expect(resultsIn(world.writing.requests[1]!)[0]).toMatch(
      /status="unknown".*may or may not have taken effect/s,
    );
    expect(await ledgerOf(world.writer.id)).toMatchObject([{ state: 'unknown', command: RESTART }]);
    expect(await nocturne.db.column`select title from messages`).toContain(
      `Outcome unknown on ${world.writer.name}`,
    );
  });

  test('an unknown outcome is a warning on the next approval, until a person settles it', async () => {
    const again = await nocturne.task(replies({ calls: [ssh(world.writer.name, RESTART)] }));
    const { id, warnings } = await again.approval();
    expect(warnings).toEqual([expect.stringContaining(RESTART)]);

    const [entry] = await ledgerOf(world.writer.id);
    await nocturne.ok(nocturne.admin.post(`/v1/ledger/${entry.id}/settle`, { outcome: 'done' }));
    expect((await nocturne.admin.get(`/v1/approvals/${id}`)).body.warnings).toEqual([]);
    expect((await nocturne.admin.call('get-call', { id: entry.callId })).status).toBe('done');
    expect((await nocturne.admin.list('list-approvals', { runId: entry.runId }))[0]?.outcome?.state).toBe(
      'unverified',
    );
    expect((await nocturne.admin.post(`/v1/ledger/${entry.id}/settle`, { outcome: 'failed' })).status).toBe(
      409,
    );
  });

  test('an approval is still there to give', async () => {
    await nocturne.approve(await world.waiting.approval());
    await world.waiting.until('completed');
    expect(world.waiter.server.executed).toEqual([RESTART]);
  });
});

test('a connection that drops after a write is an unknown outcome; a read is simply tried again', async () => {
  const { name, server } = await nocturne.addHost();
  server.inject({ kind: 'drop-after', match: 'uptime' });
  server.inject({ kind: 'drop-after', match: 'restart' });
  const task = await nocturne.task(replies({ calls: [ssh(name, 'uptime'), ssh(name, RESTART)] }));
  await nocturne.approve(await task.approval());
  await task.until('completed');
  expect(server.executed).toEqual(['uptime', 'uptime', RESTART]);
  expect((await task.run()).steps[1].calls.map(({ status }) => status)).toEqual(['done', 'unknown']);
});

test('a result that comes after its outcome was given up amends the ledger and the audit', async () => {
  const { id, name, server } = await nocturne.addHost();
  const answer = server.inject({ kind: 'hang', match: 'restart' });
  const task = await nocturne.task(replies({ calls: [ssh(name, RESTART)] }));
  await nocturne.approve(await task.approval());
  await eventually(() => server.executed.length === 1);

  // The activity carries on, unknown to the workflow that replaces its own.
  const workflowId = `run-${await task.runId()}`;
  await nocturne.temporal.workflow.getHandle(workflowId).terminate();
  await nocturne.temporal.workflow.start('run', {
    workflowId,
    taskQueue: TASK_QUEUE,
    args: [await task.runId()],
  });
  await task.until('completed');
  expect(await ledgerOf(id)).toMatchObject([{ state: 'unknown' }]);

  answer();
  await eventually(async () => (await ledgerOf(id))[0].state === 'done');
  expect((await nocturne.admin.get(`/v1/audit?objectId=${id}&class=write`)).body.items).toMatchObject([
    { result: 'unknown, then done' },
    { operation: 'create-object' },
  ]);
  expect(server.executed).toEqual([RESTART]);

  await nocturne.ok(nocturne.admin.post(`/v1/tasks/${task.id}/run`));
  await task.approval();
  expect(task.requests.at(-1)!.messages.at(-1)!.text).toMatch(
    /is now known.*"outcome":"done".*a late result/s,
  );
});

test('a worker that is taken for dead, but only lost its lease and paused, sends its write once', async () => {
  const { db, temporal } = nocturne;
  const { id, name, server } = await nocturne.addHost();
  const answer = server.inject({ kind: 'hang', match: 'restart' });
  const task = await nocturne.task(replies({ calls: [ssh(name, RESTART)] }));
  await nocturne.approve(await task.approval());
  await eventually(() => server.executed.length === 1);

  const leases = new Leases(db.url);
  const takeOver = () =>
    takeOverFromDeadWorkers({ db, leases }, temporal, FIRST_EPOCH, new AbortController().signal);
  nocturne.signal('SIGSTOP');
  try {
    expect(await takeOver()).toBe(0);
    await db.run`
      select pg_terminate_backend(pid, 10000) from pg_locks
      where locktype = 'advisory' and database = (select oid from pg_database where datname = current_database())`;
    expect(await takeOver()).toBeGreaterThan(0);
  } finally {
    nocturne.signal('SIGCONT');
    await leases.close();
  }

  await task.until('completed');
  answer();
  await eventually(async () => (await ledgerOf(id))[0].state === 'done');
  expect(server.executed).toEqual([RESTART]);
});

test('a run is told, once, what a person found out about its unknown outcome', async () => {
  const { id, name, server } = await nocturne.addHost();
  server.inject({ kind: 'drop-after', match: 'restart' });
  const goOn = server.inject({ kind: 'hang', match: 'uptime' });
  const task = await nocturne.task(
    replies({ calls: [ssh(name, RESTART)] }, { calls: [ssh(name, 'uptime')] }, { calls: [ssh(name, 'df')] }),
  );
  await nocturne.approve(await task.approval());
  await eventually(() => server.executed.includes('uptime'));
  const [entry] = await ledgerOf(id);
  await nocturne.ok(nocturne.admin.post(`/v1/ledger/${entry.id}/settle`, { outcome: 'failed' }));
  goOn();
  await task.until('completed');
  expect((await task.run()).steps.filter(({ kind }) => kind === 'notice')).toMatchObject([
    { position: 3, text: expect.stringMatching(/restart nginx","outcome":"failed".*a person/) },
    { text: expect.stringMatching(/^Your answer cites no evidence/) },
  ]);
  expect(resultsIn(task.requests.at(-1)!)[0]).toContain('Outcome unknown');
});

describe('when Postgres drops the connection', () => {
  /** The next three transactions that write to the table in this way lose their connection. */
  const breakThrice = (name: string, event: string) =>
    nocturne.db.run`${new Sql(
      [
        `create sequence ${name}_breaks;
        create function break_${name}() returns trigger language plpgsql as 'begin
          if nextval(''${name}_breaks'') <= 3 then perform pg_terminate_backend(pg_backend_pid()); end if;
          return new; end';
        create trigger break_${name} before ${event} for each row execute function break_${name}()`,
      ],
      [],
    )}`;

  test("a write uses up no attempt, and the node's answer is kept until it can be stored", async () => {
    const { id, name } = await nocturne.addHost();
    await breakThrice('claims', 'insert on ledger');
    await breakThrice('results', 'update of settled_at on ledger');
    const task = await nocturne.task(replies({ calls: [ssh(name, RESTART)] }));
    await nocturne.approve(await task.approval());
    await task.until('completed');
    expect(await ledgerOf(id)).toMatchObject([{ state: 'done' }]);
  });

  test('the API says that it is unavailable, not that it is at fault', async () => {
    await breakThrice('chats', 'insert on chats');
    const send = async () => (await nocturne.admin.post('/v1/chats', {})).status;
    expect([await send(), await send(), await send(), await send()]).toEqual([503, 503, 503, 201]);
  });
});

test('an orderly stop lets a write that was sent finish', async () => {
  const { id, name, server } = await nocturne.addHost();
  server.inject({ kind: 'slow', match: 'restart', delayMs: 1500 });
  const task = await nocturne.task(replies({ calls: [ssh(name, RESTART)] }));
  await nocturne.approve(await task.approval());
  await eventually(() => server.commands.length === 1);

  expect(await nocturne.kill('SIGTERM')).toBe(0);
  await nocturne.start();
  await task.until('completed');
  expect(await ledgerOf(id)).toMatchObject([{ state: 'done' }]);
});

test("work resumes from Postgres when Temporal's database is lost", async () => {
  const { name, server } = await nocturne.addHost();
  const task = await nocturne.task(
    replies({ calls: [ssh(name, 'uptime')] }, { calls: [ssh(name, RESTART)] }),
  );
  const later = await nocturne.task(replies(), { startAt: new Date(Date.now() + 4000).toISOString() });
  const approval = await task.approval();

  await nocturne.kill();
  nocturne.env.TEMPORAL_NAMESPACE = (await createNamespace()).namespace;
  await nocturne.start();
  await nocturne.approve(approval);
  await Promise.all([task.until('completed'), later.until('completed')]);
  expect(server.executed).toEqual(['uptime', RESTART]);
});
