import { createNetworkDevice } from '../../../lab/network';
import { ssh } from '../../support/nocturne';
import { useFleet } from './support';

const { nocturne, start, unasked, approved } = useFleet();

const cisco = {
  config: 'show running-config',
  change: 'configure terminal\nrouter bgp 64500\nneighbor 198.51.100.2 shutdown\nend',
  mistake: 'show nonsense',
  dangerous: 'reload',
};
const deleted = (state) => state.files.length === 0;
const saved = (state) => state.saved.ntpServers.length === 0;

/** `asks` is a command that asks a question, and `happened` tells whether it went ahead. */
const CASES = {
  ios: { ...cisco, asks: 'delete flash:old.bin', happened: deleted },
  nxos: { ...cisco, asks: 'delete bootflash:old.bin', happened: deleted },
  eos: cisco,
  frr: { ...cisco, dangerous: 'write erase' },
  junos: {
    config: 'show configuration',
    change:
      'configure exclusive\nset protocols bgp group transit neighbor 198.51.100.2 shutdown\ncommit and-quit',
    mistake: 'show nonsense',
    dangerous: 'request system reboot',
    asks: 'request system storage cleanup',
    happened: deleted,
  },
  vrp: {
    config: 'display current-configuration',
    change: 'system-view\nbgp 64500\npeer 198.51.100.2 ignore\ncommit\nreturn',
    mistake: 'display nonsense',
    dangerous: 'reboot',
    asks: 'save',
    happened: saved,
  },
  routeros: {
    config: '/export',
    change: '/routing bgp connection\ndisable transit',
    mistake: '/ip route print',
    dangerous: '/system reboot',
    asks: '/ip ssh regenerate-host-key',
    happened: (state) => state.log.at(-1).includes('regenerated'),
  },
  exos: {
    config: 'show configuration',
    change: 'configure ntp server add 192.0.2.7\ndisable bgp neighbor 198.51.100.2',
    mistake: 'show nonsense',
    dangerous: 'reboot',
    asks: 'save configuration',
    happened: saved,
  },
};
const LAB_SECRETS = /madeUp|lab-(community|peer|vty|enable|ppp)|08701E1D5D4C53/;

describe.each(Object.entries<any>(CASES))('%s', (platform, commands) => {
  async function addNode(name: string, fields: object = { platform }) {
    const device = createNetworkDevice(platform as any, { hostname: name });
    return { ...(await nocturne.addDevice(name, device, fields)), state: device.state };
  }

  test.concurrent('reads run unasked and redacted, an error is a failure, and a dangerous command is not sent', async () => {
    const { name, server } = await addNode(`${platform}-read`);
    const task = await start(
      ...[commands.config, commands.mistake, commands.dangerous].map((text) => ssh(name, text)),
    );
    const [config, mistake, dangerous] = await task.results();
    expect(config).toMatch(/status="done".*192\.0\.2\.123/s);
    expect(config).toMatch(/\[secret:\w+\]/);
    expect(JSON.stringify(task.requests.map(({ body }) => body))).not.toMatch(LAB_SECRETS);
    expect(mistake).toContain('status="failed"');
    expect(dangerous).toContain('status="blocked"');
    expect(server.commands).not.toContain(commands.dangerous);
  });

  test.concurrent('a change of several lines waits for approval, and is typed once', async () => {
    const { name, server, state } = await addNode(`${platform}-change`);
    const task = await start(ssh(name, commands.change));
    const approval = await task.approval();
    expect(server.logins).toEqual([]);
    await nocturne.approve(approval);
    expect((await task.results())[0]).toContain('status="done"');
    expect(state.running.bgpNeighbor.shutdown).toBe(true);
    const lines = commands.change.split('\n');
    expect(server.commands.filter((line) => lines.includes(line))).toEqual(lines);
  });

  test.concurrent('with no platform set, even a read waits for approval', async () => {
    const { name } = await addNode(`${platform}-unknown`, { platform: undefined });
    const result = await approved(ssh(name, commands.config));
    expect(result).toMatch(/status="done".*192\.0\.2\.123/s);
    expect(result).not.toMatch(LAB_SECRETS);
  });

  // vtysh asks no questions, and the lab's EOS asks only before a reload, which is blocked.
  if (!commands.asks) return;

  test.concurrent('a question is returned unanswered, and @answer answers it', async () => {
    const { name, state } = await addNode(`${platform}-ask`);
    state.running.ntpServers = [];
    expect(await approved(ssh(name, commands.asks))).toMatch(
      /status="failed".*asked this, and was not answered/s,
    );
    expect(commands.happened(state)).toBe(false);
    expect(await approved(ssh(name, `${commands.asks}\n@answer y`))).toContain('status="done"');
    expect(commands.happened(state)).toBe(true);
  });
});

describe('a command that a terminal would not type', () => {
  test.each([
    ['configure terminal\ninterface Gi0/2\ndescription why?', 'Line 3 of the command holds "?"'],
    ['configure\tterminal', 'U+0009'],
    ['@answer y', '@answer must follow'],
  ])('is refused before anyone is asked: %j', async (command, reason) => {
    const name = `sw-${command.length}`;
    const { server } = await nocturne.addDevice(name, createNetworkDevice('ios', { hostname: name }), {
      platform: 'ios',
    });
    expect(await unasked(ssh(name, command))).toContain(reason);
    expect(server.logins).toEqual([]);
  });
});

test("a command can be tried against the policy, with the admins' rules", async () => {
  const classify = (platform, command) => nocturne.admin.post('/v1/policy/classify', { platform, command });
  expect((await classify('linux', 'acme-status')).body.class).toBe('write');
  const rules = [
    { platform: 'linux', pattern: 'acme-status', class: 'read-only', reason: 'Our health script' },
    { platform: 'ios', pattern: 'reload', class: 'read-only', reason: 'Wishful' },
  ];
  await nocturne.withSetting('SSH.CommandRules', rules, async () => {
    expect((await classify('linux', 'acme-status')).body).toMatchObject({
      class: 'read-only',
      reason: expect.stringContaining('Our health script'),
    });
    expect((await classify('ios', 'reload')).body.class).toBe('dangerous');
  });
  expect((await classify('ios', 'show tech-support')).body).toMatchObject({
    class: 'read-only',
    heavy: true,
  });
  expect((await classify(null, 'show version')).body.class).toBe('write');
  expect((await classify('ios', 'show ?')).body.reason).toContain('help key');
});
