import fc from 'fast-check';
import { Screen } from '../../core/devices/terminal/screen';
import { link, open, scriptedSession, signal } from './support';

const LOG = '*Mar  1 00:10:02.113: %LINK-3-UPDOWN: Interface Gi0/2, changed state to down';
const LONG = `show ip route vrf customers-east 198.51.100.0 255.255.255.0 longer-prefixes | include via`;
const ios = (replies, more = {}) => scriptedSession('ios', { prompt: 'sw1#', replies, ...more });

describe('output is clean', () => {
  test.concurrent.each([
    ['no echo', 'show clock', ['one\r\ntwo\r\nsw1#']],
    [
      'a log line before the echo',
      'show clock',
      [`\r\n${LOG}\r\nsw1#`, 600, 'show clock\r\none\r\ntwo\r\nsw1#'],
    ],
    ['a log line inside the echo', 'show clock', [`show c\r\n${LOG}\r\nlock\r\none\r\ntwo\r\nsw1#`]],
    ['a log line after the prompt', 'show clock', [`show clock\r\none\r\ntwo\r\nsw1#\r\n${LOG}\r\n`]],
    ['a log line on the prompt', 'clear arp', [`clear arp\r\none\r\ntwo\r\nsw1#${LOG}\r\n`]],
    [
      "FRR's warning about a slow command",
      'traceroute r2',
      ['traceroute r2\r\none\r\ntwo\r\nsw1# 2026/03/01 03:02:11 [ABCDE-12345][EC 1] STARVATION: task\r\n'],
    ],
    ['a prompt printed twice', 'clear arp', ['clear arp\r\none\r\ntwo\r\nsw1# sw1# ']],
    ['a wrapped echo', LONG, [`${LONG.slice(0, 70)}\r\n${LONG.slice(70)}\r\none\r\ntwo\r\nsw1#`]],
    ['a wrap by carriage return', LONG, [`${LONG.slice(0, 70)} \r${LONG.slice(70)}\r\none\r\ntwo\r\nsw1#`]],
    [
      'a scrolled echo',
      LONG,
      [`${LONG.slice(0, 60)}${'\b'.repeat(60)}$${LONG.slice(-59)}\r\none\r\ntwo\r\nsw1#`],
    ],
    ['a repainted echo', 'show clock', ['show clock\r\nsw1#show clock\r\none\r\ntwo\r\nsw1#']],
    [
      'colours and a title',
      'show clock',
      ['show clock\r\n\x1b[1;31mone\x1b[0m\r\n\x1b]0;x\x07two\r\n\x1b(Bsw1#'],
    ],
    ['a prompt on the last line', 'show clock', ['show clock\r\none\r\ntwosw1#']],
  ])('with %s', async (_, command, reply) => {
    const sessions = [undefined, [1]].map(async (sizes) => {
      const { run } = await ios(
        { [command]: reply, 'show users': 'show users\r\nnobody\r\nsw1#' },
        { sizes },
      );
      expect(await run(command)).toEqual({ ok: true, output: 'one\ntwo', truncated: false });
      expect((await run('show users')).output).toBe('nobody');
    });
    await Promise.all(sessions);
  });

  test.concurrent.each(['sw1#', 'sw1(config)#', 'core-2#', ' --More--', 'Proceed? [confirm]', 'Password:'])(
    'when a packet of output ends at %j',
    async (line) => {
      const { run, terminal } = await ios({
        'show run': [`show run\r\none\r\n${line}`, 30, '\r\ntwo\r\nsw1#'],
      });
      expect((await run('show run')).output).toBe(`one\n${line}\ntwo`);
      expect(terminal.reusable).toBe(true);
    },
  );

  test.concurrent('when it holds the prompt many times in a row', async () => {
    const pasted = ['sw1#', '\r\none\r\nsw1#\r\nsw1#', 30, '\r\ntwo\r\nsw1#'];
    const { run } = await ios({ 'more notes': ['more notes\r\n', ...pasted] });
    expect((await run('more notes')).output).toBe('sw1#\none\nsw1#\nsw1#\ntwo');
  });

  test.concurrent('when half a log line came before the command', async () => {
    const { run, device } = await ios({ 'show clock': `${LOG.slice(40)}\r\nshow clock\r\none\r\nsw1#` });
    await new Promise((resolve) => device.write(`\r\n${LOG.slice(0, 40)}`, resolve));
    await new Promise(setImmediate);
    expect((await run('show clock')).output).toBe('one');
  });

  test.concurrent('when RouterOS paints the echo and the prompt twice', async () => {
    const prompt = '[admin@r 1] > ';
    const replies = { '/export': ['/export\r\n', prompt, 30, `/export\r\none\r\n${prompt}\r\n${prompt}`] };
    const { run } = await scriptedSession('routeros', { prompt, replies });
    expect((await run('/export')).output).toBe('one');
    expect((await run('/export')).output).toBe('one');
  });

  test.concurrent('when someone else renames the device', async () => {
    let prompt = 'sw1#';
    const { run, terminal } = await ios({
      '': () => `\r\n${prompt}`,
      'show clock': 'show clock\r\none\r\nedge#',
    });
    prompt = 'edge#';
    expect((await run('show clock')).output).toBe('one');
    expect(terminal.reusable).toBe(false);
  });

  test.concurrent('when the account may not turn paging off', async () => {
    const erase = `${'\b'.repeat(9)}${' '.repeat(9)}${'\b'.repeat(9)}`;
    const replies = {
      'terminal length 0': 'Command authorization failed.\r\nsw1>',
      'show version': 'one\r\n --More-- ',
      ' ': `${erase}two\r\nsw1>`,
    };
    const { run, terminal } = await scriptedSession('ios', { prompt: 'sw1>', replies, sizes: [1] });
    expect(await run('show version')).toEqual({ ok: true, output: 'one\ntwo', truncated: false });
    expect(terminal.privileged).toBe(false);
  });
});

