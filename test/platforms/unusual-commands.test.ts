import { validateCommand } from '../../core/devices/validate-command';
import { definitionOf } from '../../core/platforms';
import { createNetworkDevice } from '../../lab/network';
import { eventually } from '../support/eventually';
import { labSession, limits, link, open, scriptedSession } from './support';

describe('endless commands', () => {
  test.each([
    [true, 'frr', 'ping 192.0.2.1'],
    [true, 'junos', 'ping 192.0.2.1 routing-instance rapids'],
    [false, 'junos', 'ping 192.0.2.1 count 20'],
    [false, 'junos', 'ping rapid 192.0.2.1'],
    [true, 'junos', 'run monitor traffic interface ge-0/0/0'],
    [false, 'junos', 'monitor traffic interface ge-0/0/0 count 10'],
    [true, 'junos', 'show bgp summary | refresh 1'],
    [true, 'routeros', '/ping 192.0.2.1'],
    [false, 'routeros', '/ping 192.0.2.1 count=3'],
    [true, 'routeros', '/log print follow-only'],
    [true, 'eos', 'tcpdump interface Ethernet1'],
    [true, 'nxos', 'ping 192.0.2.1 count unlimited'],
    [false, 'nxos', 'ping 192.0.2.1'],
    [true, 'exos', 'ping continuous 192.0.2.1'],
    [false, 'junos', 'set system login message "a | refresh"'],
    [false, 'routeros', '/system note set note="print follow up"'],
  ])('endless is %s on %s for %j', (expected, platform, command) => {
    expect(definitionOf(platform).cli.endless.test(command)).toBe(expected);
  });

  test.concurrent('one is stopped, and gives what it printed and its totals', async () => {
    const replies = { 'ping r2': 'ping r2\r\nreply 1\r\nreply 2\r\n', '\x03': '^C\r\n2 received\r\nr1> ' };
    const { run } = await scriptedSession('junos', { prompt: 'r1> ', replies });
    expect(await run('ping r2')).toEqual({
      ok: true,
      stopped: true,
      truncated: false,
      output: 'reply 1\nreply 2\n^C\n2 received',
    });
  });

  test.concurrent('one that ends by itself is not marked as stopped', async () => {
    const replies = { 'ping r2': 'ping r2\r\nping: r2: Name or service not known\r\nr1# ' };
    const { run } = await scriptedSession('frr', { prompt: 'r1# ', replies });
    expect(await run('ping r2')).toMatchObject({ ok: false, stopped: undefined });
  });
});

test.concurrent('what a long command has printed can be read while it runs', async () => {
  const { run, device } = await scriptedSession('ios', {
    prompt: 'sw1#',
    replies: { 'install all': 'install all\r\nstep 1\r\nste' },
  });
  let soFar: () => string;
  const running = run('install all', { timeoutMs: undefined, onStart: (read) => (soFar = read) });
  await eventually(() => soFar() === 'step 1');
  device.write('p 2\r\nsw1#');
  expect((await running).output).toBe('step 1\nstep 2');
});

describe('text that is not ASCII', () => {
  const command = 'configure terminal\ninterface Gi0/1\ndescription 机房 Узел č\nend';

  test('may be approved, unless it is invisible', () => {
    expect(() => validateCommand('ios', command)).not.toThrow();
    for (const char of ['\x85', '\u2028', '\u202e', '\ud800']) {
      expect(() => validateCommand('ios', `description a${char}b`)).toThrow('control key');
    }
  });

  test.concurrent('is typed on a device that shows it unchanged', async () => {
    const { run } = await labSession('ios');
    expect((await run(command)).ok).toBe(true);
    expect((await run('show running-config')).output).toContain('description 机房 Узел č\n');
  });

  test.concurrent('is not typed on a seven-bit line, where a byte of it would be Enter', async () => {
    const device = createNetworkDevice('ios', { hostname: 'sw1' });
    const wires = link();
    const push = wires.device.push.bind(wires.device);
    wires.device.push = (bytes) => push(bytes?.map((byte) => byte & 0x7f));
    device.attach(wires.device);
    const terminal = await open(wires.client, 'ios');
    const before = device.received.length;
    expect(await terminal.run(command, limits)).toMatchObject({
      ok: false,
      output: expect.stringMatching(/Nothing was sent.* 机 房 У/),
    });
    expect(device.received.slice(before)).toEqual(['terminal exec-character-bits 8']);
  });
});
