import { Screen } from '../../core/devices/terminal/screen';
import { definitionOf } from '../../core/platforms';
import { link, open, scriptedSession } from './support';

test.concurrent.each([
  ['vrp', '<agg-7#hall>'],
  ['vrp', '<R&D-sw1>'],
  ['vrp', '<agg(7F)>'],
  ['vrp', '<核心交换机>'],
  ['ios', 'Hall Switch#'],
  ['ios', 'agg(7F)#'],
  ['eos', 'sw(vrf:MGMT)#'],
  ['eos', 'sw(s1)(vrf:MGMT)#'],
  ['nxos', 'sw(standby)# '],
  ['nxos', 'sw%management# '],
  ['junos', 'a@b.example@r1> '],
  ['junos', 'CORP\\ann@r1> '],
  ['routeros', '[a@b.example@Hall [2]] > '],
  ['exos', '* Slot-1 Hall Stack.1 # '],
])('%s is at home at %j', async (platform, prompt) => {
  const replies = { 'show clock': `show clock\r\nnoon\r\n${prompt}` };
  const { run, terminal, typed } = await scriptedSession(platform, { prompt, replies });
  expect((await run('show clock')).output).toBe('noon');
  expect(terminal.reusable).toBe(true);
  expect(typed).not.toContain('end\n');
});

test.each([
  'sw(vrf:MGMT)(config)#',
  'sw(s1)(vrf:MGMT)(config-if-Et1)#',
  'sw(config)(vrf:MGMT)#',
  'r1(dhcp-config)#',
])('%j is a configuration mode', (prompt) => {
  expect([
    definitionOf('eos').cli.prompt.test(prompt),
    definitionOf('eos').cli.submode.prompt.test(prompt),
  ]).toEqual([true, true]);
});

test('a session whose VRF was changed is not used again', async () => {
  const replies = { 'cli vrf MGMT': 'cli vrf MGMT\r\nsw(vrf:MGMT)#' };
  const { run, terminal } = await scriptedSession('eos', { prompt: 'sw#', replies });
  expect((await run('cli vrf MGMT')).ok).toBe(true);
  expect(terminal.reusable).toBe(false);
});

test.concurrent.each([
  'ops@web1:~> ',
  'ops@web1 ~> ',
  'web1:~> ',
  '➜  ~ ',
  '~/src\r\n❯ ',
  '┌──(ops㉿web1)-[~]\r\n└─$ ',
])('%j is a Unix shell', async (prompt) => {
  expect((await scriptedSession(null, { prompt })).terminal.platform).toBe('linux');
});

describe('cursor codes', () => {
  test.each([
    ['a redraw in place', 'sw1#\x1b[24;1Hsw1#\x1b[24;5H', ['sw1#']],
    [
      'a prompt below a banner',
      '\x1b[2;1HWelcome to the switch\x1b[5;1Hsw1#',
      ['Welcome to the switch', 'sw1#'],
    ],
    ['a clock beside the prompt', 'sw1#\x1b7\x1b[1;70H03:02\x1b8', ['sw1#']],
    ['a question about the size', '\x1b[s\x1b[999;999H\x1b[6n\x1b[usw1#', ['sw1#']],
    ['the code for a new line', 'one\x1bEsw1#', ['one', 'sw1#']],
    ['a deleted character', 'sww1#\x1b[4D\x1b[P', ['sw1#']],
    ['a title for tmux', '\x1bkweb1\x1b\\sw1#', ['sw1#']],
  ])('%s', (_, bytes, expected) => {
    const lines = [];
    const screen = new Screen((line) => lines.push(line));
    screen.write(Buffer.from(bytes));
    expect([...lines, screen.tail]).toEqual(expected);
  });

  test.concurrent('a prompt that is always drawn twice is found', async () => {
    const prompt = 'sw1#\x1b[24;1Hsw1#';
    const replies = { 'show clock': `show clock\r\nnoon\r\n${prompt}` };
    const { run } = await scriptedSession('ios', { prompt, replies }, { sizes: [1] });
    expect((await run('show clock')).output).toBe('noon');
  });
});

describe('a login that finds no prompt quotes the last line', () => {
  test.concurrent('at an unknown prompt', async () => {
    await expect(scriptedSession('ios', { prompt: 'menu => ' })).rejects.toThrow(
      'The device shows no prompt that Nocturne knows. Its last line was "menu =>".',
    );
  });

  test.concurrent('when the device hangs up, but never the password', async () => {
    const { client, device } = link();
    device.write('Password: ');
    device.once('data', (keys) => device.end(`no account for ${keys}`));
    await expect(open(client, 'ios', { password: 'hunter2' })).rejects.toThrow(
      'The device closed the session. Its last line was "no account for [password]".',
    );
  });

  test.concurrent('but a device that is only slow is waited for', async () => {
    const { client, device } = link();
    device.write('Checking your account');
    device.once('data', () => {
      device.write('\r\n');
      setTimeout(() => {
        device.write('sw1#');
        device.on('data', (keys) => device.write(`${keys.toString().trim()}\r\nsw1#`));
      }, 600);
    });
    expect((await open(client, 'ios')).platform).toBe('ios');
  });
});