describe('errors', () => {
  test.concurrent.each([
    [true, 'show logging', `${LOG}\r\n%SYS-5-CONFIG_I: Configured\r\nx\r\n% Invalid input detected`],
    [
      true,
      'spanning-tree portfast',
      '%Warning: portfast should only be enabled on ports connected to one host',
    ],
    [false, 'ip address 192.0.2.1 255.255.255.0', '% 192.0.2.0 overlaps with Vlan1'],
    [false, 'show tech', 'Command authorization failed.'],
  ])('ok is %s for %s', async (ok, command, printed) => {
    const { run } = await ios({ [command]: `${command}\r\n${printed}\r\nsw1#` });
    expect((await run(command)).ok).toBe(ok);
  });

  test.concurrent('a timeout throws with what was printed', async () => {
    const { run, terminal } = await ios({ 'show tech': 'show tech\r\nhalf of it\r\n' });
    await expect(run('show tech', { timeoutMs: 1000 })).rejects.toMatchObject({
      reason: 'timeout',
      partialOutput: expect.stringContaining('half of it'),
    });
    expect(terminal.reusable).toBe(false);
    await expect(run('show clock')).rejects.toThrow('Nothing was sent');
  });

  test.concurrent('a ping fails when the session has gone', async () => {
    const { terminal, device } = await ios({});
    device.end();
    await expect(terminal.ping(signal)).rejects.toThrow(/closed/);
  });

  test.concurrent('no line is typed into a Unix shell', async () => {
    const replies = { 'start shell': 'start shell\r\n% ' };
    const { run, typed } = await scriptedSession('junos', { prompt: 'admin@r1> ', replies });
    expect((await run('start shell\nshow version')).ok).toBe(false);
    expect(typed.at(-1)).toBe('start shell\n');
  });

  test('a login can be cancelled, which closes the stream', async () => {
    const { client } = link();
    const stop = new AbortController();
    const opening = open(client, 'ios', { signal: stop.signal });
    stop.abort();
    await expect(opening).rejects.toMatchObject({ reason: 'cancelled' });
    expect(client.destroyed).toBe(true);
  });
});

describe('size', () => {
  test('a pager that never ends is cut off', async () => {
    const page = `${'é'.repeat(39)}\r\n`.repeat(23);
    const { run, terminal } = await ios({
      'show log': `${page} --More-- `,
      ' ': `\r\x1b[K${page} --More-- `,
    });
    const result = await run('show log', { maxBytes: 1001 });
    expect(result).toMatchObject({ ok: true, truncated: true, output: expect.stringMatching(/^[é\n]+$/) });
    expect(result.output.split('\n')).toEqual(Array(12).fill('é'.repeat(39)));
    expect(terminal.reusable).toBe(false);
  });

  test('a write that prints too much is not interrupted', async () => {
    const { run, typed } = await ios(
      { 'install all': `${'copying\r\n'.repeat(9000)}sw1#` },
      { sizes: [999] },
    );
    expect(await run('install all', { maxBytes: 7 })).toEqual({
      ok: true,
      output: 'copying',
      truncated: true,
    });
    expect(typed).not.toContain('\x03');
  });

  test('an error past the size limit still counts', async () => {
    const { run } = await ios({ 'install all': `${'copying\r\n'.repeat(9000)}%Error writing\r\nsw1#` });
    expect(await run('install all', { maxBytes: 7 })).toMatchObject({ ok: false, truncated: true });
  });

  test('several megabytes arrive whole', async () => {
    const text = ' ip prefix-list customers seq 5 permit 198.51.100.0/24\n'.repeat(80_000).trimEnd();
    const { run } = await ios({ 'show run': `show run\r\n${text}\r\nsw1#` }, { sizes: [1400] });
    expect((await run('show run', { maxBytes: 1e7 })).output === text).toBe(true);
  });
});

test('the screen shows the same lines however the bytes are split, and no control characters', () => {
  const piece = fc.constantFrom(
    '\x1b',
    '[',
    ']',
    '3',
    'D',
    'K',
    'C',
    'm',
    '\x07',
    '\b',
    '\r',
    '\n',
    'é',
    '🛰',
    ' ',
  );
  const render = (packets) => {
    const lines = [];
    const screen = new Screen((line) => lines.push(line));
    for (const packet of packets) screen.write(packet);
    return [...lines, screen.tail];
  };
  const property = fc.property(fc.string({ unit: piece, maxLength: 60 }), (text) => {
    const bytes = Buffer.from(text);
    expect(render([...bytes].map((byte) => Buffer.of(byte)))).toEqual(render([bytes]));
    expect(render([bytes]).join('')).not.toMatch(/[\p{Cc}\ufffd]/u);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
