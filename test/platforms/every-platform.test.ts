import fc from 'fast-check';
import { labSession } from './support';

const iosLike = {
  config: 'show running-config',
  shut: 'conf t\nrouter bgp 64500\nneighbor 198.51.100.2 shutdown',
  restore: 'configure terminal\nrouter bgp 64500\nno neighbor 198.51.100.2 shutdown\nend',
  rename: 'conf t\nhostname edge-9\nend',
  log: 'show logging',
  filtered: 'sh run | i ntp',
  reboot: 'reload',
};
const neighbor = 'protocols bgp group transit neighbor 198.51.100.2 shutdown';
const CASES = {
  ios: iosLike,
  nxos: iosLike,
  eos: iosLike,
  frr: { ...iosLike, reboot: undefined },
  junos: {
    config: 'show configuration',
    shut: `configure\nset ${neighbor}\ncommit`,
    restore: `configure exclusive\ndelete ${neighbor}\ncommit and-quit`,
    rename: 'configure\nset system host-name edge-9\ncommit',
    log: 'show log messages',
    filtered: 'show configuration | display set | match ntp',
    reboot: 'request system reboot',
  },
  vrp: {
    config: 'display current-configuration',
    shut: 'system-view\nbgp 64500\npeer 198.51.100.2 ignore\ncommit',
    restore: 'sys\nbgp 64500\nundo peer 198.51.100.2 ignore\ncommit\nreturn',
    rename: 'system-view\nsysname edge-9\ncommit',
    log: 'display logbuffer',
    filtered: 'dis cur | inc ntp',
    reboot: 'reboot',
  },
  routeros: {
    config: '/export',
    shut: '/routing bgp connection\ndisable transit',
    restore: '/routing/bgp/connection enable transit',
    rename: '/system identity set name=edge-9',
    log: '/log print',
    filtered: '/system ntp client servers print without-paging',
    reboot: '/system reboot',
  },
  exos: {
    config: 'show configuration',
    shut: 'disable bgp neighbor 198.51.100.2',
    restore: 'enable bgp neighbor 198.51.100.2',
    rename: 'configure snmp sysname edge-9',
    log: 'show log',
    filtered: 'show conf | include 192.0',
    reboot: 'reboot',
  },
};

describe.each(Object.entries(CASES))('%s', (platform, commands) => {
  test.concurrent('is detected, with no command but show version', async () => {
    const [told, detected] = await Promise.all([
      labSession(platform),
      labSession(platform, {}, { platform: null }),
    ]);
    expect(detected.terminal.platform).toBe(platform);
    const others = (session) => session.device.received.filter((line) => line && line !== 'show version');
    expect(others(detected)).toEqual(others(told));
  });

  test.concurrent('a change takes effect, and the session is brought home', async () => {
    const { device, terminal, run } = await labSession(platform, {}, {}, [3, 1]);
    expect(await run(commands.shut)).toMatchObject({ ok: true });
    expect(device.state.running.bgpNeighbor.shutdown).toBe(true);
    expect(terminal.reusable).toBe(true);
    expect(await run(commands.restore)).toMatchObject({ ok: true });
    expect(device.state.running.bgpNeighbor.shutdown).toBe(false);
    expect((await run(commands.log)).output.split('\n')).toHaveLength(4);
    expect((await run(commands.filtered)).output).toMatch(/^(ADDRESS\n)?.*192\.0\.2\.123$/);
    await terminal.ping(new AbortController().signal);
  });

  test.concurrent('a device error is a failure that spoils nothing', async () => {
    const { terminal, run } = await labSession(platform);
    expect(await run('frobnicate now')).toMatchObject({ ok: false, question: undefined });
    expect(terminal.reusable).toBe(true);
  });

  test.concurrent('a new host name is followed', async () => {
    const { terminal, run } = await labSession(platform);
    expect(await run(commands.rename)).toMatchObject({ ok: true });
    expect((await run(commands.config)).output).toContain('edge-9');
    expect(terminal.reusable).toBe(false);
  });

  test.concurrent('output is exact, paged or not, wherever bytes are split', async () => {
    const log = Array.from(
      { length: 60 },
      (_, n) => [`entry ${n} Zürich 東京 🛰`, '', '  x', 'sw1#', 'core>', '<sw1>'][n % 6],
    );
    log.push('last');
    const splits = fc.sample(fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }), {
      seed: 4,
      numRuns: 7,
    });
    const sessions = [[1], [1], ...splits].map(async (sizes, index) => {
      const { device, terminal, run } = await labSession(
        platform,
        { pagingLocked: index % 2 === 0 },
        {},
        sizes,
      );
      device.state.log = log;
      const expected = { ok: true, output: log.join('\n'), truncated: false };
      expect(await run(commands.log)).toEqual(expected);
      expect((await run(commands.filtered)).output).toMatch(/^(ADDRESS\n)?.*192\.0\.2\.123$/);
      expect(terminal.reusable).toBe(true);
    });
    await Promise.all(sessions);
  });

  if (!commands.reboot) return;

  test.concurrent('a question is returned, and only Ctrl-C follows it', async () => {
    const { device, terminal, typed, run } = await labSession(platform, {}, {}, [1]);
    const before = typed.length;
    const result = await run(`${commands.reboot}\nyes`);
    expect(result).toMatchObject({ ok: false, question: expect.stringMatching(/re(boot|load)/i) });
    expect(typed.slice(before + 1)).toEqual(['\x03']);
    expect(device.state.reloads).toBe(0);
    expect(terminal.reusable).toBe(false);
  });

  test.concurrent('an answer is given, and the lost session is an unknown outcome', async () => {
    const { device, run } = await labSession(platform);
    await expect(run(`${commands.reboot}\n@answer yes`)).rejects.toMatchObject({ reason: 'closed' });
    expect(device.state.reloads).toBe(1);
  });
});
