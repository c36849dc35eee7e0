import {
  existsSync,
  mkdirSync,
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
import { raiseAlarms } from '../../core/estate/alarms';
import type { LabRequest } from '../../lab/model';
import { startSshd, whyNoSshd } from '../../lab/sshd';
import { addOperator, promptOf } from '../operators/support';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { call, finish, replies, resultsIn, useNocturne } from '../support/nocturne';

const folder = mkdtempSync(join(tmpdir(), 'nocturne-files-'));
const at = (path: string) => join(folder, path);
for (const path of ['etc', 'logs', 'strict', 'outside', 'skills/bgp-runbook'])
  mkdirSync(at(path), { recursive: true });
writeFileSync(
  at('skills/bgp-runbook/guide.md'),
  '\uFEFF---\r\ndescription: How we handle BGP flaps\r\n---\r\nCall the carrier first.\r\n',
);
afterAll(() => rmSync(folder, { recursive: true }));

const nocturne = useNocturne({ env: { NOCTURNE_SKILLS: at('skills') } });
const loading = (name: string) => ({ calls: [call('load-skill', { name })] });

(whyNoSshd ? describe.skip : describe)(`files, on a real OpenSSH server ${whyNoSshd ?? ''}`, () => {
  const CONFIG = 'listen = 80\r\ndb_password = Tern-5519-x\r\nworkers = 2\r\n';
  const config = at('etc/app.conf');
  let sshd: Awaited<ReturnType<typeof startSshd>>;
  let nodeId: number;

  beforeAll(async () => {
    sshd = await startSshd({ config: ['Subsystem sftp internal-sftp'] });
    const { port, username, privateKey } = sshd;
    const node = {
      class: 'node',
      name: 'app',
      address: '127.0.0.1',
      platform: 'linux',
      ssh: { port, username, privateKey },
    };
    nodeId = (await nocturne.ok(nocturne.admin.post('/v1/objects', node))).id;
    await nocturne.ok(nocturne.admin.put('/v1/objects/1/file-roots', { roots: [`${at('logs')}/; RO`] }));
    await nocturne.ok(
      nocturne.admin.put(`/v1/objects/${nodeId}/file-roots`, {
        roots: [at('etc'), `${at('strict')};nofollow`],
      }),
    );
    for (const file of ['outside/private', 'logs/app.log', 'etc/id_rsa'])
      writeFileSync(at(file), 'disk is FULL\n');
    writeFileSync(at('etc/binary'), Buffer.from([0x63, 0xe9]));
    writeFileSync(at('etc/huge'), 'x'.repeat(1024 * 1024 + 1));
    const links = {
      'etc/escape': 'outside',
      'etc/log': 'logs/app.log',
      'strict/log': 'logs/app.log',
      'etc/innocent': 'etc/id_rsa',
    };
    for (const [link, target] of Object.entries(links)) symlinkSync(at(target), at(link));
  });
  afterAll(() => sshd.stop());
  beforeEach(() => writeFileSync(config, CONFIG, { mode: 0o640 }));

  const file = (name: string, path: string, more = {}) => call(name, { node: 'app', path, ...more });
  const read = (route: string, path: string, more = '') =>
    nocturne.admin.get(`/v1/nodes/app/${route}?path=${encodeURIComponent(path)}${more}`);

  /** Reads `path`, then makes the calls that `edit` returns for its version and its first placeholder. */
  const editing = (
    edit: (version: number, placeholder: string) => ReturnType<typeof call>[],
    path = config,
  ) =>
    nocturne.task(
      replies(loading('files'), { calls: [file('read-file', path)] }, (request: LabRequest) => {
        const seen = resultsIn(request)[1]!;
        return {
          calls: edit(Number(/Version (\d+)/.exec(seen)![1]), /\[secret:\w+\]/.exec(seen)?.[0] ?? ''),
        };
      }),
    );
  const lastResult = async (task: Awaited<ReturnType<typeof editing>>) => {
    await task.until('completed');
    return resultsIn(task.requests.at(-1)!).at(-1);
  };
  const moreWorkers = (version: number) => [
    file('patch-file', config, { version, edits: [{ find: 'workers = 2', replace: 'workers = $&8' }] }),
  ];

  test('an approved diff is written in one step, keeping the mode and a secret that the model never saw', async () => {
    const task = await editing(moreWorkers);
    const approval = await task.approval();
    expect(approval.command).toMatch(
      /^write .*app.conf\n@@.* db_password = \[secret:\w+\]\r\n-workers = 2\r\n\+workers = \$&8$/s,
    );
    const { ino } = statSync(config);
    await nocturne.approve(approval);
    await task.until('completed');

    expect(readFileSync(config, 'utf8')).toBe(
      'listen = 80\r\ndb_password = Tern-5519-x\r\nworkers = $&8\r\n',
    );
    expect([statSync(config).mode & 0o777, statSync(config).ino === ino]).toEqual([0o640, false]);
    expect(readdirSync(at('etc')).filter((name) => name.startsWith('.'))).toEqual([]);
    expect(
      JSON.stringify([
        task.requests.map(({ body }) => body),
        await nocturne.db.all`select sealed::text from file_versions`,
      ]),
    ).not.toContain('Tern-');
  });

  test('the approval is void if the file has changed since', async () => {
    const task = await editing(moreWorkers);
    const approval = await task.approval();
    writeFileSync(config, `${CONFIG}debug = on\n`);
    await nocturne.approve(approval);
    expect(await lastResult(task)).toContain('has changed, so the approval is void');
    expect(readFileSync(config, 'utf8')).toBe(`${CONFIG}debug = on\n`);
  });

  test('a secret cannot be moved to where it would show, or into another file', async () => {
    const shown = await editing((version, secret) => [
      file('write-file', config, { version, content: `# it is ${secret}\n` }),
    ]);
    const copied = await editing((_, secret) => [
      file('write-file', at('etc/other.conf'), { content: `db_password = ${secret}\n` }),
    ]);
    expect(await lastResult(shown)).toContain('no longer recognised as a secret');
    expect(await lastResult(copied)).toContain('is not a secret of this file');
  });

  test('a file is made, renamed and deleted, each after its approval, and nothing is overwritten unseen', async () => {
    const calls = [
      file('create-folder', at('etc/conf.d')),
      file('write-file', at('etc/conf.d/a'), { content: 'é'.repeat(100_000) }),
      file('rename-file', at('etc/conf.d/a'), { to: at('etc/conf.d/b') }),
      file('delete-file', at('etc/binary')),
      file('rename-file', at('etc/conf.d/b'), { to: config }),
    ];
    const task = await nocturne.task(
      replies(loading('files'), { calls }, { calls: [file('write-file', config, { content: '' })] }),
    );
    for (let count = 0; count <= calls.length; count++) await nocturne.approve(await task.approval());
    await task.until('completed');
    expect(resultsIn(task.requests.at(-1)!).slice(-2)).toEqual([
      expect.stringContaining('Nothing was changed'),
      expect.stringContaining('exists'),
    ]);
    expect([
      readFileSync(at('etc/conf.d/b'), 'utf8').length,
      existsSync(at('etc/binary')),
      readFileSync(config, 'utf8'),
    ]).toEqual([100_000, false, CONFIG]);
    writeFileSync(at('etc/binary'), Buffer.from([0x63, 0xe9]));
  });

  test('a link does not make a read-only root writable', async () => {
    const task = await editing(
      (version) => [file('write-file', at('etc/log'), { version, content: '' })],
      at('etc/log'),
    );
    await nocturne.approve(await task.approval());
    expect(await lastResult(task)).toContain('is read-only');
    expect(readFileSync(at('logs/app.log'), 'utf8')).not.toBe('');
  });

  test.each([
    ['etc/../outside/private', /outside the node's root folders/],
    ['etc-old/x', /outside the node's root folders/],
    ['etc/escape/private', /outside the node's root folders/],
    ['strict/log', /goes through a link/],
    ['etc/id_rsa', /needs approval/],
    ['etc/innocent', /leads to .*id_rsa/],
    ['etc/binary', /not UTF-8/],
    ['etc/huge', /larger than the limit/],
    ['etc/missing', /does not exist|No such file/],
  ])('%s cannot be read', async (path, reason) => {
    expect((await read('file', `${folder}/${path}`)).body.reason).toMatch(reason);
  });

  test('listing, checksums and search, which sees no secret and follows no link', async () => {
    expect((await read('files', at('logs'))).body).toMatchObject({
      items: [{ name: 'app.log', type: 'file', size: 13 }],
      next: null,
    });
    expect((await read('file-info', at('logs/app.log'))).body.sha256).toBe(
      require('node:crypto').hash('sha256', 'disk is FULL\n'),
    );
    expect((await read('file-search', at('etc'), '&text=WORKERS')).body).toContain(
      `${config}:3: workers = 2`,
    );
    for (const text of ['Tern', 'full'])
      expect((await read('file-search', at('etc'), `&text=${text}`)).body).toMatch(/^\[Matches: 0\./);
  });

  test('a file that is only a secret is neither read nor searched, also through a link', async () => {
    writeFileSync(at('etc/db_password'), 'lantern');
    symlinkSync(at('etc/db_password'), at('etc/plain'));
    for (const name of ['db_password', 'plain'])
      expect((await read('file', at(`etc/${name}`))).body.reason).toContain('likely to hold only a secret');
    expect((await read('file-search', at('etc'), '&text=lantern')).body).toContain('Matches: 0.');
    for (const name of ['db_password', 'plain']) rmSync(at(`etc/${name}`));
  });

  test('reading, writing and managing are separate rights', async () => {
    const reader = await nocturne.addUser(['use-assistant', 'read-files'], { [nodeId]: ['control'] });
    const calls = [
      file('list-files', at('etc')),
      file('write-file', at('etc/new'), { content: '' }),
      file('delete-file', config),
    ];
    const task = await nocturne.task(replies(loading('files'), { calls }), {}, reader);
    await task.until('completed');
    expect(resultsIn(task.requests[2]!).slice(1)).toEqual(
      ['app.conf', '"write-files"', '"manage-files"'].map((text) => expect.stringContaining(text)),
    );
  });

  const BIG_LOG = Array.from(
    { length: 50_000 },
    (_, n) => `${n} Zürich is still answering its requests\n`,
  ).join('');
  const partOf = (file: string, offset?: number) =>
    nocturne.admin.get(
      `/v1/nodes/app/file-part?path=${at(file)}${offset === undefined ? '' : `&offset=${offset}`}`,
    );

  test('a file of any size is read in parts of whole lines, and no edge uncovers a secret', async () => {
    writeFileSync(at('strict/big.log'), BIG_LOG);
    const parts: string[] = [];
    for (let offset = 0; offset !== null; ) {
      const part = await nocturne.ok(partOf('strict/big.log', offset));
      parts.push(part.text);
      offset = part.nextOffset;
    }
    expect(parts.join('') === BIG_LOG).toBe(true);
    expect(parts.filter((text) => !text.endsWith('requests\n'))).toEqual([]);

    writeFileSync(at('strict/careless.log'), `Starting with\n${sshd.privateKey}\nStarted\n`);
    const { text } = await nocturne.ok(partOf('strict/careless.log', 60));
    expect(text).toContain('Started');
    for (const line of sshd.privateKey.split('\n').slice(1, -2)) expect(text).not.toContain(line);
    expect((await partOf('outside/private')).status).toBe(403);
    expect((await partOf('etc/id_rsa')).status).toBe(403);
  });

  describeInBrowser('in the console', () => {
    const browser = useBrowser();
    test('a file is opened, redacted, and maintenance is started and ended', async () => {
      const page = await browser.open(`${nocturne.url}/objects/${nodeId}/files`);
      await page.getByRole('link', { name: at('etc') }).click();
      await page.getByRole('link', { name: 'app.conf' }).waitFor();
      await expectAccessible(page);
      await page.getByRole('link', { name: 'app.conf' }).click();
      await page.getByText(/db_password = \[secret:/).waitFor();

      await page.goto(`/objects/${nodeId}/files?file=${at('strict/big.log')}`);
      await page.getByText('49999 Zürich').waitFor();
      await page.getByRole('button', { name: 'Start', exact: true }).click();
      await page.getByText(/^0 Zürich/).waitFor();

      await page.goto(`${nocturne.url}/objects/${nodeId}/maintenance`);
      await page.getByRole('button', { name: 'Start maintenance' }).click();
      await page.getByLabel('Reason').fill('New disks');
      await page.getByRole('button', { name: 'Start', exact: true }).click();
      await page.getByRole('button', { name: 'End now' }).waitFor();
      await expectAccessible(page);
      await page.getByRole('button', { name: 'End now' }).click();
      await page.getByText('No maintenance is under way').waitFor();
    });
  });
});

describe('maintenance', () => {
  const alarmsIn = async (state: string) =>
    (await nocturne.admin.get(`/v1/alarms?state=${state}`)).body.items.map(({ message }) => message);

  test('suppresses alarms below a container, and at its end releases what still fires, waking the operator', async () => {
    const site = await nocturne.ok(nocturne.admin.post('/v1/objects', { class: 'container', name: 'Oslo' }));
    const { id } = await nocturne.addHost('db-1', { parentId: site.id });
    const operator = await addOperator(nocturne, () => finish('Seen.', { nextRunSeconds: 3600 }), {
      minInterval: 1,
      maxInterval: 3600,
    });
    await eventually(async () => (await operator.executions()).length === 1);

    const task = await nocturne.task(
      replies(loading('maintenance'), {
        calls: [call('start-maintenance', { object: 'Oslo', reason: 'Power work', minutes: 60 })],
      }),
    );
    await nocturne.approve(await task.approval());
    await task.until('completed');
    await raiseAlarms(nocturne.db, [
      { key: 'ups', source: 'generic', objectId: id, severity: 'critical', message: 'On battery' },
    ]);
    expect([await alarmsIn('active'), await alarmsIn('suppressed')]).toEqual([[], ['On battery']]);

    const [window] = (await nocturne.admin.get('/v1/maintenance?object=db-1')).body.items;
    await nocturne.db
      .run`update maintenance set ends_at = now() + interval '1500 ms' where id = ${window.id}`;
    await nocturne.temporal.workflow.getHandle(`maintenance-${window.id}`).signal('wake');
    const woken = await eventually(() => operator.requests[1]);
    expect(promptOf(woken)).toContain('On battery');
    expect(await alarmsIn('active')).toEqual(['On battery']);
  });

  test('a schedule opens a window only once that is approved', async () => {
    const { id } = await nocturne.addHost();
    const input = { object: id, reason: 'Weekly patching', minutes: 5 };
    await nocturne.ok(
      nocturne.admin.post('/v1/schedules', { when: '+1s', function: 'start-maintenance', input }),
    );
    const first = async (path: string) => (await nocturne.admin.get(path)).body.items[0];
    const window = () => first(`/v1/maintenance?object=${id}&state=active`);

    const approval = await eventually(() => first('/v1/approvals?state=pending'));
    expect([approval.targets[0].id, await window()]).toEqual([id, undefined]);
    await nocturne.approve(approval);
    expect(await eventually(window)).toMatchObject({ reason: 'Weekly patching' });
  });

  test('a scheduled window opens by itself, and starting one takes control of the object', async () => {
    const { id } = await nocturne.addHost();
    const window = {
      object: id,
      reason: 'Upgrade',
      minutes: 5,
      startAt: new Date(Date.now() + 1000).toISOString(),
    };
    expect(
      (await (await nocturne.addUser([], { [id]: ['read'] })).post('/v1/maintenance', window)).status,
    ).toBe(403);
    expect(
      (await nocturne.admin.post('/v1/maintenance', { ...window, startAt: '2020-01-01T00:00:00Z' })).body
        .reason,
    ).toMatch(/already be over/);
    await nocturne.ok(nocturne.admin.post('/v1/maintenance', window));
    await eventually(
      async () => (await nocturne.admin.get(`/v1/maintenance?object=${id}&state=active`)).body.items[0],
    );
  });
});

test("a user's own skill is offered and loaded like a built-in one", async () => {
  const task = await nocturne.task(replies(loading('bgp-runbook')));
  await task.until('completed');
  expect(task.requests[0]!.system).toContain('- bgp-runbook: How we handle BGP flaps');
  expect(resultsIn(task.requests[1]!)[0]).toContain('Call the carrier first.');
});
