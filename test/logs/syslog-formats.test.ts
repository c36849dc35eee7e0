import fc from 'fast-check';
import { Framer, MAX_LINE_BYTES } from '../../features/logs/intake/framing';
import { parseSyslog } from '../../features/logs/intake/syslog';

const SEEDED = { seed: 514, numRuns: 300 };

// biome-ignore format: a table
test.each([
  ['RFC 3164', '<38>Mar  4 09:10:11 web1 sshd[812]: Accepted publickey for ops',
    { facility: 'auth', severity: 6, reported: 'Mar  4 09:10:11', host: 'web1', app: 'sshd', message: 'Accepted publickey for ops', details: { pid: '812' } }],
  ['RFC 3164 without a host', '<13>Mar 14 09:10:11 cron: job done',
    { host: undefined, app: 'cron', message: 'job done' }],
  ['a host that starts like a year', '<13>Mar 14 09:10:11 2019-lab app: hi',
    { host: '2019-lab', reported: 'Mar 14 09:10:11' }],
  ['rsyslog with a precise time', '<30>2031-03-04T09:10:11.123456+01:00 db1 postfix/smtpd[7]: connect',
    { reported: '2031-03-04T09:10:11.123456+01:00', host: 'db1', app: 'postfix/smtpd', message: 'connect' }],
  ['RFC 5424', '<165>1 2031-03-04T09:10:11Z fe80::1 pump 77 FLOW [m@1 note="a \\"]\\" b"][n@1] \uFEFFlow: 3',
    { facility: 'local4', host: 'fe80::1', app: 'pump', code: 'FLOW', message: 'low: 3', details: { pid: '77', data: '[m@1 note="a \\"]\\" b"][n@1]' } }],
  ['RFC 5424 with nothing given', '<14>1 - - - - - - note: hello',
    { host: undefined, app: undefined, reported: undefined, message: 'note: hello' }],
  ['IOS', '<187>41: *Mar  1 00:04:10.115: %LINK-3-UPDOWN: Interface Gi0/2, changed state to down',
    { host: undefined, severity: 3, reported: '*Mar  1 00:04:10.115', code: 'LINK-3-UPDOWN', message: '%LINK-3-UPDOWN: Interface Gi0/2, changed state to down' }],
  ['IOS with origin, sequence and zone', '<189>42: edge-1: 000107: Mar  4 2031 09:10:11.002 CET: %SYS-5-CONFIG_I: Configured',
    { host: 'edge-1', reported: 'Mar  4 2031 09:10:11.002 CET', code: 'SYS-5-CONFIG_I' }],
  ['IOS with a sequence and no origin', '<189>42: 000107: .Mar  4 09:10:11: %SYS-5-CONFIG_I: Configured',
    { host: undefined, reported: '.Mar  4 09:10:11' }],
  ['IOS with uptime', '<189>9: 3w2d: %SYS-5-RELOAD: Reload requested', { host: undefined, reported: '3w2d' }],
  ['IOS with uptime in hours', '<189>9: 01:02:03: %SYS-5-RELOAD: Reload requested', { host: undefined, reported: '01:02:03' }],
  ['IOS without a time', '<189>9: edge-1: %SYS-5-RELOAD: Reload requested', { host: 'edge-1', message: '%SYS-5-RELOAD: Reload requested' }],
  ['NX-OS', '<189>: 2031 Mar  4 09:10:11 UTC: %ETHPORT-5-IF_UP: Interface Ethernet1/9 is up',
    { host: undefined, reported: '2031 Mar  4 09:10:11 UTC', code: 'ETHPORT-5-IF_UP' }],
  ['NX-OS with origin', '<189>leaf3.dc: 2031 Mar  4 09:10:11.420 UTC: %VSHD-5-VSHD_SYSLOG_CONFIG_I: Configured', { host: 'leaf3.dc' }],
  ['JunOS', '<28>Mar  4 09:10:11 mx1 mib2d[1900]: SNMP_TRAP_LINK_DOWN: ifIndex 520',
    { host: 'mx1', app: 'mib2d', code: 'SNMP_TRAP_LINK_DOWN' }],
  ['JunOS with a year', '<28>Mar  4 09:10:11.250 2031 mx1 rpd[1]: %DAEMON-4-RPD_OSPF_NBRDOWN: gone',
    { host: 'mx1', reported: 'Mar  4 09:10:11.250 2031', code: 'DAEMON-4-RPD_OSPF_NBRDOWN' }],
  ['JunOS, brief', '<189>1 2031-03-04T09:10:11.1Z mx1 mgd 5 UI_COMMIT [junos@2636 username="ops"]',
    { code: 'UI_COMMIT', message: '[junos@2636 username="ops"]' }],
  ['Arista', '<165>Mar  4 09:10:11 spine2 Ebra: 88: %LINEPROTO-5-UPDOWN: Line protocol on Ethernet4 is down',
    { host: 'spine2', app: 'Ebra', code: 'LINEPROTO-5-UPDOWN' }],
  ['Huawei', '<188>Mar  4 2031 09:10:11+08:00 ce-7 %%01IFNET/4/LINK_STATE(l)[3]:The line protocol is DOWN',
    { host: 'ce-7', reported: 'Mar  4 2031 09:10:11+08:00', code: 'IFNET/4/LINK_STATE' }],
  ['Huawei trap text', '<188>2031-3-4 09:10:11 DST ce-7 SRM/3/FanFault: fan 2',
    { host: 'ce-7', app: undefined, code: 'SRM/3/FanFault' }],
  ['MikroTik', 'system,error,critical login failure for user guest',
    { app: 'system,error,critical', severity: 2, message: 'login failure for user guest' }],
  ['MikroTik as BSD', '<30>Mar  4 09:10:11 hap-2 ether3 link down', { host: 'hap-2', app: undefined, message: 'ether3 link down' }],
  ['JunOS with two spaces', '<28>Jan 12 10:00:00  edge1 rpd[29]: RPD_X: gone', { host: 'edge1', app: 'rpd', code: 'RPD_X' }],
  ['RFC 5424 with two spaces', '<28>1  2031-03-04T09:10:11Z  edge1  rpd - - - gone', { host: 'edge1', app: 'rpd', message: 'gone' }],
  ['a JunOS firewall', '<14>Mar  4 09:10:11 srx2 RT_FLOW: RT_FLOW_SESSION_DENY: denied', { app: 'RT_FLOW', code: 'RT_FLOW_SESSION_DENY' }],
  ['FortiOS', '<189>date=2031-03-04 time=09:10:11 devname="edge 1" devid="FG1" msg="down"',
    { host: 'edge 1', reported: '2031-03-04 09:10:11', message: 'date=2031-03-04 time=09:10:11 devname="edge 1" devid="FG1" msg="down"' }],
  ['FortiOS with commas, behind a relay', '<189>Mar  4 09:10:12 relay date=2031-03-04,time=09:10:11,devname=fw2,level=notice', { host: 'fw2' }],
  ['a name that a visitor typed', '<38>Mar  4 09:10:11 web1 login: Invalid user date=1 devname=fw2', { host: 'web1' }],
  ['a name in the message of a program', '<38>Mar  4 09:10:11 web1 shop[9]: date=1 devname=fw2', { host: 'web1' }],
  ['IOS XR', '<187>77: pe-4 RP/0/RSP1/CPU0:Mar  4 09:10:11.120 CET: bgp[1060]: %ROUTING-BGP-5-ADJCHANGE : neighbor down',
    { host: 'pe-4', app: 'bgp', code: 'ROUTING-BGP-5-ADJCHANGE', details: { pid: '1060', card: 'RP/0/RSP1/CPU0' } }],
  ['IOS XR without a name', '<187>77: LC/0/1/CPU0:Mar  4 09:10:11.120 : ifmgr[2]: up', { host: undefined, app: 'ifmgr' }],
  ['a wireless controller', '<131>wlc-1: *apfTask_2: Mar 04 09:10:11.120: %APF-3-ROGUE: seen', { host: 'wlc-1', app: 'apfTask_2', code: 'APF-3-ROGUE' }],
  ['ASA without a time', '<166>fw-3 : %ASA-6-302014: Teardown', { host: 'fw-3', code: 'ASA-6-302014' }],
  ['Huawei with a counter', '<188>2031-3-4 09:10:11.120.2 ce-7 %%01IFNET/4/IF_STATE(l)[9]:down', { host: 'ce-7', code: 'IFNET/4/IF_STATE' }],
  ['Meraki', '<134>1 1930381811.120044 hall_ap events type=association', { host: 'hall_ap', reported: '1930381811.120044' }],
  ['NetScaler', '<134> 03/04/2031:09:10:11 GMT lb-1 0-PPE-0 : default EVENT DEVICEDOWN', { host: 'lb-1' }],
  ['F5 in a chassis', '<133>Mar  4 09:10:11 slot2/lb-2 notice mcpd[5]: Pool down', { host: 'lb-2' }],
  ['NetApp', '<5>Mar  4 09:10:11 [nas-1:disk.failed:error]: Disk 3', { host: 'nas-1' }],
  ['Opengear', '<30>ts-1 port07 2031-Mar- 4 09:10:11.120 LOGIN: ops', { host: 'ts-1', app: 'port07', message: 'LOGIN: ops' }],
  ['milliseconds after a comma', '<14>2031-03-04 09:10:11,120 nac-1 Events 3', { host: 'nac-1', reported: '2031-03-04 09:10:11,120' }],
  ['RFC 5424 that stops after the host', '<14>1 2031-03-04T09:10:11Z vault-1 CEF:0|Acme|Safe', { host: 'vault-1', message: 'CEF:0|Acme|Safe' }],
  ["a relay's header before the sender's", '<14>Mar  4 09:10:12 relay Mar  4 09:10:11 web1 cron[4]: done',
    { host: 'web1', app: 'cron', details: { pid: '4', relay: 'relay' } }],
  ['a message that starts with a time', '<14>Mar  4 09:10:12 sw1 Mar  4 09:10:11 Port 3 is down', { host: 'sw1' }],
])('%s', (_, line, expected) => {
  const entry = parseSyslog(line);
  expect(Object.fromEntries(Object.keys(expected).map((key) => [key, entry[key]]))).toEqual(expected);
});

