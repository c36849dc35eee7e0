import { summariseResults } from '../../../features/ssh/grouping';
import { call, ssh } from '../../support/nocturne';
import { fleet, useFleet } from './support';

const { nocturne, addSite, start, unasked } = useFleet();
const NTP = 'show running-config | include ^ntp';
const names = (nodes) => nodes.map(({ name }) => name).join(', ');

describe('a site of 120 switches', () => {
  let switches;
  beforeAll(async () => {
    switches = await addSite('campus', 120);
  });

  test('the one with the wrong NTP server is found by one short result', async () => {
    switches[76].state.running.ntpServers = ['192.0.2.99'];
    const result = await unasked(fleet('campus', NTP));
    expect(result).toContain('## Output of 1 node: campus-077\nntp server 192.0.2.99\n');
    expect(result).toMatch(/## Output of 119 nodes: .*\nntp server 192\.0\.2\.123\n/);
    expect(result.length).toBeLessThan(400);
  });

  test('each command is grouped apart, and a container may stand among the nodes', async () => {
    const result = await unasked(
      call('execute-fleet-command', { nodes: ['campus'], commands: [NTP, 'show version'] }),
    );
    expect(result).toMatch(
      /\^ntp\n\n120 nodes.* 2 distinct results.*# show version\n\n120 nodes.* 1 distinct result/s,
    );
  });

  test("outputs that differ only by the node's name are one", async () => {
    expect(await unasked(fleet('campus', 'show version'))).toMatch(/1 distinct result.*<node> uptime is/s);
  });

  test('every node that failed is named, though the preview is shortened', async () => {
    const [failing, down] = [switches.slice(10, 70), switches.slice(100, 110)];
    for (const [index, { state }] of switches.entries()) state.log = [`entry ${index} ${'. '.repeat(100)}`];
    for (const { state } of failing) state.log = [`% Cannot read ${state.log[0]}`];
    await Promise.all(down.map(({ server }) => server.close()));

    const result = await unasked(fleet('campus', 'show logging'));
    expect(result).toContain('[Shortened from');
    expect(result).toContain('120 nodes: 50 succeeded, 60 failed, 10 gave no answer');
    expect(result).toContain(names(failing));
    // The errors differ by port, and are still one group.
    expect(result).toContain(`## No answer from 10 nodes: ${names(down)}\nCannot reach <node> at <address>`);
  });
});

test('a heavy read needs approval on six nodes, and not on five', async () => {
  const switches = await addSite('heavy', 6);
  const commands = ['show tech-support'];
  const five = switches.slice(0, 5).map(({ name }) => name);
  expect(await unasked(call('execute-fleet-command', { nodes: five, commands }))).toContain('5 nodes:');

  const task = await start(fleet('heavy', ...commands));
  const approval = await task.approval();
  expect(approval).toMatchObject({ reason: expect.stringContaining('6 nodes at once') });
  expect(switches[5].server.logins).toEqual([]);
  await nocturne.approve(approval);
  expect((await task.results())[0]).toContain('6 nodes:');
});

test('a node of unknown platform is listed and sent nothing', async () => {
  const [{ parentId }] = await addSite('mixed', 2);
  const { server } = await nocturne.addHost('stranger', { parentId, platform: undefined });
  expect(await unasked(fleet('mixed', NTP))).toContain('stranger\nNot asked: its platform is not known');
  expect(server.logins).toEqual([]);
});

test('a rotated password is tried on three nodes, and all the nodes are listed', async () => {
  const switches = await addSite('rotated', 20);
  for (const { server } of switches) server.account.password = 'another one';
  const result = await unasked(fleet('rotated', NTP));
  expect(switches.flatMap(({ server }) => server.logins)).toHaveLength(3);
  expect(result).toMatch(/status="error".*20 gave no answer\. 2 distinct results/s);
  for (const { name } of switches) expect(result).toContain(name);
  expect(await nocturne.db.column`select title from messages`).toContain(
    'The SSH credential of rotated is suspended',
  );
});

test('a rotated enable password is tried on three nodes, and does not suspend the login', async () => {
  const enablePassword = 'stale-enable-55';
  const switches = await addSite('enabling', 12, { enablePassword: 'another one' }, { enablePassword });
  expect(await unasked(fleet('enabling', NTP))).toContain('12 gave no answer');
  expect(switches.filter(({ server }) => server.commands.includes(enablePassword))).toHaveLength(3);
  expect(await nocturne.db.column`select title from messages`).toContain(
    'The enable password of enabling is suspended',
  );

  const { id, name, server } = await nocturne.addHost();
  server.account.username = 'enabling';
  const login = { ...switches[0].server.account, port: server.port, enablePassword };
  await nocturne.ok(nocturne.admin.patch(`/v1/objects/${id}`, { ssh: login }));
  expect(await unasked(ssh(name, 'uptime'))).toContain('status="done"');
});

describe('grouping', () => {
  const results = (status, texts: Record<string, string>) =>
    Object.entries(texts).map(([name, text], id) => ({ target: { id, name }, status, text }));

  test('a node is no odd one out for being the server that all of them name', () => {
    const text = 'ntp server core1';
    expect(summariseResults(results('ok', { core1: text, sw1: text }))).toContain(
      `2 nodes: core1, sw1\n${text}`,
    );
  });

  test('outputs that differ by an address stay apart', () => {
    const outputs = { sw1: 'logging at 192.0.2.1:514', sw2: 'logging at 192.0.2.2:514' };
    expect(summariseResults(results('ok', outputs))).toContain('2 distinct results');
  });

  test('errors are grouped by cause, whatever the address', () => {
    const summary = summariseResults(
      results('unreached', {
        a: 'Cannot reach a at 192.0.2.1:22: connect ECONNREFUSED 192.0.2.1:22',
        b: 'Cannot reach b at [2001:db8::1]:2222: connect ECONNREFUSED 2001:db8::1:2222',
        c: 'Cannot reach c at c.example.net:22: getaddrinfo ENOTFOUND c.example.net',
        d: 'Cannot reach d at other.example.net:22: getaddrinfo ENOTFOUND other.example.net',
      }),
    );
    expect(summary).toMatch(/a, b\n.*ECONNREFUSED <address>\n\n.*c, d\n.*ENOTFOUND <address>$/);
  });
});

test("a read's exit status is an answer, on one node and on many", async () => {
  const hosts = [await nocturne.addHost(), await nocturne.addHost()];
  for (const { host } of hosts) host.breakNginx();
  const command = 'systemctl is-active nginx';
  expect(await unasked(ssh(hosts[0]!.name, command))).toMatch(/status="done".*\[Exit status 3\]/s);
  const nodes = hosts.map(({ name }) => name);
  expect(await unasked(call('execute-fleet-command', { nodes, commands: [command] }))).toContain(
    '2 nodes: 2 answered (2 with a non-zero exit status), 0 failed',
  );
});
