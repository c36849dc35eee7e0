import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostTimer } from '../../core/devices/ssh/host-timer';
import { ENV, RealLab, type RealNode } from '../../lab/real';
import { startSshd } from '../../lab/sshd';
import { changeTools, contains } from '../changes/support';
import { eventually } from '../support/eventually';
import { useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const { draft, approved } = changeTools(nocturne);
const lab = new RealLab();
const SECRET = 'petrel-Slate-64';
const account = {
  username: 'ops',
  password: 'heron-gravel-17',
  sudo: 'ALL=(ALL) ALL',
  sudoDefaults: 'requiretty',
};
const folder = mkdtempSync(join(tmpdir(), 'nocturne-timers-'));
const relays: Server[] = [];
const hosts = {} as Record<'filter' | 'route' | 'router', { id: number; node: RealNode; address: string }>;
let office: RealNode;
let sshd: Awaited<ReturnType<typeof startSshd>>;
let ops: { id: number };

const add = (name: string, platform: 'linux' | 'frr', ssh: object) =>
  nocturne.admin.call('create-object', { class: 'node', name, address: '127.0.0.1', platform, ssh });
const answers = ({ address }: { address: string }) =>
  office.sh(`timeout 2 bash -c 'head -c 3 </dev/tcp/${address}/22'`).then(Boolean, () => false);
const timersOn = (node: RealNode) =>
  node.sh("ls -A /var/tmp | grep timer || true; grep -las 'nocturne-time[r]' /proc/[0-9]*/cmdline || true");

/** Nocturne's SSH enters at the office, and reaches the host's own sshd only over the cable between them. */
async function addHost(name: keyof typeof hosts, net: number) {
  const node = await lab.addNode(name);
  const address = `10.0.${net}.2`;
  await lab.connect({ node: office, port: name }, { node, port: 'eth0' });
  await office.sh(`ip address add 10.0.${net}.1/24 dev ${name}; ip link set ${name} up`);
  await node.sh(`ip address add ${address}/24 dev eth0; ip link set eth0 up; /usr/sbin/sshd`);
  if (name === 'router') await node.startFrr(['bgpd'], 'router bgp 64500\n bgp router-id 10.0.0.9');
  const relay = createServer({ noDelay: true }, (socket) => {
    const pipe = `exec 3<>/dev/tcp/${address}/22 4<&0; cat <&4 >&3 & cat <&3; kill $!`;
    const child = spawn('nsenter', office.enter('bash', '-c', pipe), {
      env: ENV,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    child.stdin.on('error', () => {});
    socket.on('error', () => child.stdin.end()).pipe(child.stdin);
    child.stdout.pipe(socket);
  });
  relays.push(relay);
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const { port } = relay.address() as AddressInfo;
  const { id } = await add(name, name === 'router' ? 'frr' : 'linux', { ...node.ssh, port });
  hosts[name] = { id, node, address };
}

beforeAll(async () => {
  office = await lab.addNode('office');
  await Promise.all([addHost('filter', 1), addHost('route', 2), addHost('router', 3)]);
  chmodSync(folder, 0o755);
  sshd = await startSshd({ accounts: [account] });
  ops = await add('ops', 'linux', { port: sshd.port, username: 'ops', password: account.password });
  await nocturne.admin.call('set-secret', { name: 'word', value: SECRET });
}, 90_000);

afterAll(async () => {
  for (const relay of relays) relay.close();
  await Promise.all([lab.stop(), sshd.stop()]);
  rmSync(folder, { recursive: true });
});

const PEER = 'neighbor 10.0.0.8';
const addPeer = {
  commands: ['router bgp 64500', `${PEER} remote-as 64501`, `${PEER} password {{secret:word}}`],
  rollback: ['router bgp 64500', `no ${PEER}`],
};

test('steps on Linux and FRR are undone by their timers at once, or confirmed and saved', async () => {
  const { filter, router } = hosts;
  const steps = [
    { nodes: ['filter'], commands: ['mkdir /tmp/made'], rollback: ['rmdir /tmp/made'] },
    { nodes: ['router'], ...addPeer },
  ];
  const plan = (value: string) => ({
    steps,
    preChecks: [{ node: 'filter', command: 'ls /tmp', expect: 'not-contains', value: 'made' }],
    postChecks: [{ node: 'router', ...contains('show running-config', value) }],
  });
  const bad = await approved([], plan('no such words'));
  expect((await bad.ended()).nodes).toMatchObject([{ state: 'rolled-back' }, { state: 'rolled-back' }]);
  for (const host of [filter, router])
    expect(await bad.sent(host)).toEqual(['arm done', 'apply done', 'rollback done']);

  const good = await approved([], plan(PEER));
  expect((await good.ended()).nodes).toMatchObject([{ state: 'done' }, { state: 'done', note: 'Saved.' }]);
  for (const host of [filter, router]) {
    expect(await good.sent(host)).toEqual(['arm done', 'apply done', 'confirm done', 'save done']);
    await eventually(async () => (await timersOn(host.node)) === '');
  }
  expect(await router.node.sh('cat /etc/frr/frr.conf')).toContain(`${PEER} password ${SECRET}`);
});

test("FRR is not saved over someone's unsaved edit, and a login with only vtysh has no timer", async () => {
  const { router } = hosts;
  await router.node.vtysh('configure terminal', 'interface lo', 'description by hand');
  const plan = {
    commands: ['router bgp 64500', `${PEER} passive`],
    rollback: ['router bgp 64500', `no ${PEER} passive`],
    postChecks: [contains('show version', 'FRR')],
  };
  const change = await approved([router], plan);
  expect((await change.ended()).nodes).toMatchObject([
    { state: 'done', note: expect.stringContaining('unsaved edits from before') },
  ]);

  const bare = await lab.addNode('bare', { forceCommand: 'exec vtysh' });
  await bare.startFrr([]);
  const both = await draft([router, await add('bare', 'frr', bare.ssh)], plan);
  await both.submit();
  expect((await both.approval()).command).toMatch(
    /On router. Rollback timer: Unless .* 5 minutes.*On bare. Rollback timer: NO TIMER.*only vtysh.*On bare. Saving: NOT SAVED/s,
  );
});

test.each([
  ['is killed', 'KILL', 'rmdir', 'rolled-back', /^The rollback succeeded/],
  ['fires early', 'TERM', 'rmdir', 'rolled-back', /^The timer on the host ran the rollback/],
  ['fires early and fails', 'TERM', 'rm', 'needs-attention', /which failed.*Is a directory/],
])(
  'a change whose timer %s is not confirmed, and ends as the host shows',
  async (_, signal, remove, state, note) => {
    const { route } = hosts;
    const change = await approved([route], {
      preChecks: [{ command: 'ls /tmp', expect: 'not-contains', value: 'made' }],
      commands: ['mkdir /tmp/made', `kill -${signal} $(cat /var/tmp/.nocturne-job-timer-*/pid)`, 'sleep 3'],
      rollback: [`${remove} /tmp/made`],
      postChecks: [contains('uname', 'Linux')],
    });
    expect((await change.ended()).nodes).toMatchObject([{ state, note: expect.stringMatching(note) }]);
    expect((await change.sent(route)).join()).not.toContain('confirm');
    expect(await timersOn(route.node)).toMatch(state === 'rolled-back' ? /^$/ : /timer/);
    await route.node.sh('rm -rf /var/tmp/.nocturne-job-timer-* /tmp/made');
  },
);

/** Confirms at about the moment that a timer of one second fires. */
async function race(number: number) {
  const timer = { name: `race-${number}`, seconds: 1, usesSudo: false, keepsOutput: true };
  const { arm, beforeApply, confirm, status, remove } = hostTimer({
    ...timer,
    rollback: `echo fired >>/tmp/race-${number}`,
  });
  const run = (script: string) =>
    office.sh(`export NOCTURNE_JOB=none; sh <<'END'\n${script}\nEND`).catch(String);
  const said = await run(`(${arm}\n)\n${beforeApply}\nsleep ${(number * 0.15).toFixed(2)}\n${confirm}`);
  const state = await eventually(async () => /timer (confirmed|gone)/.exec(await run(status))?.[1]);
  await run(remove);
  return `${said.includes('is stopped')} ${state} ${await run(`cat /tmp/race-${number} 2>/dev/null; true`)}`.trim();
}

test('with Nocturne killed, hosts that were locked out come back by themselves', async () => {
  const { filter, route, router } = hosts;
  const configuration = await router.node.vtysh('show running-config');
  const path = join(folder, 'root.conf');
  writeFileSync(path, 'old\n', { mode: 0o600 });
  const [started, late, undone] = ['started', 'late', 'undone'].map((name) => join(folder, name));
  const timed = { timerMinutes: 1, settleSeconds: 30, postChecks: [contains('uname', 'Linux')] };
  const lacks = (command: string, value: string) => [{ command, expect: 'not-contains', value }];
  const changes = await Promise.all([
    approved([filter], {
      ...timed,
      preChecks: lacks('nft list ruleset', 'drop'),
      commands: [
        "nft 'add table inet cut; add chain inet cut in { type filter hook input priority 0; policy drop; }'",
      ],
      rollback: ['nft delete table inet cut', 'echo {{secret:word}} | sha256sum >>/tmp/undone'],
    }),
    approved([route], {
      ...timed,
      preChecks: lacks('ip route', 'blackhole'),
      commands: ['ip route add blackhole 10.0.2.1/32'],
      rollback: ['ip route del blackhole 10.0.2.1/32'],
    }),
    approved([router], {
      ...timed,
      commands: ['interface eth0', 'shutdown', 'description never arrives'],
      rollback: ['interface eth0', 'no shutdown', 'no description'],
      postChecks: [contains('show version', 'FRR')],
    }),
    approved([ops], {
      ...timed,
      files: [{ path, content: 'new\n' }],
      commands: [
        `id -u | sudo tee ${folder}/uid`,
        `sudo sh -c 'echo $$ >${started}; trap "" TERM; sleep 200; touch ${late}'`,
      ],
      rollback: [
        `sudo sh -c 'grep -s sleep /proc/$(cat ${started})/cmdline || echo stopped' | sudo tee -a ${undone}`,
      ],
    }),
  ]);
  for (const host of [filter, route, router]) await eventually(async () => !(await answers(host)));
  await eventually(() => existsSync(started));
  await nocturne.kill();

  expect(readFileSync(path, 'utf8')).toBe('new\n');
  const places = '/tmp /var/tmp /dev/shm /proc/[0-9]*/cmdline /proc/[0-9]*/environ';
  expect(await filter.node.sh(`grep -rlas ${SECRET} ${places} || true`)).toBe('');
  const uid = readFileSync(join(folder, 'uid'), 'utf8').trim();
  const own = `$(find /var/tmp -maxdepth 1 -uid ${uid}) $(pgrep -u ${uid} | sed 's,.*,/proc/&/cmdline /proc/&/environ,')`;
  const search = spawnSync('sh', ['-c', `grep -rlas -f - /dev/null ${own}`], { input: account.password });
  expect(String(search.stdout)).toBe('');
  const races = await Promise.all(Array.from({ length: 24 }, (_, number) => race(number)));
  expect([...new Set(races)].sort()).toEqual(['false gone fired', 'true confirmed']);

  for (const host of [filter, route, router]) {
    await eventually(() => answers(host), 75_000);
    await eventually(async () => (await timersOn(host.node)) === '');
  }
  await eventually(() => readFileSync(undone, 'utf8') === 'stopped\n');
  expect([readFileSync(path, 'utf8'), readdirSync(folder).sort()]).toEqual([
    'old\n',
    ['root.conf', 'started', 'uid', 'undone'],
  ]);
  expect(await router.node.vtysh('show running-config')).toBe(configuration);

  await nocturne.start();
  for (const change of changes) {
    const { nodes } = await change.ended();
    expect(nodes).toMatchObject([
      { state: 'rolled-back', note: expect.stringContaining('The timer on the host') },
    ]);
  }
  expect(await filter.node.sh('wc -l </tmp/undone')).toBe('1\n');
}, 240_000);
