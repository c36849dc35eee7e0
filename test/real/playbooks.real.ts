import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSshd } from '../../lab/sshd';
import { ADD_NTP, changeTools, NTP } from '../changes/support';
import { cliFor } from '../cli/spawn';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { end, launch, replies, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const cli = cliFor(nocturne);
let sshd: Awaited<ReturnType<typeof startSshd>>;
let secondWorker: Awaited<ReturnType<typeof launch>>;
let count = 0;

beforeAll(async () => {
  [sshd, secondWorker] = await Promise.all([startSshd(), launch(['worker'], nocturne.env)]);
}, 120_000);
afterAll(() => Promise.all([sshd.stop(), end(secondWorker, 'SIGKILL')]));

/** A node on real OpenSSH whose service is a file. Each start of it adds a line to a log. */
async function addHost() {
  const name = `host-${++count}`;
  const login = { port: sshd.port, username: sshd.username, privateKey: sshd.privateKey };
  await nocturne.admin.call('create-object', {
    class: 'node',
    name,
    address: '127.0.0.1',
    platform: 'linux',
    ssh: login,
  });
  const [state, log] = [join(sshd.folder, `${name}.state`), join(sshd.folder, `${name}.log`)];
  return {
    name,
    read: `cat ${state}`,
    fix: `echo up | tee ${state} >> ${log}`,
    starts: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').length : 0),
    break() {
      writeFileSync(state, 'down\n');
      return alert(name);
    },
  };
}

/** Returns the function that reports the recovery. */
async function alert(host: string) {
  const send = (fields: object) =>
    nocturne.ok(nocturne.admin.post('/v1/intake/generic', { key: host, ...fields }));
  await send({ host, severity: 'critical', message: 'The service is down' });
  return () => send({ status: 'resolved' });
}

const untilState = (id: number, state: string) =>
  eventually(async () => (await nocturne.admin.call('get-playbook', { id })).state === state);
const untilRuns = (id: number, ...states: string[]) =>
  eventually(async () => {
    const runs = await nocturne.admin.list('list-playbook-runs', { id });
    expect(runs.map(({ state }) => state).reverse()).toEqual(states);
    return runs;
  });

test('with two workers it fixes a fault twice with no model, and the third time it pages', async () => {
  const host = await addHost();
  const definition = `
title: Start the service
trigger: {alarm: service is down}
nodes: [${host.name}]
preChecks: [{command: ${host.read}, expect: equals, value: down}]
commands: ${host.fix}
postChecks: [{command: ${host.read}, expect: equals, value: up}]
maxRunsPerDay: 2
cooldownSeconds: 0`;
  const { id, approvalId } = JSON.parse(
    (await cli.run(['playbook', 'create', '-', '--json'], definition)).out,
  );
  await nocturne.approve({ id: approvalId });

  for (const states of [['fixed'], ['fixed', 'fixed']]) {
    const recover = await host.break();
    await untilRuns(id, ...states);
    await recover();
  }
  await host.break();
  await untilState(id, 'suspended');
  expect(host.starts()).toBe(2);
  expect(await cli.ok('playbook', 'runs', String(id))).toMatch(/held-back.*limit of 2 runs.*fixed.*fixed/s);
  expect(await cli.ok('playbook', 'show', String(id))).toMatch(/suspended.*maxRunsPerDay: 2/s);
  const messages = await nocturne.admin.list('list-messages');
  expect(messages.filter(({ link }) => link === `/playbooks/${id}`)).toMatchObject([{ type: 'alert' }]);
  expect(await nocturne.db.run`select from model_usage`).toBe(0);
  await eventually(async () => !(await nocturne.db.run`select from runs where ended_at is null`));

  const [incident] = (await nocturne.ok(nocturne.admin.get('/v1/incidents'))).items;
  expect(
    JSON.stringify(await nocturne.ok(nocturne.admin.get(`/v1/incidents/${incident.id}/timeline`))),
  ).toContain('laybook');
}, 90_000);

test("on a router it runs under the device's rollback timer", async () => {
  const router = await changeTools(nocturne).addRouter('ios');
  const body = {
    ...ADD_NTP.ios,
    title: 'NTP',
    trigger: { alarm: 'down' },
    nodes: [router.id],
    maxRunsPerDay: 1,
  };
  const { id, approvalId } = await nocturne.ok(nocturne.admin.post('/v1/playbooks', body));
  await nocturne.approve({ id: approvalId });
  await alert(router.name);
  await untilRuns(id, 'fixed');
  expect([router.times('configure confirm'), router.state.saved.ntpServers.at(-1)]).toEqual([1, NTP]);
}, 60_000);

describeInBrowser('the console', () => {
  const browser = useBrowser();

  test('turns an approved fix into a playbook, which then runs', async () => {
    const host = await addHost();
    const recover = await host.break();
    const [read, fix] = [host.read, host.fix].map((command) => ({ calls: [ssh(host.name, command)] }));
    const task = await nocturne.task(replies(read, fix, read));
    const approval = await task.approval();
    await nocturne.approve(approval);
    await task.until('completed');
    await recover();

    const page = await browser.open(`${nocturne.url}/approvals/${approval.id}`);
    await page.getByRole('link', { name: 'Do this automatically next time' }).click();
    await page.getByRole('heading', { name: 'New playbook' }).waitFor();
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Ask for approval' }).click();
    await page.getByRole('link', { name: 'Review' }).waitFor();
    const id = Number(page.url().split('/').at(-1));
    await nocturne.approve((await nocturne.admin.call('get-playbook', { id })).approval!);

    await host.break();
    await page.getByText('The post-checks passed.').waitFor();
    await expectAccessible(page);
    expect(host.starts()).toBe(2);
    await page.goto('/playbooks');
    await page.getByText('1 of 3').waitFor();
    await expectAccessible(page);
  }, 90_000);
});
