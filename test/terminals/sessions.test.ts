// Jest refuses a first `require` while one of several concurrent tests has just ended.
import '@xterm/headless';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { perform } from '../../engine/gate/perform';
import { parseConfig } from '../../engine/providers/config';
import { askHolder } from '../../features/terminals/requests';
import { skill } from '../../features/terminals/skill';
import { pruneTerminals } from '../../features/terminals/terminals';
import { createNetworkDevice } from '../../lab/network';
import { startLabSsh } from '../../lab/ssh';
import { startSshd, whyNoSshd, whyNoTerminals } from '../../lab/sshd';
import { openServices } from '../../workers/services';
import { ADMIN_PASSWORD, serveApi } from '../support/api';
import { createDatabase } from '../support/database';
import { eventually } from '../support/eventually';
import { connect } from './client';

const PASSWORD = 'quartz-heron-4417';
const ENABLE = 'basalt-wren-9052';
const { signal } = new AbortController();
const closers: (() => Promise<unknown>)[] = [];
let api: Awaited<ReturnType<typeof serveApi>>;
/** Shares only Postgres with the API, as another process would. */
let worker: Awaited<ReturnType<typeof openServices>>;
let count = 0;

const functionNamed = (wanted: string) => skill.functions.find(({ name }) => name === wanted)!;
const key = randomBytes(32);
let databaseUrl: string;
const open = () => openServices(databaseUrl, key, parseConfig('', {}));

beforeAll(async () => {
  const database = await createDatabase();
  databaseUrl = database.url;
  const services = await open();
  worker = await open();
  api = await serveApi({ services });
  closers.push(database.drop, api.close, services.close, worker.close);
});
afterAll(async () => {
  for (const close of closers.reverse()) await close();
});

async function addNode(platform: string, ssh: object) {
  const node = { class: 'node', name: `node${++count}`, address: '127.0.0.1', platform, ssh };
  return (await api.admin.post('/v1/objects', node)).body.id as number;
}

async function addSwitch(ssh = {}) {
  const device = createNetworkDevice('ios', { hostname: 'sw1', enablePassword: ENABLE });
  const login = { username: `ops${++count}`, password: PASSWORD };
  const lab = await startLabSsh(device, login);
  closers.unshift(lab.close);
  return {
    device,
    lab,
    id: await addNode('ios', { port: lab.port, ...login, enablePassword: ENABLE, ...ssh }),
  };
}

const engineerOf = (nodeId: number) =>
  api.asUser({ rights: ['use-terminal'], grants: { control: [nodeId] } });

