import { parseCommand } from '../../core/devices/terminal';
import { connect, labSession, scriptedSession } from './support';

describe('questions', () => {
  test.concurrent.each([
    'Delete flash:/old.bin? [confirm]',
    'Continue? [Y/N] :',
    'Do you want to continue? (y/n)  [n]',
    'Do you want to delete "x" ? (yes/no/abort)   [y]',
    'System configuration has been modified. Save? [yes/no]:',
    'Destination filename [startup-config]?',
    'Protocol [ip]:',
    'Name of the new key:',
  ])('%s is returned unanswered', async (question) => {
    const replies = { act: `act\r\n${question} `, '\x03': [] };
    const { run, typed } = await scriptedSession('ios', { prompt: 'sw1#', replies });
    const result = await run('act\nshow clock');
    expect(result).toMatchObject({
      ok: false,
      question,
      output: expect.stringContaining('Not sent: line 2'),
    });
    expect(typed.slice(typed.indexOf('act\n'))).toEqual(['act\n', '\x03']);
  });

  test.concurrent('a pause after a colon gets no answer', async () => {
    const { run, typed } = await scriptedSession('ios', {
      prompt: 'sw1#',
      replies: { act: 'act\r\nVerifying:' },
    });
    expect((await run('act\n@answer y')).ok).toBe(false);
    expect(typed.join('')).not.toContain('y');
  });

  test.concurrent.each([
    ['@answer', '\n', []],
    ['@answer yes', 'y', []],
    ['@answer n', 'n', ['old.bin']],
  ])('%s is one key at [confirm]', async (answer, key, files) => {
    const { device, run, typed, terminal } = await labSession('ios');
    expect((await run(`delete flash:old.bin\n${answer}`)).ok).toBe(true);
    expect(typed.at(-1)).toBe(key);
    expect(device.state.files).toEqual(files);
    expect(terminal.reusable).toBe(true);
  });

  test.concurrent('an answer is never sent as a command', async () => {
    const { device, run } = await labSession('eos');
    const result = await run('delete flash:old.bin\n@answer reload\nshow version');
    expect(result).toMatchObject({ ok: true, output: expect.stringMatching(/Arista.*Line 2 was skipped/s) });
    expect(device.received).not.toContain('reload');
  });
});

describe('several lines', () => {
  test.concurrent('stop at the first error, and say how far they got', async () => {
    const { device, run, terminal } = await labSession('ios', {
      hostname: 'a-name-of-more-than-twenty-letters',
    });
    const result = await run('conf t\r\nint gi0/2\r\n\r\n descripton x\r\n shutdown\r\nend');
    expect(result.ok).toBe(false);
    expect(result.output).toContain('Sent up to and including line 4. Not sent: line 5 onwards.');
    expect(device.received.slice(-2)).toEqual(['descripton x', 'end']);
    expect(terminal.reusable).toBe(true);
  });

  test.concurrent.each(['terminal length 24', 'disable'])(
    'the session is not used again after %s',
    async (line) => {
      const { run, terminal } = await labSession('ios');
      await run(line);
      expect(terminal.reusable).toBe(false);
    },
  );
});

describe('uncommitted configuration', () => {
  const junos = 'configure\nset interfaces ge-0/0/1 disable';
  const vrp = 'system-view\ninterface GE1/0/1\nshutdown';

  test.concurrent.each([
    ['junos', junos],
    ['junos', `${junos}\ncommit check`],
    ['junos', `${junos}\nset nonsense\ncommit`],
    ['junos', `${junos}\nexit\n@answer yes`],
    ['vrp', vrp],
    ['vrp', `${vrp}\nreturn`],
  ])('is discarded and reported on %s: %j', async (platform, command) => {
    const { device, run } = await labSession(platform);
    const before = structuredClone(device.state.running);
    expect(await run(command)).toMatchObject({
      ok: false,
      output: expect.stringMatching(/Not applied.*discarded/),
    });
    expect(device.state.running).toEqual(before);
    expect(device.state.candidate).toBeUndefined();
  });

  test.concurrent('is discarded after a timeout', async () => {
    const replies = {
      configure: 'configure\r\n[edit]\r\nu@r# ',
      'commit check': 'commit check\r\n',
      '\x03': '\r\nu@r# ',
      top: 'top\r\nu@r# ',
      'show | compare': () => {
        replies[''] = '\r\nu@r# ';
        return 'show | compare\r\n+ disable;\r\nu@r# ';
      },
      'rollback 0': 'rollback 0\r\nload complete\r\nu@r# ',
    };
    const { run, typed } = await scriptedSession('junos', { prompt: 'u@r> ', replies });
    await expect(run('configure\ncommit check', { timeoutMs: 1500 })).rejects.toMatchObject({
      partialOutput: expect.stringContaining('have been discarded'),
    });
    expect(typed).toContain('rollback 0\n');
  });

  test.concurrent('of someone else is neither committed nor discarded', async () => {
    const { device } = await labSession('junos');
    const theirs = { ...structuredClone(device.state.running), hostname: 'theirs' };
    device.state.candidate = structuredClone(theirs);
    const { run } = await connect(device);
    expect(await run(`${junos}\ncommit`)).toMatchObject({
      ok: false,
      output: expect.stringContaining('Someone else'),
    });
    expect(device.state.candidate).toEqual(theirs);
    expect(device.state.running.hostname).toBe('sw1');
  });

  test.concurrent('in an EOS session that was ended is reported', async () => {
    const replies = { 'configure session fix': 'configure session fix\r\nsw1(config-s-fix)#' };
    const { run } = await scriptedSession('eos', { prompt: 'sw1#', replies });
    expect(await run('configure session fix\nend')).toMatchObject({
      ok: false,
      output: expect.stringContaining('Not applied'),
    });
  });
});

describe('keystrokes', () => {
  test.each(['\r', '\t', '\b', '\x15', '\x1a', '\x1b', '\x7f', '\0', '\x85', '\u2028', 'č', '?'])(
    '%j inside a line is refused',
    (key) => {
      expect(() => parseCommand(`show clock\nshow x${key}reload`)).toThrow(/^Line 2 .* Nothing was sent/);
    },
  );

  test.each(['', ' \n', '@answer y', 'reload\n@answery'])('%j is refused', (command) => {
    expect(() => parseCommand(command)).toThrow(/empty|@answer/);
  });

  test('a refused command sends none of its lines', async () => {
    const { run, typed, terminal } = await labSession('ios');
    const before = typed.length;
    await expect(run('conf t\nhostname x?')).rejects.toMatchObject({ kind: 'invalid' });
    expect(typed).toHaveLength(before);
    expect(terminal.reusable).toBe(true);
  });
});
