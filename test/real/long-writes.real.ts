import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSshd } from '../../lab/sshd';
import { changeTools } from '../changes/support';
import { cliFor } from '../cli/spawn';
import { isRunning, jobsIn, untilExists } from '../ssh/jobs';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { call, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const cli = cliFor(nocturne);
const changes = changeTools(nocturne);
let sshd: Awaited<ReturnType<typeof startSshd>>;
let count = 0;

beforeAll(async () => {
  sshd = await startSshd({ accounts: [], prepare: 'mount -t tmpfs none /var/tmp' });
  await nocturne.ok(nocturne.admin.put('/v1/settings/SSH.CommandTimeout', { value: 2 }));
  await nocturne.ok(nocturne.admin.put('/v1/settings/AI.LongWriteAlert', { value: 1 }));
});
afterAll(() => sshd.stop());
afterEach(() => eventually(() => jobsIn(`${sshd.root}/var/tmp`).length === 0));

/** A node, and a command for it that counts its starts and runs until the test lets it end. */
async function addHost() {
  const name = `host-${++count}`;
  const login = { port: sshd.port, username: sshd.username, privateKey: sshd.privateKey };
  const node = { class: 'node', name, address: '127.0.0.1', platform: 'linux', ssh: login };
  const { id } = await nocturne.ok(nocturne.admin.post('/v1/objects', node));
  const [starts, go] = [join(sshd.folder, `${name}.starts`), join(sshd.folder, `${name}.go`)];
  const ledger = async () => (await nocturne.ok(nocturne.admin.get(`/v1/ledger?nodeId=${id}`))).items;
  return {
    id,
    name,
    command: `echo $$ >>${starts}; echo step one; ${untilExists(go)}; echo step two`,
    ledger,
    starts: () => readFileSync(starts, 'utf8').trim().split('\n'),
    finish: () => writeFileSync(go, ''),
    underWay: () => eventually(async () => (await ledger())[0].result.includes('step one')),
  };
}

async function approved(made: ReturnType<typeof call>) {
  const task = await nocturne.task(replies({ calls: [made] }));
  await nocturne.approve(await task.approval());
  const result = async () => {
    await task.until('completed');
    return resultsIn(task.requests.at(-1)!)[0];
  };
  return { ...task, result };
}

const titles = () => nocturne.db.column<string>`select title from messages`;

test('a write outlasts the timeout, shows its output so far, and people are told', async () => {
  const host = await addHost();
  const task = await approved(ssh(host.name, `echo DB_PASSWORD=$((1234 * 5678))x; ${host.command}`));
  const following = cli.start(['run', 'follow', String(await task.runId())]);
  await following.until(/is still running on host-1.*step one/s);
  await eventually(async () => (await titles()).includes('A write is still running on host-1'));
  const { running } = (await task.run()).steps[1].calls[0];
  expect(running).toMatchObject({ nodeName: host.name, output: expect.stringContaining('step one') });
  expect(running.output).not.toContain('7006652');

  host.finish();
  expect(await task.result()).toMatch(/status="done".*step one\nstep two/s);
  expect(await titles()).toContain('The long write on host-1 has ended: done');
  expect((await following.ended).code).toBe(0);
});

test.each(['SIGTERM', 'SIGKILL'] as const)(
  'writes outlive %s, and their real results are collected',
  async (signal) => {
    const hosts = [
      await addHost(),
      await addHost(),
      await addHost(),
      await addHost(),
      await addHost(),
    ] as const;
    const [running, ended, planned, first, second] = hosts;
    const tasks = [
      await approved(ssh(running.name, running.command)),
      await approved(ssh(ended.name, `${ended.command}; exit 4`)),
      await approved(
        call('execute-fleet-command', { nodes: [first.name, second.name], commands: [first.command] }),
      ),
    ];
    const plan = {
      commands: [planned.command],
      rollback: ['touch ~/undone'],
      postChecks: [{ command: 'true', expect: 'succeeds' }],
    };
    const change = await changes.approved([planned], plan);
    for (const host of hosts.slice(0, 3)) await host.underWay();
    await eventually(() => first.starts());

    await nocturne.kill(signal);
    ended.finish();
    await nocturne.start();
    expect(await tasks[1]!.result()).toMatch(/status="failed".*step two\n\[Exit status 4\]/s);
    expect(await running.ledger()).toMatchObject([{ state: 'sent' }]);
    for (const host of hosts) host.finish();

    expect(await tasks[0]!.result()).toMatch(/status="done".*step one\nstep two/s);
    expect(await tasks[2]!.result()).toMatch(/Done on 1 node.*Not sent to 1 node/s);
    expect((await change.ended()).state).toBe('completed');
    for (const host of hosts.slice(0, 4)) expect(host.starts()).toHaveLength(1);
    expect((await titles()).filter((title) => title.includes('unknown'))).toEqual([]);
  },
  180_000,
);

test('a shutdown waits for a write that depends on its connection', async () => {
  const host = await nocturne.addHost();
  const lift = host.server.inject({ kind: 'hang' });
  const task = await approved(ssh(host.name, 'sudo systemctl restart nginx'));
  await eventually(() => host.server.executed.length === 1);
  const exited = nocturne.kill('SIGTERM');
  // Longer than the 20 seconds that it once waited.
  setTimeout(lift, 25_000);
  expect(await exited).toBe(0);
  await nocturne.start();
  expect(await task.result()).toContain('status="done"');
}, 120_000);

test('cancelling the run stops its write', async () => {
  const host = await addHost();
  const task = await approved(ssh(host.name, host.command));
  await host.underWay();
  await nocturne.ok(nocturne.admin.post(`/v1/runs/${await task.runId()}/cancel`));
  await eventually(async () => (await host.ledger())[0].state === 'failed');
  expect((await host.ledger())[0].result).toMatch(/^step one\n.*It was cancelled/s);
  expect(isRunning(host.starts()[0]!)).toBe(false);
});

test('a cancel also stops a write that no worker has found again yet', async () => {
  const host = await addHost();
  const task = await approved(ssh(host.name, host.command));
  await host.underWay();
  await nocturne.kill();
  await nocturne.start();
  await nocturne.ok(nocturne.admin.post(`/v1/runs/${await task.runId()}/cancel`));
  await eventually(async () => (await host.ledger())[0].state === 'failed');
  expect(isRunning(host.starts()[0]!)).toBe(false);
}, 120_000);

test('cancelling a change stops a script that hangs, and rolls it back', async () => {
  const host = await addHost();
  const undone = join(sshd.folder, 'rolled-back');
  const plan = {
    commands: [host.command],
    rollback: [`touch ${undone}`],
    preChecks: [{ command: 'true', expect: 'succeeds' }],
    postChecks: [{ command: 'true', expect: 'succeeds' }],
  };
  const change = await changes.approved([host], plan);
  await host.underWay();
  expect(await cli.ok('change', 'show', String(change.id), host.name)).toMatch(/Output so far.*step one/);
  await nocturne.ok(nocturne.admin.post(`${change.path}/cancel`));
  expect((await change.ended()).state).toBe('cancelled');
  expect(await change.sent(host)).toEqual(['arm done', 'apply failed', 'rollback done']);
  expect([isRunning(host.starts()[0]!), existsSync(undone)]).toEqual([false, true]);
});

test('an endless read passes no check of a change', async () => {
  const host = await addHost();
  const endless = { command: 'tail -f /etc/passwd', expect: 'contains', value: 'root' };
  const change = await changes.approved([host], {
    commands: ['touch ~/x'],
    rollback: ['rm ~/x'],
    preChecks: [endless],
    postChecks: [endless],
  });
  expect((await change.ended()).nodes).toMatchObject([{ state: 'untouched' }]);
});

test('a write that was killed on the host has an unknown outcome', async () => {
  const host = await addHost();
  const task = await approved(ssh(host.name, `${host.command}; kill -9 $PPID`));
  await host.underWay();
  host.finish();
  expect(await task.result()).toMatch(/status="unknown".*left no exit status.*step two/s);
  expect(host.starts()).toHaveLength(1);
});

describeInBrowser('in the console', () => {
  const browser = useBrowser();

  test('a run shows that its write is still running, and then its result', async () => {
    const host = await addHost();
    const task = await approved(ssh(host.name, host.command));
    const page = await browser.open(`${nocturne.url}/runs/${await task.runId()}`);
    const row = page.locator('details.call');
    await row.getByText('Still running').waitFor();
    await row.getByText('step one', { exact: true }).waitFor();
    await expectAccessible(page);
    host.finish();
    await row.getByText('Still running').waitFor({ state: 'detached' });
    expect(await task.result()).toContain('step two');
  });
});
