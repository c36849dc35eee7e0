import { outputReportsError } from '../../core/devices/terminal/output-errors';
import { definitionOf } from '../../core/platforms';
import { scriptedSession } from './support';

const isRefusal = (platform: string, reply: string, command = 'a line', display = false) =>
  outputReportsError(definitionOf(platform).cli, reply.split('\n'), {
    command,
    display,
    configuring: !display,
  });

test.each([
  ['nxos', "Invalid range at '^' marker."],
  ['nxos', "      ^\nInvalid interface format at '^' marker."],
  ['nxos', 'ERROR: VLAN 3968 is reserved'],
  ['nxos', "Syntax error while parsing 'vlan x'"],
  ['nxos', 'Cannot apply ACL to an interface that is a port-channel member'],
  ['nxos', 'Duplicate sequence number'],
  ['nxos', 'No corresponding trunk configured'],
  ['nxos', 'Sufficient free entries are not available in TCAM bank'],
  ['ios', 'VTP VLAN configuration not allowed when device is in CLIENT mode.'],
  ['ios', 'Command Rejected (Gi0/1): the port is a member of a channel'],
  ['ios', '% VRF blue not configured.'],
  ['ios', '% The new mode cannot take effect on this port'],
  ['ios', '% Interface Gi0/1 IPv4 disabled and address(es) removed due to enabling VRF X\n% Out of memory'],
  ['eos', 'Maximum number of pending sessions has been reached'],
  ['eos', '% Unavailable command (not supported on this hardware platform)'],
  ['junos', "Value 5000 is not within range (1..4094) at '5000'"],
  ['junos', 'No valid completions'],
  ['vrp', 'Error[1]: The VLAN does not exist.'],
  ['vrp', "      ^\n错误：在'^'位置发现不能识别的命令。"],
  ['routeros', 'bad parameter adress (line 1 column 23)'],
  ['routeros', 'missing value(s) of argument(s) interface'],
  ['routeros', 'invalid time value for argument interval'],
  ['exos', 'This user does not have permissions for this command.'],
  ['frr', 'BGP is already running; AS is 64500'],
  ['frr', 'There is already same network statement.'],
])('%s refuses with %j', (platform, reply) => {
  expect(isRefusal(platform, reply)).toBe(true);
});

test.each([
  ['ios', '% Interface Gi0/1 IPv4 disabled and address(es) removed due to enabling VRF X'],
  ['ios', '% Interface Gi0/1 IP address 192.0.2.1 removed due to disabling VRF X'],
  ['ios', '% IPv4 and IPv6 addresses from all interfaces in VRF X have been removed'],
  ['ios', '% Voice VLAN does not exist. Creating vlan 20'],
  ['ios', '%Default route without gateway, if not a point-to-point interface, may impact performance'],
  ['ios', '% OSPF: Reload or use "clear ip ospf process" command, for this to take effect'],
  ['ios', '% OSPF: Reference bandwidth is changed.\n        Please ensure it is the same on all routers.'],
  ['ios', "% Login disabled on line 2, until 'password' is set"],
  [
    'ios',
    'WARNING: This type of password is weak and\nshould be replaced. It is not allowed in later releases.',
  ],
  ['nxos', '% Deleted all L3 config on interface Ethernet1/1'],
  ['nxos', 'Warning: Edge port type should be enabled only on ports that lead to one host'],
  ['eos', '! Access VLAN does not exist. Creating vlan 20'],
  ['junos', 'warning: statement not found'],
  ['vrp', 'Info: This operation may take a few seconds. Please wait for a moment...done.'],
  ['frr', 'Graceful restart configuration changed, reset all peers to take effect'],
  ['frr', "The route-map 'later' does not exist."],
])('%s only remarks %j', (platform, reply) => {
  expect(isRefusal(platform, reply)).toBe(false);
});

test.each([
  ['ios', 'show ip route 192.0.2.9', '% Network not in table'],
  ['eos', 'show processes top once', 'top - 03:02:11 up 4 days\nTasks: 301 total\n%Cpu(s):  4.0 us'],
  ['ios', 'show login failures', 'Failed logins: 2'],
])('on %s, %j is answered by %j', (platform, command, reply) => {
  expect(isRefusal(platform, reply, command, true)).toBe(false);
});

test('FRR may be saved from a configuration mode', () => {
  expect(isRefusal('frr', 'Building Configuration...\n[OK]', 'do write memory')).toBe(false);
});

async function configure(platform: string, line: string, printed: string, next: string) {
  const replies = {
    'conf t': 'conf t\r\nsw1(config-if)#',
    [line]: `${line}\r\n${printed}\r\nsw1(config-if)#`,
    [next]: `${next}\r\nsw1(config-if)#`,
  };
  const { run, typed } = await scriptedSession(platform, { prompt: 'sw1#', replies });
  const { ok } = await run(`conf t\n${line}\n${next}`);
  return { ok, sentNext: typed.includes(`${next}\n`) };
}

test('a shutdown is not sent after a refused interface line', async () => {
  const result = await configure('nxos', 'interface Eth1/99', "Invalid range at '^' marker.", 'shutdown');
  expect(result).toEqual({ ok: false, sentNext: false });
});

test('the new address is sent after the notice that a VRF removed the old one', async () => {
  const notice = '% Interface Gi0/1 IPv4 disabled and address(es) removed due to enabling VRF X';
  const result = await configure('ios', 'vrf forwarding X', notice, 'ip address 192.0.2.1 255.255.255.0');
  expect(result).toEqual({ ok: true, sentNext: true });
});

describe('a JunOS rollback timer', () => {
  const { pending } = definitionOf('junos').cli.changing.timer.status;
  const timed = '2026-03-01 03:02:11 CET by ops via cli commit confirmed, rollback in 5mins';
  const at = (time: string) => `\nCurrent time: 2026-03-01 ${time} CET`;

  test.each([
    [true, 'is marked as pending', `0   ${timed}\n    rollback pending${at('09:00:00')}`],
    [true, 'has time left, on a release that does not mark it', `0   ${timed}${at('03:06:00')}`],
    [true, 'has an unknown time left', `0   ${timed}\nerror: permission denied`],
    [false, 'was confirmed long ago by commit check', `0   ${timed}${at('04:00:00')}`],
    [false, 'has fired', `0   2026-03-01 03:07:30 CET by root via other\n1   ${timed}${at('03:07:40')}`],
  ])('is pending (%s) when it %s', (expected, _, output) => {
    expect(pending.test(output)).toBe(expected);
  });
});
