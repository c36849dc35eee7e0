import { execFile, spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from '../../embedded/ports';
import { Listeners } from '../../features/logs/intake/listeners';
import { Pipeline } from '../../features/logs/intake/pipeline';
import { Queue } from '../../features/logs/intake/queue';
import { listenForSyslogTcp } from '../../features/logs/intake/sockets';
import { eventually } from '../support/eventually';
import { dial, times, useLogApi } from './support';

const { api, ask, messages, addNode, set } = useLogApi();
const folder = mkdtempSync(join(tmpdir(), 'nocturne-logs-'));
const env = { PATH: process.env.PATH, MIBS: '', SNMPCONFPATH: folder, SNMP_PERSISTENT_DIR: folder };
const run = (program: string, args: string[]) => promisify(execFile)(program, args, { env });
const testWith = (program: string) => (existsSync(program) ? test : test.skip);

let listeners: Listeners;
let port: number;
let trapPort: number;

const statuses = async () => (await api.admin.get('/v1/log-listeners')).body.items;
const statusOf = async (kind: string) => (await statuses()).find((row) => row.kind === kind);
const untilListening = (kind: string, on: number) =>
  eventually(async () => {
    const status = await statusOf(kind);
    return status?.address === `127.0.0.1:${on}` && !status.error;
  });
const found = (query: Record<string, unknown>, count: number) =>
  eventually(async () => {
    const { items } = await ask('search', query);
    expect(items).toHaveLength(count);
    return items;
  });

beforeAll(async () => {
  await addNode('local', { address: '127.0.0.1' });
  await addNode('edge-1', { platform: 'ios' });
  [port, trapPort] = [await freePort(), await freePort()];
  listeners = new Listeners(api.services);
  await set('Logs.SyslogUdpPort', port);
  await set('Logs.SyslogTcpPort', port);
  await set('Logs.TrapPort', trapPort);
  await untilListening('snmp-traps', trapPort);
});

test('lines go to the node that they name, else to their sender, but never to a relay', async () => {
  (await dial(port)).end(
    [
      '<13>Mar  4 09:10:11 EDGE-1.example a: who',
      '<187>4: *Mar  1 00:04:10: %A-3-B: who',
      '<13>Mar  4 09:10:11 stranger a: who',
    ].join('\n'),
  );
  const items = await found({ text: 'who' }, 3);
  expect(items.map(({ object }) => object)).toEqual([undefined, 'local', 'edge-1']);
  expect(items[0]).toMatchObject({ host: 'stranger', sender: '127.0.0.1', reported: 'Mar  4 09:10:11' });
});

test('secrets in lines are redacted, also where the mark of one parses as a tag', async () => {
  const lines = [
    '<189>7: edge-1: Mar  4 09:10:11: %PARSER-5-CFGLOG_LOGGEDCMD: User:ops  logged command:snmp-server community s3cr3t-ro RO',
    '<13>Mar  4 09:10:11 edge-1 password: s3cr3t-tag',
    '<13>Mar  4 09:10:11 edge-1 cli: enable secret s3cr3t-en',
  ];
  (await dial(port)).end(lines.join('\n'));
  await found({ text: '[secret:' }, 3);
  expect(await messages({ text: 's3cr3t' })).toEqual([]);
});

test('past 2,000 connections the next is refused and counted, and the others are still read', async () => {
  const onRefused = jest.fn();
  const queue = new Queue(new Pipeline(api.services));
  const binding = { host: '127.0.0.1', port: await freePort(), queue, onRefused };
  const close = await listenForSyslogTcp(binding);
  try {
    const sockets = [];
    // One at a time, or the kernel's backlog overflows and they arrive in another order.
    while (sockets.length < 2000) sockets.push(await dial(binding.port));
    await once(await dial(binding.port), 'close');
    expect(onRefused).toHaveBeenCalledTimes(1);
    sockets.at(-1)!.write('<13>Mar  4 09:10:11 edge-1 crowd: still heard\n');
    await found({ app: 'crowd' }, 1);
  } finally {
    await close();
  }
});

testWith('/usr/bin/logger')('logger is understood in each format and framing', async () => {
  const ways = [
    ['--udp', '--rfc3164'],
    ['--udp', '--rfc5424'],
    ['--tcp', '--rfc3164'],
    ['--tcp', '--octet-count'],
  ];
  for (const way of ways) {
    await run('logger', [
      '-n',
      '127.0.0.1',
      '-P',
      `${port}`,
      '-t',
      'probe',
      '-p',
      'local3.err',
      ...way,
      'grüße: 1',
    ]);
  }
  const expected = { facility: 'local3', severity: 'error', message: 'grüße: 1' };
  expect(await found({ app: 'probe' }, 4)).toMatchObject(times(4, () => expected));
});

testWith('/usr/sbin/rsyslogd')('rsyslog forwards over UDP and TCP, in each of its formats', async () => {
  const input = join(folder, 'socket');
  const forward = (options: string) =>
    `:programname, isequal, "relayed" action(type="omfwd" target="127.0.0.1" port="${port}" ${options})`;
  const config = [
    `global(workDirectory="${folder}" localHostname="edge-1")`,
    `module(load="imuxsock" SysSock.Use="off") input(type="imuxsock" Socket="${input}")`,
    forward('protocol="udp"'),
    forward('protocol="tcp" template="RSYSLOG_ForwardFormat"'),
    forward('protocol="tcp" TCP_Framing="octet-counted" template="RSYSLOG_SyslogProtocol23Format"'),
  ];
  writeFileSync(join(folder, 'conf'), `${config.join('\n')}\n`);
  const rsyslog = spawn('/usr/sbin/rsyslogd', ['-n', '-f', join(folder, 'conf'), '-i', join(folder, 'pid')]);
  try {
    await eventually(() => existsSync(input));
    await run('logger', ['-u', input, '-t', 'relayed', '-p', 'daemon.warning', 'disk is 91% full']);
    const expected = {
      object: 'edge-1',
      facility: 'daemon',
      severity: 'warning',
      message: 'disk is 91% full',
    };
    expect(await found({ app: 'relayed' }, 3)).toMatchObject(times(3, () => expected));
  } finally {
    await Promise.all([once(rsyslog, 'exit'), rsyslog.kill()]);
  }
});

testWith('/usr/bin/snmptrap')(
  'traps and informs of every version are stored, if their credentials are known',
  async () => {
    const v3 = {
      username: 'noc',
      authProtocol: 'sha256',
      authPassword: 'auth-phrase-1',
      privProtocol: 'aes',
      privPassword: 'priv-phrase-2',
    };
    await api.admin.post('/v1/trap-credentials', { name: 'user', version: '3', ...v3 });
    await api.admin.post('/v1/trap-credentials', { name: 'old', version: '2c', community: 'tr4p-w0rd' });
    const to = `127.0.0.1:${trapPort}`;
    const user = (password: string) =>
      `-v3 -u noc -l authPriv -a SHA-256 -A ${password} -x AES -X priv-phrase-2`;
    const send = (program: string, args: string) => run(program, args.split(' '));
    const linkDown = '0 1.3.6.1.6.3.1.1.5.3 1.3.6.1.2.1.2.2.1.2.7 s Gi0/7 1.3.6.1.2.1.2.2.1.8.7 i 2';

    await send('snmpinform', `-v2c -c tr4p-w0rd ${to} ${linkDown}`);
    await send('snmptrap', `-v2c -c wrong ${to} ${linkDown}`);
    await send('snmptrap', `${user('wrong-phrase')} -e 0x8000000001020304 ${to} ${linkDown}`);
    await send('snmptrap', `-v1 -c tr4p-w0rd ${to} 1.3.6.1.4.1.8072 127.0.9.9 0 0 0`);
    await send(
      'snmptrap',
      `-v1 -c tr4p-w0rd ${to} 1.3.6.1.4.1.8072 0.0.0.0 6 17 0 1.3.6.1.4.1.8072.1 s tr4p-w0rd`,
    );
    await send('snmptrap', `${user('auth-phrase-1')} -e 0x8000000001020304 ${to} 0 1.3.6.1.6.3.1.1.5.4`);
    await send('snmpinform', `${user('auth-phrase-1')} ${to} 0 1.3.6.1.6.3.1.1.5.2`);

    expect((await found({ log: 'snmp-traps' }, 5)).reverse()).toMatchObject([
      { object: 'local', message: 'linkDown ifDescr=Gi0/7 ifOperStatus=down' },
      { object: 'edge-1', code: 'coldStart' },
      { object: 'local', code: '1.3.6.1.4.1.8072.0.17', message: expect.stringMatching(/=\[secret:\w+\]$/) },
      { code: 'linkUp' },
      { code: 'warmStart' },
    ]);
    expect(
      (await api.admin.get('/v1/events')).body.items.filter(({ name }) => /^SNMP/.test(name)),
    ).toMatchObject([
      { name: 'SNMP_LINK_UP' },
      { name: 'SNMP_COLD_START', object: 'edge-1' },
      { name: 'SNMP_LINK_DOWN', details: { ifDescr: 'Gi0/7' } },
    ]);
    expect(JSON.stringify(await api.admin.get('/v1/trap-credentials'))).not.toMatch(/phrase|w0rd/);
  },
);

test('what is no trap is counted, and harms nothing', async () => {
  const before = (await statusOf('snmp-traps')).refused;
  const socket = createSocket('udp4');
  for (const hex of ['', '30', '3084ffffffff', '300b020101040170a7030201']) {
    await new Promise((sent) => socket.send(Buffer.from(hex, 'hex'), trapPort, '127.0.0.1', sent));
  }
  socket.close();
  await eventually(async () => {
    await set('Logs.TrapPort', trapPort);
    return (await statusOf('snmp-traps')).refused >= before + 4;
  });
});

test('a port that is taken is told to admins once, and used when it is free', async () => {
  port = await freePort();
  const other = createServer().listen(port, '127.0.0.1');
  await once(other, 'listening');
  await set('Logs.SyslogTcpPort', port);
  await eventually(async () => /Another program/.test((await statusOf('syslog-tcp')).error));
  await set('Logs.SyslogUdpPort', 0);
  await eventually(async () => !(await statusOf('syslog-udp')));
  await once(other.close(), 'close');
  await set('Logs.SyslogTcpPort', port);
  await untilListening('syslog-tcp', port);
  expect((await api.admin.get('/v1/messages')).body.items).toMatchObject([
    { title: expect.stringContaining(`:${port}`) },
  ]);
});

test('a full queue counts its drops, and stores what it took even though a write fails', async () => {
  const queue = new Queue(new Pipeline(api.services));
  await api.db.run`create sequence attempts`;
  await api.db.run`alter table log_lines add constraint fails_once check (nextval('attempts') > 1) not valid`;
  for (let n = 0; n < 50; n++)
    if (queue.admits()) queue.add({ receivedAt: Date.now(), syslog: 'patient' }, 1_000_000);
  expect(queue.dropped).toBe(18);
  await queue.flush();
  await api.db.run`alter table log_lines drop constraint fails_once`;
  expect(await messages({ text: 'patient' })).toHaveLength(32);
});

testWith('/proc/net/udp')('each datagram of a flood is either stored or counted as dropped', async () => {
  await set('Logs.SyslogUdpPort', port);
  await untilListening('syslog-udp', port);
  const socket = createSocket('udp4');
  await new Promise<void>((connected) => socket.connect(port, '127.0.0.1', connected));
  await Promise.all(times(5000, () => new Promise((sent) => socket.send(`flood ${'.'.repeat(1500)}`, sent))));
  socket.close();
  await eventually(async () => {
    await set('Logs.SyslogUdpPort', port);
    const { dropped } = await statusOf('syslog-udp');
    expect((await ask('statistics', { text: 'flood' })).total).toBe(5000 - dropped);
    return dropped > 0;
  });
  expect((await api.admin.get('/v1/messages')).body.items[0].title).toMatch(/syslog-udp .* dropped/);
});

test('a stop stores all that was sent, and another process takes over', async () => {
  const standby = new Listeners(api.services);
  const socket = await dial(port);
  await new Promise((sent) =>
    socket.write(`${times(15_000, (n) => `<13>last words ${n}\n`).join('')}last words unfinished`, sent),
  );
  await listeners.stop();
  listeners = standby;
  expect((await ask('statistics', { text: '"last words"' })).total).toBe(15_001);
  await set('Logs.SyslogTcpPort', port);
  await untilListening('syslog-tcp', port);
  expect(await api.db.column`select id from messages where title like 'Cannot%'`).toHaveLength(1);
  await listeners.stop();
  expect(await statuses()).toEqual([]);
});

afterAll(() => rmSync(folder, { recursive: true, force: true }));
