import { isInteractive, PLATFORMS } from '../../core/platforms';
import { createLinuxHost } from '../../lab/linux';
import { createNetworkDevice, type DeviceOptions } from '../../lab/network';
import { eventually } from '../support/eventually';
import { useEstate } from './estate';

const estate = useEstate();
const write = { beforeSend: async () => {} };

function addSwitch(options: Partial<DeviceOptions> = {}, ssh = {}) {
  const device = createNetworkDevice('ios', { hostname: 'sw1', ...options });
  return estate.addLabNode({ device, ssh, username: options.username, fields: { platform: 'ios' } });
}

test.concurrent.each(PLATFORMS)('check detects and stores %s', async (platform) => {
  const device = isInteractive(platform)
    ? createNetworkDevice(platform, { hostname: 'r1' })
    : createLinuxHost('web1');
  const { id } = await estate.addLabNode({ device, fields: { platform: undefined } });
  expect(await estate.check(id)).toEqual({ login: true, privileged: true, platform });
  expect(await estate.context().db.column`select platform from objects where id = ${id}`).toEqual([platform]);
});

test('a command for a node of unknown platform does not change the endpoint that was approved', async () => {
  const { id } = await estate.addLabNode({ fields: { platform: undefined } });
  expect(await estate.run(id, 'hostname', write)).toMatchObject({ output: 'web1\n', exitCode: 0 });
  expect(await estate.context().db.column`select platform from objects where id = ${id}`).toEqual([null]);
});

test('a terminal is reused, and silently replaced when it has died', async () => {
  const { id, lab } = await addSwitch();
  const { output } = await estate.run(id, 'show running-config');
  expect(output).toContain('hostname sw1');
  await estate.run(id, 'show version');
  expect(lab.logins).toHaveLength(1);
  const running = estate.run(id, 'show running-config');
  lab.dropConnections();
  expect(await running).toMatchObject({ ok: true, output });
});

test('a terminal whose settings were changed is not reused', async () => {
  const { id, lab } = await addSwitch();
  await estate.run(id, 'terminal length 5');
  await estate.run(id, 'show version');
  expect(lab.logins).toHaveLength(2);
});

test('a write that is cut off is an error, and is not resent', async () => {
  const { id, lab } = await addSwitch();
  lab.inject({ kind: 'drop-after', match: 'write memory' });
  await expect(estate.run(id, 'write memory', write)).rejects.toMatchObject({ name: 'CommandInterrupted' });
  expect(lab.commands.filter((command) => command === 'write memory')).toHaveLength(1);
});

test('a command that cannot be typed is refused before the claim', async () => {
  const { id } = await addSwitch();
  const beforeSend = jest.fn();
  await expect(estate.run(id, 'show \x03', { beforeSend })).rejects.toMatchObject({ name: 'Refusal' });
  expect(beforeSend).not.toHaveBeenCalled();
});

test('enable is entered, and a wrong password for it is not tried twice', async () => {
  const { id, lab, login } = await addSwitch({ enablePassword: 'right' }, { enablePassword: 'stale' });
  expect(await estate.check(id)).toMatchObject({
    privileged: false,
    problem: expect.stringContaining('enable password'),
  });
  await expect(estate.run(id, 'show version')).rejects.toThrow('will not be sent there again');
  expect(lab.logins).toHaveLength(1);
  await estate.update(id, { ssh: { ...login, enablePassword: 'right' } });
  expect(await estate.check(id)).toMatchObject({ login: true, privileged: true });
});

test('a console port has one session, which answers the login of the device', async () => {
  const { id, lab } = await addSwitch(
    { username: 'console', console: { password: 'right horse' } },
    { consoleServer: true },
  );
  const results = await Promise.all([1, 2, 3].map(() => estate.run(id, 'show version')));
  expect(results.map(({ ok }) => ok)).toEqual([true, true, true]);
  expect(lab.logins).toHaveLength(1);
});

test('a console port is logged out of before the connection ends', async () => {
  const login = { username: 'console', console: { password: 'right horse' } };
  const device = createNetworkDevice('ios', { hostname: 'sw1', ...login });
  const { id } = await estate.addLabNode({
    device,
    username: login.username,
    ssh: { consoleServer: true },
    fields: { platform: 'ios' },
  });
  // A session whose settings were changed is closed, and not lent again.
  await estate.run(id, 'terminal length 10', write);
  await eventually(() => device.received.at(-1) === 'exit');
});

test('a command for Linux never runs on its console server', async () => {
  const { id, lab } = await estate.addLabNode({ ssh: { consoleServer: true } });
  await expect(estate.run(id, 'uptime')).rejects.toThrow('console port');
  expect(lab.commands).toEqual([]);
});