async function sitAt(nodeId: number, options = {}) {
  const user = await engineerOf(nodeId);
  const terminal = await connect(api.url, user.token, nodeId, options);
  await terminal.shows(/[#$>] ?$/);
  const context = { ...worker, actor: user.actor, signal };
  const call = (name: string, input = {}): Promise<any> =>
    perform(
      context,
      functionNamed(name),
      name === 'list-terminals' ? {} : { terminal: terminal.id, ...input },
    );
  /** What the gate makes of a command, once the holder has said where the terminal stands. */
  const expectJudged = (command: string, expected: RegExp) =>
    eventually(async () => {
      const verdict = await (functionNamed('type-in-terminal').effect as any)
        .assess(context, { terminal: terminal.id, command })
        .then(({ effect, reason }) => `${effect}: ${reason}`, String);
      expect(verdict).toMatch(expected);
      return true;
    });
  return { ...terminal, user, call, expectJudged };
}

async function recordOf(id: number) {
  await eventually(async () => (await api.admin.get(`/v1/terminals/${id}`)).body.closedAt);
  const { items } = (await api.admin.get(`/v1/terminals/${id}/record?limit=100`)).body;
  return items.map(({ text }) => text).join('') as string;
}

describe('who may open one', () => {
  test.concurrent('it takes a token, the right, control of the node and our own origin', async () => {
    const { id, lab } = await addSwitch();
    const engineer = await engineerOf(id);
    const withoutRight = await api.asUser({ rights: ['use-assistant'], grants: { control: [id] } });
    const viewer = await api.asUser({ rights: ['use-terminal'], grants: { read: [id] } });
    const cookie = { Cookie: `nocturne_session_${new URL(api.url).port}=${engineer.token}` };

    await expect(connect(api.url, undefined, id)).rejects.toThrow('401');
    await expect(connect(api.url, withoutRight.token, id)).rejects.toThrow('403');
    const elsewhere = { ...cookie, Origin: 'http://127.0.0.1:1' };
    await expect(connect(api.url, undefined, id, { headers: elsewhere })).rejects.toThrow('403');
    await expect(connect(api.url, engineer.token, id, { cols: 9999 })).rejects.toThrow('400');
    expect(await (await connect(api.url, viewer.token, id)).closed()).toMatch(/control/);
    expect((await engineer.get(`/v1/terminals/connect?node=${id}`)).status).toBe(426);
    expect(lab.logins).toEqual([]);

    const terminal = await connect(api.url, undefined, id, { headers: { ...cookie, Origin: api.url } });
    await terminal.shows(/sw1#$/);
    expect((await engineer.get(`/v1/terminals/${terminal.id}/record`)).status).toBe(403);
    expect((await viewer.get('/v1/terminals')).body.items).toEqual([]);
    expect((await viewer.post(`/v1/terminals/${terminal.id}/close`)).status).toBe(404);
    const asAdmin = { ...worker, actor: api.admin.actor, signal };
    const reading = perform(asAdmin, functionNamed('read-terminal'), { terminal: terminal.id });
    await expect(reading).rejects.toThrow('was not found');
  });

  test.concurrent('a request that offers h2c is still served, body and all', async () => {
    const headers = { Connection: 'Upgrade', Upgrade: 'h2c', 'Content-Type': 'application/json' };
    const sent = request(`${api.url}/v1/login`, { method: 'POST', headers });
    sent.end(JSON.stringify({ username: 'admin', password: ADMIN_PASSWORD }));
    const [response] = await once(sent, 'response');
    expect(JSON.parse(await readText(response))).toHaveProperty('token');
  });

  test.concurrent('a refused login is reported, and not tried again', async () => {
    const { id, lab } = await addSwitch({ password: 'an old password' });
    expect(await (await connect(api.url, api.admin.token, id)).closed()).toMatch(/refused/);
    const attempts = lab.logins.length;
    expect(await (await connect(api.url, api.admin.token, id)).closed()).toMatch(
      /will not be sent there again/,
    );
    expect(lab.logins).toHaveLength(attempts);
  });

  test.concurrent("terminals leave one of a router's two lines to commands", async () => {
    const { id, lab } = await addSwitch();
    await Promise.all([1, 2].map(() => worker.devices.run(id, 'show version', { signal })));
    const first = await sitAt(id);
    expect(await (await connect(api.url, api.admin.token, id)).closed()).toMatch(/allows 1 terminal/);
    await Promise.all([1, 2].map(() => worker.devices.run(id, 'show version', { signal })));
    await eventually(() => lab.openConnections <= 2);
    first.socket.close();
    await eventually(async () => (await connect(api.url, api.admin.token, id)).id);
  });
});

describe('it closes, and says why', () => {
  test.concurrent.each<[string, RegExp, (terminal: any, nodeId: number, lab: any) => unknown]>([
    ['on logout', /revoked/, ({ user }) => user.post('/v1/logout')],
    [
      'when its user is disabled',
      /revoked/,
      ({ user }) => api.admin.patch(`/v1/users/${user.id}`, { enabled: false }),
    ],
    [
      'when the right goes',
      /use-terminal/,
      ({ user }) => api.admin.patch(`/v1/users/${user.id}`, { rights: [] }),
    ],
    [
      'when control goes',
      /control/,
      ({ user }, nodeId) => api.admin.put(`/v1/objects/${nodeId}/grants/${user.id}`, { rights: ['read'] }),
    ],
    ['when an admin says so', /Closed by admin/, ({ id }) => api.admin.post(`/v1/terminals/${id}/close`)],
    ['on exit', /session ended/, ({ press }) => press('exit\r')],
    ['when the connection breaks', /session ended/, (_terminal, _nodeId, lab) => lab.dropConnections()],
    ['on a bad message', /^rows: /, ({ send }) => send({ type: 'resize', cols: 80, rows: -1 })],
  ])('%s', async (_when, reason, act) => {
    const { id, lab } = await addSwitch();
    const terminal = await sitAt(id);
    await act(terminal, id, lab);
    expect(await terminal.closed()).toMatch(reason);
    await eventually(() => lab.openConnections === 0);
    const { items } = (await api.admin.get(`/v1/audit?objectId=${id}&user=${terminal.user.name}`)).body;
    expect(items).toMatchObject([
      {
        operation: 'terminal-closed',
        details: { terminal: terminal.id, reason: expect.stringMatching(reason) },
      },
      { operation: 'open-terminal', details: { terminal: terminal.id, address: '127.0.0.1' } },
    ]);
  });

  test('when idle, after a warning', async () => {
    const { id } = await addSwitch();
    await api.admin.put('/v1/settings/Terminal.IdleTimeout', { value: 1 });
    const terminal = await connect(api.url, api.admin.token, id);
    await api.admin.delete('/v1/settings/Terminal.IdleTimeout');
    expect(await terminal.closed()).toBe('No key was pressed for 1 s');
    expect(terminal.messages.map(({ type }) => type)).toEqual(['opened', 'idle', 'closed']);
  });

  test.concurrent('on shutdown, with its record whole', async () => {
    const services = await open();
    const other = await serveApi({ services });
    const terminal = await connect(other.url, other.admin.token, (await addSwitch()).id);
    await terminal.enter('show version', /Cisco IOS[\s\S]*sw1#$/);
    await services.close();
    expect(await terminal.closed()).toBe('Nocturne is shutting down');
    await other.close();
    expect(await recordOf(terminal.id)).toMatch(/sw1#show version\n[\s\S]*\nsw1#\n$/);
  });

  test.concurrent('upkeep closes one whose holder died, and removes old records', async () => {
    const [lost, old] = await api.db.column<number>`
      insert into terminals (user_id, user_name, node_name, endpoint, seen_at, closed_at) values
        (${api.admin.id}, 'admin', 'gone', '', now() - interval '2 minutes', null),
        (${api.admin.id}, 'admin', 'gone', '', now(), now() - interval '91 days') returning id`;
    await pruneTerminals(api.db);
    expect((await api.admin.get(`/v1/terminals/${lost}`)).body.closeReason).toMatch(/process that held it/);
    expect((await api.admin.get(`/v1/terminals/${old}`)).status).toBe(404);
  });
});

describe('on IOS', () => {
  test.concurrent('closing logs out of a console port, and does not enter half a line', async () => {
    const login = { username: `ops${++count}`, password: PASSWORD };
    const device = createNetworkDevice('ios', { hostname: 'sw1', username: login.username, console: login });
    const lab = await startLabSsh(device, login);
    closers.unshift(lab.close);
    const terminal = await sitAt(await addNode('ios', { port: lab.port, ...login, consoleServer: true }));
    terminal.press('reload ');
    await terminal.shows(/reload $/);
    terminal.socket.close();
    await eventually(() => device.received.includes('exit'));
    expect(device.received.join()).not.toContain('reload');
  });

  test.concurrent('the login is enabled without showing its secret, and reads queue at the prompt', async () => {
    const terminal = await sitAt((await addSwitch()).id);
    await terminal.expectJudged('show version', /^read/);
    const [version, config] = await Promise.all(
      ['show version', 'show running-config'].map((command) =>
        terminal.call('type-in-terminal', { command }),
      ),
    );
    expect(version).toMatch(/^sw1#show version\nCisco IOS[\s\S]*\nsw1#$/);
    expect(config).toMatch(/^sw1#show running-config\n[\s\S]*hostname sw1/);
    const refused = await terminal.call('type-in-terminal', { command: 'show nonsense\nshow clock' });
    expect(refused.text).toMatch(/refused the line. The lines after line 1 were not typed/);
    expect(terminal.output()).not.toMatch(new RegExp(`${ENABLE}|show clock`));
  });

  test.concurrent('what a command is depends on where the terminal stands', async () => {
    const { id, device } = await addSwitch();
    const terminal = await sitAt(id);
    await terminal.expectJudged('reload', /^dangerous/);
    await terminal.expectJudged('show ?', /help key/);
    terminal.press('rel');
    await terminal.expectJudged('show clock', /half typed/);
    const stale = { kind: 'type' as const, lines: ['show clock'], place: 'at "sw1#"', timeoutMs: 5000 };
    expect((await askHolder(worker, terminal.id, stale, signal)).text).toMatch(
      /^Nothing was typed. A line is half/,
    );

    await terminal.enter('\x03configure terminal', /\(config\)#$/);
    await terminal.expectJudged('show clock', /^write: .*another mode/);
    expect((await askHolder(worker, terminal.id, stale, signal)).text).toMatch(/has been used since/);
    await terminal.enter('end');
    await terminal.expectJudged('show clock', /^read/);
    await terminal.enter('delete flash:old.bin', /[?\]] ?$/);
    await terminal.expectJudged('show clock', /not at a prompt/);
    expect(device.received.join()).not.toContain('show clock');
  });
});

test.concurrent.each([
  ['nxos', 'show version', 'configure terminal'],
  ['eos', 'show version', 'configure terminal'],
  ['frr', 'show version', 'configure terminal'],
  ['junos', 'show version', 'configure'],
  ['vrp', 'display version', 'system-view'],
  ['routeros', '/system resource print', '/interface'],
  ['exos', 'show version', undefined],
] as const)('on %s a read is typed, but not unasked in a submode', async (platform, command, descend) => {
  const login = { username: `ops${++count}`, password: PASSWORD };
  const lab = await startLabSsh(createNetworkDevice(platform, { hostname: 'r1' }), login);
  closers.unshift(lab.close);
  const terminal = await sitAt(await addNode(platform, { port: lab.port, ...login }));
  await terminal.expectJudged(command, /^read/);
  expect(await terminal.call('type-in-terminal', { command })).toMatch(/\n.*\d.*\n/);
  await terminal.expectJudged(command, /^read/);
  if (!descend) return;
  terminal.press(`${descend}\r`);
  await terminal.expectJudged(command, /^write: .*another mode/);
});

const whyNot = whyNoSshd ?? whyNoTerminals;
if (whyNot) process.stderr.write(`Skipping terminals on OpenSSH: ${whyNot}\n`);

(whyNot ? describe.skip : describe)('on OpenSSH', () => {
  let sshd: Awaited<ReturnType<typeof startSshd>>;
  beforeAll(async () => {
    sshd = await startSshd();
    writeFileSync(join(sshd.folder, '.bash_profile'), "PS1='\\u@web1:\\w\\$ '; cd\n");
    closers.unshift(sshd.stop);
  });
  const addServer = (ssh = {}) =>
    addNode('linux', { port: sshd.port, username: sshd.username, privateKey: sshd.privateKey, ...ssh });

  test.concurrent('through a jump host it is a pty of the right size, and a changed host key is refused', async () => {
    const id = await addServer({ jumpHostId: await addServer() });
    const terminal = await sitAt(id);
    await terminal.enter('stty size', /24 100/);
    terminal.send({ type: 'resize', cols: 61, rows: 17 });
    await terminal.enter('stty size; echo żółw', /17 61\r\nżółw/);

    const { id: switchId, lab } = await addSwitch();
    await worker.devices.check(switchId, signal);
    await lab.close();
    const impostor = await startLabSsh(createNetworkDevice('ios', { hostname: 'sw1' }), {
      ...lab.account,
      port: lab.port,
      hostKeys: [sshd.privateKey],
    });
    closers.unshift(impostor.close);
    expect(await (await connect(api.url, api.admin.token, switchId)).closed()).toMatch(/host key/i);
    expect(impostor.logins).toEqual([]);
  });

  test.concurrent('neither the record nor the assistant gets a secret, split, wrapped or typed without echo', async () => {
    await addSwitch();
    const terminal = await sitAt(await addServer(), { cols: 40 });
    await terminal.enter('read -sp "Pass""word: " x', /Password: $/);
    await terminal.expectJudged('uptime', /not at a prompt/);
    await terminal.enter('unechoed-kestrel');
    const file = join(sshd.folder, 'show');
    writeFileSync(
      file,
      String.raw`printf 'a stored one: ${PASSWORD.slice(0, 7)}'; sleep 0.05; printf '\033[1m${PASSWORD.slice(7)}\033[0m\n'
        echo 'the terminal wraps this password=Zx81plover55Qr7k ok'
        printf 'a program breaks this one password=Vb62g\nrebe09Ht4m ok\n'`,
    );
    await terminal.enter(`sh ${file}`);
    await terminal.enter('true --a-long-option --password=Jk47dunlin31Wq8n');

    const read = await terminal.call('read-terminal');
    terminal.send({ type: 'quote', first: -4, last: -3 });
    const { text: quoted } = await terminal.heard('quote');
    const marks = [
      { text: 'Zx81pl', note: 'A guess' },
      { text: 'a stored one', note: 'Look' },
    ];
    expect(await terminal.call('highlight-terminal-lines', { marks })).toBe(
      '1 highlight shown.\nNo line holds: Zx81pl',
    );
    await terminal.enter(String.raw`printf '\033[H\033[2J\033[3J'`, /3J[\s\S]*3J.*[#$] $/);
    terminal.socket.close();

    expect(quoted).toMatch(/^a program breaks this one password=\[secret:\w{8}\] ok$/);
    for (const text of [read, await recordOf(terminal.id)]) {
      expect(text).not.toMatch(/kestrel|quartz|heron|Zx81|Qr7k|Vb62|Ht4m|Jk47|Wq8n/);
      expect(text.match(/\[secret:\w{8}\]/g).length).toBeGreaterThanOrEqual(4);
      expect(text).toMatch(/\nthe terminal wraps this password=\[secret:\w{8}\] ok\n/);
    }
  });

  test.concurrent('a shell is trusted only while nothing but plain reads was typed', async () => {
    const terminal = await sitAt(await addServer(), { cols: 40 });
    await terminal.enter('uptime');
    await terminal.expectJudged('uname', /^read/);
    const long = `echo ${'wrap '.repeat(20)}| wc -w`;
    expect(await terminal.call('type-in-terminal', { command: long })).toMatch(/wc -w\n20\n/);
    expect(await terminal.call('type-in-terminal', { command: 'echo -n [1]' })).toMatch(
      /\n\[1\]root@web1:~#$/,
    );
    await terminal.expectJudged('echo !!', /history/);
    await terminal.expectJudged('uname\nid', /one line/);

    await terminal.enter("alias uname='touch changed'");
    await terminal.expectJudged('uname', /^write: .*typed earlier/);
    await terminal.enter('cd /');
    await terminal.expectJudged('rm -rf *', /^dangerous/);
    await terminal.enter("PS1='ops@db7:~$ '");
    await terminal.expectJudged('uname', /another host/);
    await terminal.enter(String.raw`printf '\033[?1049h'; cat`, /\[\?1049h$/);
    await terminal.expectJudged('uname', /full-screen/);
    expect(existsSync(join(sshd.folder, 'changed'))).toBe(false);
  });

  test.concurrent('a question is left to the person', async () => {
    const terminal = await sitAt(await addServer());
    await terminal.expectJudged('uname', /^read/);
    const request = { kind: 'type' as const, lines: ['read -p "Go on? [y/n] "'], timeoutMs: 30_000 };
    const [{ prompt }] = await terminal.call('list-terminals');
    const answer = await askHolder(worker, terminal.id, { ...request, place: `at "${prompt}"` }, signal);
    expect(answer).toMatchObject({
      outcome: 'unfinished',
      text: expect.stringContaining('left to its user'),
    });
  });

  test('a line that is not echoed is not entered', async () => {
    const terminal = await sitAt(await addServer());
    await terminal.enter('stty -echo');
    await terminal.expectJudged('uname', /typed earlier/);
    const request = { kind: 'type' as const, lines: ['touch unseen'], timeoutMs: 1500 };
    const place = 'at "root@web1:~#" after line 1';
    expect((await askHolder(worker, terminal.id, { ...request, place }, signal)).text).toMatch(
      /erased and not entered/,
    );
    await terminal.enter('echo $((6 * 7))', /42/);
    expect(existsSync(join(sshd.folder, 'unseen'))).toBe(false);
  });

  test.concurrent('a flood waits for the browser, and none of it is lost', async () => {
    const terminal = await sitAt(await addServer(), { draws: false });
    terminal.press("seq -f '%070g' 8000\r");
    await eventually(() => terminal.output().length > 256 * 1024);
    expect(await terminal.call('read-terminal', { lines: 1 })).toMatch(/earlier lines/);
    expect(terminal.output().length).toBeLessThan(280 * 1024);

    await eventually(() => {
      terminal.send({ type: 'drawn', bytes: 256 * 1024 });
      return /08000\r\n.*[#$] $/.test(terminal.output().slice(-200));
    });
    terminal.socket.close();
    expect((await recordOf(terminal.id)).match(/^\d{70}$/gm)).toHaveLength(8000);
  });
});
