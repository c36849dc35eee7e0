import { planRollout } from '../../../features/ssh/rollout';
import { eventually } from '../../support/eventually';
import { call, ssh } from '../../support/nocturne';
import { fleet, useFleet } from './support';

const { nocturne, addSite, start, unasked, approved } = useFleet();
const LINE = 'ntp server 192.0.2.50';
const CHANGE = `configure terminal\n${LINE}\nend`;
const timesSent = (switches) =>
  switches.map(({ server }) => server.commands.filter((line) => line === LINE).length);

test('a change is one approval that lists the nodes, and goes to one node first', async () => {
  const switches = await addSite('rollout', 4);
  const answer = switches[0].server.inject({ kind: 'hang', match: LINE });
  const task = await start(fleet('rollout', CHANGE));
  const approval = await task.approval();
  expect(approval).toMatchObject({ command: CHANGE, targets: switches.map(({ name }) => ({ name })) });

  await nocturne.approve(approval);
  await eventually(() => timesSent(switches)[0]);
  expect(switches.map(({ server }) => server.logins.length)).toEqual([1, 0, 0, 0]);
  answer();
  expect((await task.results())[0]).toMatch(/status="done".*4 succeeded.*1 distinct result/s);
  expect(timesSent(switches)).toEqual([1, 1, 1, 1]);
  expect((await nocturne.admin.get(`/v1/approvals?runId=${await task.runId()}`)).body.items).toHaveLength(1);
});

test('it stops at the first node that refuses it, and names all the others', async () => {
  const switches = await addSite('refusing', 9);
  switches[6].state.running.bgpNeighbor.address = '198.51.100.6';
  const result = await approved(
    fleet('refusing', 'configure terminal\nrouter bgp 64500\nneighbor 198.51.100.2 shutdown'),
  );
  expect(result).toMatch(/status="failed".*Stopped with 6 of 9 nodes done\. It failed on refusing-007/s);
  expect(result).toContain('refusing-005, refusing-006\n');
  expect(result).toContain('Not sent to 2 nodes: refusing-008, refusing-009');
  expect(switches.slice(7).flatMap(({ server }) => server.logins)).toEqual([]);
});

test('it stops at a node that cannot be reached, which counts as untouched', async () => {
  const switches = await addSite('patchy', 3);
  await switches[1].server.close();
  expect(await approved(fleet('patchy', CHANGE))).toContain('Not sent to 2 nodes: patchy-002, patchy-003');
  expect(timesSent(switches)).toEqual([1, 0, 0]);
});

test('a node that joins the selection is not covered by the approval', async () => {
  const switches = await addSite('growing', 2);
  const [newcomer] = await addSite('elsewhere', 1);
  const answer = switches[0].server.inject({ kind: 'hang', match: LINE });
  const task = await start(fleet('growing', CHANGE));
  await nocturne.approve(await task.approval());
  await eventually(() => timesSent(switches)[0]);
  await nocturne.ok(nocturne.admin.patch(`/v1/objects/${newcomer.id}`, { parentId: switches[0].parentId }));
  answer();
  expect((await task.results())[0]).toContain('Stopped with 1 of 2 nodes done');
  expect(timesSent([...switches, newcomer])).toEqual([1, 0, 0]);
});