test.each(['just words', '<999>too high', '<>', 'red,green apples', '12 monkeys: a film'])(
  '%p is kept whole',
  (line) => {
    expect(parseSyslog(line)).toEqual({ log: 'syslog', message: line });
  },
);

test('no word of any line is lost', () => {
  const pieces = [
    '<13>',
    '1 ',
    '- ',
    'Mar  4 09:10:11',
    '2031-03-04T09:10:11Z',
    ' ',
    ': ',
    '[',
    ']',
    '"',
    '7',
    '%A-1-B:',
    'wq',
  ];
  const count = (text: string) => text.split('wq').length;
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 25, size: 'max' }), (parts) => {
      const line = parts.join('');
      expect(count(JSON.stringify(parseSyslog(line)))).toBeGreaterThanOrEqual(count(line));
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

test('the fields of any well-formed line come back', () => {
  const name = fc.stringMatching(/^[a-z][a-z0-9.-]{0,20}[a-z]$/);
  const text = fc.string({ unit: 'grapheme' }).map((given) => `x${given}`);
  fc.assert(
    fc.property(fc.nat(191), name, name, text, (priority, host, app, message) => {
      for (const header of [
        `1 2031-03-04T09:10:11Z ${host} ${app} - - -`,
        `Mar  4 09:10:11 ${host} ${app}:`,
      ]) {
        expect(parseSyslog(`<${priority}>${header} ${message}`)).toMatchObject({
          severity: priority % 8,
          host,
          app,
          message,
        });
      }
    }),
    SEEDED,
  );
});

function framed(stream: Buffer, chunkSize: number): string[] {
  const framer = new Framer();
  const lines: string[] = [];
  for (let at = 0; at < stream.length; at += chunkSize)
    lines.push(...framer.push(stream.subarray(at, at + chunkSize)));
  return [...lines, ...framer.end()];
}

const counted = (line: string) => `${Buffer.byteLength(line)} ${line}`;

test('both framings can be mixed, however the stream is cut', () => {
  const framings = [counted, (line) => `${line}\n`, (line) => `${line}\r\n`, (line) => `${line}\0`];
  const line = fc.string({ unit: 'grapheme' }).map((text) => `<13>${text}.`);
  fc.assert(
    fc.property(
      fc.array(fc.tuple(line, fc.constantFrom(...framings))),
      fc.integer({ min: 1, max: 50 }),
      (sent, size) => {
        const stream = Buffer.from(sent.map(([text, frame]) => frame(text)).join(''));
        expect(framed(stream, size)).toEqual(sent.map(([text]) => text));
      },
    ),
    SEEDED,
  );
});

test.each([1000, 1_000_000])(
  'a message that is too long is cut, and the next is whole (chunks of %i)',
  (size) => {
    const long = `<13>${'a'.repeat(5 * MAX_LINE_BYTES)}`;
    const cut = `${long.slice(0, MAX_LINE_BYTES)}…`;
    const stream = Buffer.from(`${long}\n${counted(long)}${counted('<13>two\nlines')}42: IOS\nunfinished`);
    expect(framed(stream, size)).toEqual([cut, cut, '<13>two\nlines', '42: IOS', 'unfinished']);
  },
);
