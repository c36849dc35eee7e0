import { loginName } from '../../core/devices/terminal';
import { createNetworkDevice } from '../../lab/network';
import { eventually } from '../support/eventually';
import { connect, labSession, link, scriptedSession } from './support';

describe('banners', () => {
  test.concurrent.each(['Router#', 'Authorised>', '<moo>', '#\r\n#', '#####', 'Last login:', 'costs 5$'])(
    'a pause after %j does not make it the prompt',
    async (line) => {
      const greeting = [`Welcome\r\n${line}`, 250, '\r\nGoodbye\r\nsw1#'];
      const replies = { 'show clock': 'show clock\r\nnoon\r\nsw1#' };
      const { run, terminal } = await scriptedSession('ios', { greeting, prompt: 'sw1#', replies });
      expect((await run('show clock')).output).toBe('noon');
      expect(terminal.reusable).toBe(true);
    },
  );

  test.concurrent.each([
    'The password needs to be changed. Change now? [Y/N]: ',
    'Warning: There are security risks in the configuration file. Save it? [Y/N]:',
  ])('the offer %j is declined', async (greeting) => {
    const { typed } = await scriptedSession('vrp', { greeting, prompt: '<sw1>' });
    expect(typed[0]).toBe('N\n');
  });

  test.concurrent('an unknown question is left to a person', async () => {
    const greeting = 'Would you like to enter the initial configuration dialog? [yes/no]: ';
    await expect(scriptedSession('ios', { greeting, prompt: 'sw1#' })).rejects.toThrow(
      'A person must answer',
    );
  });
});

describe('enable', () => {
  test.concurrent('raises the privilege', async () => {
    const { terminal, run } = await labSession(
      'ios',
      { enablePassword: 'up' },
      { enablePassword: 'up' },
      [1],
    );
    expect(terminal.privileged).toBe(true);
    expect((await run('show run')).ok).toBe(true);
  });

  test.concurrent('a wrong password is refused, and tried once', async () => {
    const replies = { enable: 'enable\r\nPassword: ', wrong: jest.fn(() => '\r\nPassword: ') };
    const opening = scriptedSession('ios', { prompt: 'sw1>', replies }, { enablePassword: 'wrong' });
    await expect(opening).rejects.toMatchObject({
      name: 'Refusal',
      message: 'The device refused the enable password',
    });
    expect(replies.wrong).toHaveBeenCalledTimes(1);
  });

  test.concurrent('the password is not typed unless it is asked for', async () => {
    const replies = { enable: 'enable\r\n% Error in authentication.\r\nsw1>', up: jest.fn() };
    const opening = scriptedSession('ios', { prompt: 'sw1>', replies }, { enablePassword: 'up' });
    await expect(opening).rejects.toThrow('refused enable');
    expect(replies.up).not.toHaveBeenCalled();
  });

  test.concurrent.each(['ios', 'eos'])('without a password, %s stays unprivileged', async (platform) => {
    const { terminal, run } = await labSession(platform, { enablePassword: 'up' });
    expect(terminal.privileged).toBe(false);
    expect((await run('show version')).ok).toBe(true);
  });
});

describe('platforms', () => {
  test.concurrent.each(['ops@web1:~$ ', '[root@web1 ~]# ', 'bash-5.2# ', '$ ', '~ # ', 'web1:~# ', 'web1# '])(
    '%j is a Unix shell',
    async (prompt) => {
      const replies = { 'show version': `sh: show: not found\r\n${prompt}` };
      const { terminal } = await scriptedSession(null, { prompt, replies });
      expect(terminal.platform).toBe('linux');
    },
  );

  test.concurrent('an unknown one is not guessed', async () => {
    await expect(scriptedSession(null, { prompt: 'fw1#' })).rejects.toThrow('not recognised');
  });

  test.concurrent('the wrong one is named', async () => {
    await expect(scriptedSession('vrp', { prompt: 'sw1#' })).rejects.toThrow('is not a prompt of vrp');
  });

  test('RouterOS gets its terminal settings in the user name', () => {
    expect([loginName('routeros', 'noc'), loginName('routeros', 'noc+ct'), loginName('ios', 'noc')]).toEqual([
      'noc+ct511w4098h',
      'noc+ct',
      'noc',
    ]);
  });
});

describe('console ports', () => {
  const viaConsole = { consoleServer: true };

  async function leftAt(platform, keys) {
    const device = createNetworkDevice(platform, { hostname: 'sw1', console: {} });
    const earlier = link();
    device.attach(earlier.device);
    earlier.client.write(`\r${keys}`);
    await new Promise((resolve) => earlier.client.once('data', resolve));
    return device;
  }

  test.concurrent('a silent port is woken, logged in to, and logged out of', async () => {
    const options = { console: { password: 'pw' } };
    const { device, run, terminal } = await labSession('ios', options, {
      ...viaConsole,
      password: 'pw',
      platform: null,
    });
    expect((await run('show version')).output).toContain('Cisco IOS');
    terminal.close();
    await eventually(() => device.received.at(-1) === 'exit');
  });

  test.concurrent('a refused login is not tried again', async () => {
    const device = createNetworkDevice('ios', { hostname: 'sw1', console: { password: 'pw' } });
    await expect(connect(device, { ...viaConsole, password: 'no' })).rejects.toMatchObject({
      kind: 'unauthenticated',
    });
    expect(device.received).toEqual(['admin']);
  });

  test.concurrent.each([
    ['ios', 'reload\r'],
    ['ios', 'conf t\rint gi0/1\rshutdown'],
    ['ios', 'show run\r'],
    ['junos', 'configure\r'],
    ['vrp', 'system-view\rinterface GE1/0/1\r'],
  ])('nothing is confirmed on %s left at %j', async (platform, keys) => {
    const device = await leftAt(platform, keys);
    const before = structuredClone(device.state.running);
    const { terminal } = await connect(device, viaConsole);
    expect(device.state).toMatchObject({ reloads: 0, running: before });
    expect(terminal.reusable).toBe(true);
  });

  test.concurrent('uncommitted work on the console is not touched', async () => {
    const device = await leftAt('junos', 'configure\rset system host-name theirs\r');
    await expect(connect(device, viaConsole)).rejects.toThrow('uncommitted');
    expect(device.state.candidate.hostname).toBe('theirs');
  });
});
