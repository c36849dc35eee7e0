import {
  chmodSync,
  chownSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadActor } from '../../core/access/load-actor';
import { readFiles } from '../../features/changes/files/read';
import { startSshd } from '../../lab/sshd';
import { changeTools, contains } from '../changes/support';
import { cliFor } from '../cli/spawn';
import { adminOf } from '../support/accounts';
import { createRouterLab } from '../support/frr';
import { useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const { addRouter, draft, approved, follow } = changeTools(nocturne);
const addNode = (name: string, platform: string, ssh: object) =>
  nocturne.ok(
    nocturne.admin.post('/v1/objects', { class: 'node', name, address: '127.0.0.1', platform, ssh }),
  );
const setSecret = (name: string, value: string) =>
  nocturne.ok(nocturne.admin.put(`/v1/secrets/${name}`, { value }));
const NEVER = [contains('uname', 'no such words')];

async function expectNowhere(value: string) {
  const tables = await nocturne.db.column<string>`
    select tablename from pg_tables where schemaname = current_schema()
      and strpos(query_to_xml(format('select t::text from %I t', tablename), false, false, '')::text, ${value}) > 0`;
  expect(tables).toEqual([]);
  expect(nocturne.log()).not.toContain(value);
}

describe('on OpenSSH, with a password for sudo', () => {
  const account = { username: 'ops', password: 'heron-gravel-17', sudo: 'ALL=(ALL) ALL', shell: '/bin/dash' };
  const OLD = '# Узел č\r\nrocommunity kT93ms-71 default\nport 161\nsyslocation attic';
  const root = mkdtempSync(join(tmpdir(), 'nocturne-plans-'));
  let sshd: Awaited<ReturnType<typeof startSshd>>;
  let host: { id: number };
  beforeAll(async () => {
    chmodSync(root, 0o755);
    sshd = await startSshd({ accounts: [account] });
    host = await addNode('host', 'linux', { port: sshd.port, username: 'ops', password: account.password });
  });
  afterAll(async () => {
    await sshd.stop();
    rmSync(root, { recursive: true });
  });

  function plant() {
    const folder = mkdtempSync(join(root, 'etc-'));
    const path = join(folder, "it's.conf");
    writeFileSync(path, OLD, { mode: 0o640 });
    chownSync(path, 0, 4);
    const facts = () => {
      const { mode, uid, gid } = statSync(path);
      return { text: readFileSync(path, 'utf8'), mode, uid, gid, beside: readdirSync(folder) };
    };
    return { folder, path, facts, original: facts() };
  }
  const port = [{ find: 'port 161', replace: 'port 1161' }];

  test("root's file is edited as its diff shows, and takes a secret that is kept nowhere else", async () => {
    const value = `p'a$(id) "s\\s`;
    await setSecret('community', value);
    const { path, facts, original } = plant();
    const edits = [
      { find: ' default\n', replace: ' 192.0.2.1\nrwcommunity {{secret:community}}\n' },
      { find: 'attic', replace: 'подвал' },
    ];
    const change = await draft([host], {
      files: [{ path, edits }],
      postChecks: [{ command: 'uname', expect: 'succeeds' }],
    });
    await change.submit();
    const approval = await change.approval();
    expect(approval.command).toMatch(
      /SENDS STORED SECRETS.*with sudo.*\+rocommunity \[secret:\w+\] 192.0.2.1/s,
    );
    await nocturne.approve(approval);
    expect((await change.ended()).nodes).toMatchObject([{ state: 'done', note: null }]);
    const text = `# Узел č\r\nrocommunity kT93ms-71 192.0.2.1\nrwcommunity ${value}\nport 161\nsyslocation подвал`;
    expect(facts()).toEqual({ ...original, text });
    await expectNowhere('a$(id)');
    await expectNowhere('kT93ms-71');
  });

  test('the rollback restores bytes, mode and owner, and removes a new file', async () => {
    const { folder, path, facts, original } = plant();
    const change = await approved([host], {
      files: [
        { path, edits: port, mode: '600' },
        { path: join(folder, 'new.conf'), content: 'x\n' },
      ],
      commands: [`sudo chown ops "${path}"`, `echo more | sudo tee -a "${path}"`],
      rollback: ['true'],
      postChecks: NEVER,
    });
    expect((await change.ended()).nodes).toMatchObject([
      { state: 'rolled-back', problem: expect.stringContaining('post-check') },
    ]);
    expect(facts()).toEqual(original);
  });

  test('a file that changed after its diff was made is left alone, and a link is refused', async () => {
    const { folder, path, facts } = plant();
    const change = await draft([host], { files: [{ path, edits: port }], postChecks: NEVER });
    await change.submit();
    const approval = await change.approval();
    writeFileSync(path, `${OLD}\n# edited`);
    await nocturne.approve(approval);
    expect((await change.ended()).nodes).toMatchObject([
      { state: 'untouched', problem: expect.stringContaining('diff was made from') },
    ]);
    expect(facts().text).toBe(`${OLD}\n# edited`);

    symlinkSync(path, join(folder, 'link'));
    const linked = await draft([host], {
      files: [{ path: join(folder, 'link'), edits: port }],
      postChecks: NEVER,
    });
    await linked.submit();
    const refused = await linked.until(({ state, stopReason }) => state === 'draft' && stopReason);
    expect(refused.stopReason).toContain(`Edit ${path} instead`);
  });

  test('no late read takes away the diffs that were approved', async () => {
    const { db, admin } = nocturne;
    const change = await draft([host], { files: [{ path: plant().path, edits: port }], postChecks: NEVER });
    await change.submit();
    const approval = await change.approval();
    // No workflow is woken, so the change stays between its approval and its start.
    await db.run`update approvals set state = 'approved' where id = ${approval.id}`;
    expect((await admin.post(`${change.path}/files`)).body.reason).toContain('its diffs stay');
    await db.run`update approvals set state = 'pending' where id = ${approval.id}`;
    await admin.call('reject-call', { id: approval.id });
    await change.until(({ state }) => state === 'draft');

    const thawedAttempt = {
      db,
      actor: await loadActor(db, await adminOf(db)),
      call: await db.one`select id from calls where run_id = ${approval.runId} and name = 'read-change-files'`,
      assessment: { targets: [host] },
      signal: new AbortController().signal,
      redact: async (text: string) => text,
      send: () => Promise.reject(new Error('The connection was lost')),
    };
    await expect(readFiles(thawedAttempt as any, change.id)).rejects.toThrow('The call has already ended');
    expect(await db.column`select count(*) from change_files where change_id = ${change.id}`).toEqual([1]);
  });

  test('what a script prints of a secret is not kept', async () => {
    await setSecret('word', 'plover-slate-9');
    const plan = { commands: ['echo {{secret:word}} | tr a-z A-Z'], rollback: ['true'] };
    const change = await approved([host], { ...plan, postChecks: [contains('uname', 'Linux')] });
    expect((await change.ended()).state).toBe('completed');
    await expectNowhere('PLOVER');
  });

  test('an exit status other than 0 passes only a check that finds something on standard output', async () => {
    const { path } = plant();
    const preChecks = [
      { command: `sudo grep -c absent "${path}"`, expect: 'equals', value: '0' },
      { command: 'grep -c absent /etc/passwd', expect: 'equals', value: '0' },
      { command: `cat "${path}" | tail`, expect: 'not-contains', value: 'port' },
      contains('sudo grep needle /needle', 'needle'),
      contains('grep needle /needle', 'needle'),
    ];
    const change = await approved([host], {
      preChecks,
      commands: ['true'],
      rollback: [':'],
      postChecks: NEVER,
    });
    await change.ended();
    expect((await change.record(host)).preChecks.map(({ passed }) => passed)).toEqual([
      true,
      true,
      false,
      false,
      false,
    ]);
  });

  test.each([
    ['sudo rm PATH', [], 'rolled-back'],
    ['true', [], 'needs-attention'],
    ['true', [contains('uname', 'Linux')], 'needs-attention'],
  ])('after the rollback "%s" with the pre-checks %j, the node is %s', async (rollback, preChecks, state) => {
    const path = join(plant().folder, 'mark');
    const change = await approved([host], {
      preChecks,
      commands: [`sudo touch ${path}`],
      rollback: [rollback.replace('PATH', path)],
      postChecks: [contains(`sudo ls ${path}`, 'no such words')],
    });
    expect((await change.ended()).nodes).toMatchObject([{ state }]);
  });
});

test('a secret is sent only for those who may use it, and only with the value that was approved', async () => {
  const router = await addRouter('ios');
  const author = await nocturne.addUser(['use-assistant'], { [router.id]: ['control'] });
  const cli = cliFor(nocturne);
  const set = (value: string) => cli.run(['secret', 'set', 'word', '--value-file', '-'], value);
  const plan = {
    commands: ['interface Gi0/1', 'description {{secret:word}}'],
    rollback: ['interface Gi0/1', 'description uplink'],
    postChecks: [contains('show running-config', 'description {{secret:word}}')],
  };
  await set('first-Value-1');
  await expect(draft([router], plan, author)).rejects.toThrow('no secret named word');
  await cli.ok('secret', 'set', 'word', '--usable-by', author.name);
  const change = await draft([router], plan, author);
  await change.submit();
  const first = await change.approval();
  expect(first.command).toContain('Goes into: description {{secret:word}}');

  await set('second-Value-2');
  await nocturne.approve(first);
  await change.until(({ approval }) => approval.id !== first.id);
  await nocturne.approve(await change.approval());
  expect((await change.ended()).state).toBe('completed');
  expect(router.times('description second-Value-2')).toBe(1);
  expect(JSON.stringify(await change.record(router))).not.toContain('Value-');
});

describe('on FRR', () => {
  const lab = createRouterLab();
  let routers: Awaited<ReturnType<typeof lab.addRouter>>[];
  const configurations = () => routers.map(({ vtysh }) => vtysh('show running-config'));
  beforeAll(async () => {
    routers = [await lab.addRouter('r1'), await lab.addRouter('r2')];
    lab.connect(routers[0]!, routers[1]!);
    for (const [index, { name, ssh, vtysh }] of routers.entries()) {
      const address = `198.51.100.${index + 1}`;
      vtysh('configure terminal', 'interface eth0', `ip address ${address}/24`, 'no shutdown');
      vtysh('configure terminal', `router bgp 6450${index + 1}`, `bgp router-id ${address}`);
      await addNode(name, 'frr', ssh);
    }
    await setSecret('peering', 'gull$Harbour-52');
  });
  afterAll(lab.stop);

  const end = (own: number, other: number, remoteAs = `6450${other}`) => ({
    nodes: [`r${own}`],
    commands: [
      `router bgp 6450${own}`,
      `neighbor 198.51.100.${other} remote-as ${remoteAs}`,
      `neighbor 198.51.100.${other} timers connect 1`,
      `neighbor 198.51.100.${other} password {{secret:peering}}`,
    ],
    rollback: [`router bgp 6450${own}`, `no neighbor 198.51.100.${other}`],
  });
  const postChecks = [
    { node: 'r1', ...contains('show bgp neighbors', 'BGP state = Established') },
    contains('show running-config', 'password {{secret:peering}}'),
  ];

  test('both ends of a session are rolled back together, or stay together', async () => {
    const before = configurations();
    const bad = await approved([], { steps: [end(1, 2), end(2, 1, '64999')], postChecks });
    expect((await bad.ended()).nodes).toMatchObject([{ state: 'rolled-back' }, { state: 'rolled-back' }]);
    expect(configurations()).toEqual(before);

    const good = await approved([], { steps: [end(1, 2), end(2, 1)], postChecks, settleSeconds: 30 });
    expect((await good.ended()).nodes).toMatchObject([{ state: 'done' }, { state: 'done' }]);
    expect(configurations()[1]).toContain('password gull$Harbour-52');
    await expectNowhere('Harbour');
  });

  test('a change shows the neighbour that it dropped, and its backup can be restored with the old password', async () => {
    await nocturne.ok(nocturne.admin.put('/v1/settings/Snapshots.IntervalHours', { value: 4 }));
    const { vtysh } = routers[1]!;
    vtysh(
      'configure terminal',
      'router bgp 64502',
      'neighbor 198.51.100.9 remote-as 64509',
      'neighbor 198.51.100.9 password Tern-only-here-3',
    );
    const original = configurations()[1];
    const change = await approved([], {
      nodes: ['r2'],
      commands: [
        'ip prefix-list mine seq 5 permit 192.0.2.0/24',
        'interface lo',
        'description new',
        'router bgp 64502',
        'no neighbor 198.51.100.9',
        'neighbor 198.51.100.1 remote-as 64777',
        'address-family ipv4 unicast',
        'redistribute connected',
      ],
      rollback: ['no ip prefix-list mine'],
      postChecks: [contains('show version', 'FRR')],
    });
    const [node] = (await change.ended()).nodes;
    expect((await change.record(node)).alsoChanged).toContainEqual(
      expect.stringMatching(/^bgp 198.51.100.1: state Established/),
    );

    const [, before] = (await nocturne.ok(nocturne.admin.get('/v1/objects/r2/backups'))).items;
    const restore = follow(
      (await nocturne.ok(nocturne.admin.post('/v1/changes/restore', { node: 'r2', backupId: before.id }))).id,
    );
    await restore.submit();
    await nocturne.approve(await restore.approval());
    expect((await restore.ended()).nodes).toMatchObject([{ state: 'done', problem: null }]);
    expect(configurations()[1]).toBe(original);
    await expectNowhere('Tern-only');
  });
});