describe('waves', () => {
  const plan = (size: number, oneAtATime?: boolean) => {
    const targets = Array.from({ length: size }, (_, id) => ({ id, name: `sw${id}` }));
    return planRollout({ effect: 'write', reason: 'It changes the node.', targets }, oneAtATime);
  };
  const wavesOf = (size: number, oneAtATime?: boolean) =>
    plan(size, oneAtATime).targets!.map(({ wave }) => wave);

  test.each([2, 3, 39])('%i nodes go one at a time', (size) => {
    expect(wavesOf(size)).toEqual(Array(size).fill(undefined));
    expect(plan(size).reason).toContain('one node at a time');
  });

  test.each([40, 41, 59, 60, 133, 500, 2000])('on %i nodes they start with one, and stay small', (size) => {
    const waves = wavesOf(size) as number[];
    const sizes = Array.from(
      { length: Math.max(...waves) },
      (_, n) => waves.filter((wave) => wave === n + 1).length,
    );
    expect(sizes.reduce((sum, one) => sum + one)).toBe(size);
    expect([waves[0], sizes[0]]).toEqual([1, 1]);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(Math.min(size / 20, 50));
    expect(sizes.filter((one, index) => index > 0 && one > 2 * sizes[index - 1]!)).toEqual([]);
    // A redundant pair usually has neighbouring names.
    expect(waves.filter((wave, index) => wave === waves[index + 1])).toEqual([]);
  });

  test('a failure lets the writes under way finish, and no other node starts', async () => {
    const switches = await addSite('wide', 60);
    const careful = await start(
      call('execute-fleet-command', { container: 'wide', commands: [CHANGE], oneAtATime: true }),
    );
    expect((await careful.approval()).reason).toContain('one node at a time');

    const shutdown = 'neighbor 198.51.100.2 shutdown';
    const task = await start(fleet('wide', `configure terminal\nrouter bgp 64500\n${shutdown}\nend`));
    const approval = await task.approval();
    expect(approval.reason).toContain(
      'wide-001 first, and then in 20 waves that grow from 2 to at most 3 nodes',
    );
    const [failing, slow, late] = switches.filter((_, index) => approval.targets[index].wave === 3);
    failing.state.running.bgpNeighbor.address = '198.51.100.6';
    const resume = [failing, slow].map(({ server }) => server.inject({ kind: 'hang', match: shutdown }));
    // Another write keeps the wave's third node waiting.
    const freeLate = late.server.inject({ kind: 'hang', match: LINE });
    await nocturne.approve(await (await start(ssh(late.name, CHANGE))).approval());
    await eventually(() => timesSent([late])[0]);
    const sentTo = () => switches.filter(({ server }) => server.commands.includes(shutdown));
    await nocturne.approve(approval);
    await eventually(() => sentTo().length === 5);
    resume[0]!();
    await eventually(
      async () => (await nocturne.admin.get(`/v1/ledger?nodeId=${failing.id}&state=failed`)).body.items[0],
    );
    freeLate();
    resume[1]!();

    const [result] = await task.results();
    expect(result).toContain(`Stopped with 4 of 60 nodes done. It failed on ${failing.name}`);
    expect(result).toMatch(new RegExp(`Not sent to 55 nodes: .*${late.name}`));
    expect(sentTo()).toHaveLength(5);
  });
});

test('a change beside other commands is refused, and a dangerous one is blocked', async () => {
  const [{ server }] = await addSite('careless', 1);
  expect(await unasked(fleet('careless', 'show version', CHANGE))).toContain('must be a single command');
  expect(await unasked(fleet('careless', 'show version', 'reload'))).toContain('status="blocked"');
  expect(server.logins).toEqual([]);
});

test('two changes to one node never overlap', async () => {
  const [{ name, server }] = await addSite('contended', 1);
  server.inject({ kind: 'slow', match: 'ntp server', delayMs: 700, times: 2 });
  const tasks = [await start(fleet('contended', CHANGE)), await start(ssh(name, CHANGE))];
  const approvals = await Promise.all(tasks.map((task) => task.approval()));
  await Promise.all(approvals.map((approval) => nocturne.approve(approval)));
  await Promise.all(tasks.map((task) => task.results()));
  const lines = CHANGE.split('\n');
  expect(server.executed.filter((line) => lines.includes(line))).toEqual([...lines, ...lines]);
});

describe('after kill -9 half way', () => {
  let switches;
  let result: string;
  beforeAll(async () => {
    switches = await addSite('killed', 5);
    switches[2].server.inject({ kind: 'hang', match: LINE });
    const task = await start(fleet('killed', CHANGE));
    await nocturne.approve(await task.approval());
    await eventually(() => timesSent(switches)[2]);
    await nocturne.kill();
    await nocturne.start();
    result = (await task.results())[0]!;
  }, 120_000);

  test('nothing more is sent', () => {
    expect(timesSent(switches)).toEqual([1, 1, 1, 0, 0]);
  });

  test('the model is told which nodes are done and which is unknown', () => {
    expect(result).toContain('status="unknown"');
    expect(result).toContain('Done on 2 nodes: killed-001, killed-002');
    expect(result).toContain('killed-003: unknown');
  });

  test('the model is told which nodes are untouched', () => {
    expect(result).toContain('Not sent to 2 nodes: killed-004, killed-005');
  });
});
