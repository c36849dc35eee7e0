import { describeEndpoints } from '../../core/devices';
import { eventually } from '../support/eventually';
import { signal, useEstate } from './estate';

const estate = useEstate();

test('commands share a session, and no more than four are open at once', async () => {
  const { id, lab } = await estate.addLabNode();
  await estate.run(id, 'true');
  await estate.run(id, 'true');
  expect(lab.logins).toHaveLength(1);
  const results = await Promise.all(
    Array.from({ length: 40 }, (_, index) => estate.run(id, `echo ${index}`)),
  );
  expect(results.map(({ output }) => Number(output))).toEqual([...results.keys()]);
  expect(lab.logins.length).toBeLessThanOrEqual(4);
});

test('the cap holds across workers, and idle sessions give way', async () => {
  const { id, lab } = await estate.addLabNode();
  const other = await estate.startWorker();
  const lift = lab.inject({ kind: 'hang', times: 4 });
  const busy = Promise.all([1, 2, 3, 4].map(() => estate.run(id, 'true')));
  await eventually(() => lab.commands.length === 4);

  const asked = new Promise<void>((resolve) => other.bus.subscribe(`sessions:${id}`, resolve));
  const impatient = new AbortController();
  const waiting = other.devices.run(id, 'true', { signal: impatient.signal });
  await asked;
  impatient.abort();
  await expect(waiting).rejects.toMatchObject({ name: 'AbortError' });
  expect(lab.logins).toHaveLength(4);
  lift();
  await busy;

  const liftAgain = lab.inject({ kind: 'hang', times: 4 });
  const refill = Promise.all([1, 2, 3, 4].map(() => estate.run(id, 'true')));
  await eventually(() => lab.commands.length === 8);
  liftAgain();
  await refill;
  expect(await other.devices.run(id, 'true', { signal: AbortSignal.timeout(30_000) })).toMatchObject({
    ok: true,
  });
});

test('a worker that is never idle still lets another in', async () => {
  const { id, lab } = await estate.addLabNode();
  const other = await estate.startWorker();
  let served = false;
  const hammering = Promise.all(
    Array.from({ length: 8 }, async () => {
      while (!served) await estate.run(id, 'true');
    }),
  );
  await eventually(() => lab.logins.length === 4);
  expect(await other.devices.run(id, 'true', { signal })).toMatchObject({ ok: true });
  served = true;
  await hammering;
});

test('a session is dropped when the credential or the endpoint changes', async () => {
  const { id, lab, login } = await estate.addLabNode();
  const moved = await estate.addLabNode(login);
  await estate.run(id, 'echo 1');
  await estate.update(id, { ssh: { ...login, enablePassword: 'new' } });
  await estate.run(id, 'echo 2');
  expect(lab.logins).toHaveLength(2);
  await estate.update(id, { ssh: { port: moved.lab.port } });
  await estate.run(id, 'echo 3');
  expect([lab.commands, moved.lab.commands]).toEqual([['echo 1', 'echo 2'], ['echo 3']]);
  await eventually(() => lab.openConnections === 0);
});

describe('jump hosts', () => {
  test('nodes share one login to each, which ends with their sessions and is renewed when cut', async () => {
    const { devices } = await estate.startWorker();
    const outer = await estate.addLabNode();
    const inner = await estate.addLabNode({ ssh: { jumpHostId: outer.id } });
    const nodes = await Promise.all(
      [1, 2, 3].map(() => estate.addLabNode({ ssh: { jumpHostId: inner.id } })),
    );
    const runAll = () => Promise.all(nodes.map(({ id }) => devices.run(id, 'true', { signal })));
    await runAll();
    expect([outer.lab.logins.length, inner.lab.logins.length]).toEqual([1, 1]);

    outer.lab.dropConnections();
    await eventually(() => nodes.every(({ lab }) => lab.openConnections === 0));
    await runAll();
    expect(outer.lab.logins).toHaveLength(2);
    await devices.close();
    await eventually(() => outer.lab.openConnections === 0);
  });

  test('a failure names the hop that it belongs to', async () => {
    const jump = await estate.addLabNode({ fields: { name: 'bastion' } });
    const { id, lab } = await estate.addLabNode({ ssh: { jumpHostId: jump.id } });
    await lab.close();
    await expect(estate.run(id, 'true')).rejects.toMatchObject({
      name: 'DeviceUnreachable',
      message: expect.stringContaining('jump host bastion cannot reach'),
    });
    jump.lab.refuseLogins = true;
    await expect(estate.run(id, 'true')).rejects.toThrow('bastion refused the login');
    expect(await estate.context().db.column`select node_id from account_refusals`).toEqual([jump.id]);
  });

  test('are part of the endpoint that an approval covers', async () => {
    const jump = await estate.addNode({ username: 'hop', password: 'x', port: 2222 }, { address: '::1' });
    const node = await estate.addNode(
      { username: 'ops', password: 'x', jumpHostId: jump },
      { platform: 'ios' },
    );
    const bare = await estate.addNode({});
    expect(await describeEndpoints(estate.context().db, [node, bare, 999_999])).toEqual(
      new Map([
        [node, 'ops@127.0.0.1:22 via hop@[::1]:2222 (ios)'],
        [bare, expect.stringContaining('no SSH credential')],
      ]),
    );
  });
});
