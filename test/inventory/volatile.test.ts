import { evaluateCheck } from '../../features/changes/checks';
import { sameConfiguration } from '../../features/changes/saving';
import { withoutTimestamps } from '../../features/inventory/volatile';

const IOS = 'hostname r1\n!\nend';
const stamped = (load: number) =>
  `Load for five secs: ${load}%/0%; one minute: 2%; five minutes: 2%\nTime source is NTP, 03:02:0${load}.120 UTC Sun Mar 1 2026\n\n${IOS}`;
const routeros = (time: string, status: string) =>
  `# 2026-03-01 ${time} by RouterOS 7.16\n# model = RB5009\n/interface ethernet\n${status}set ether2 poe-out=auto-on`;
const tunnel = (bandwidth: number, rest: string) =>
  `interface Tunnel1\n tunnel mpls traffic-eng bandwidth ${bandwidth}\n tunnel mpls traffic-eng path-option 1 dynamic\n${rest}\n!`;

test.each([
  ['IOS load and time', stamped(1), stamped(7)],
  ['IOS without a clock', `No time source, *03:02:11.120 UTC Sun Mar 1 2026\n${IOS}`, IOS],
  ['automatic bandwidth', ...[10, 90].map((kbps) => tunnel(kbps, ' tunnel mpls traffic-eng auto-bw'))],
  ['the VRP date', '2026-03-01 03:02:11.120 +08:00\n#\nreturn', '2026-03-01 03:09:40+08:00\n#\nreturn'],
  ['a RouterOS schedule', routeros('03:02:11', '# inactive time\n'), routeros('09:00:00', '')],
  [
    'RouterOS power',
    routeros('03:02:11', '# poe-out status: short_circuit\n'),
    routeros('03:02:11', '# lte1 not ready\n'),
  ],
])('two readings are equal in spite of %s', (_, one, other) => {
  expect(withoutTimestamps(one)).toBe(withoutTimestamps(other));
});

test.each([
  ['a banner', 'banner motd ^C\n# Open\n^C', 'banner motd ^C\n# Closed\n^C'],
  [
    'a fixed bandwidth',
    ...[10, 90].map((kbps) => tunnel(kbps, 'interface Tunnel2\n tunnel mpls traffic-eng auto-bw')),
  ],
  ['the hardware', routeros('03:02:11', ''), routeros('03:02:11', '').replace('RB5009', 'CCR2004')],
])('a change of %s is seen', (_, one, other) => {
  expect(withoutTimestamps(one)).not.toBe(withoutTimestamps(other));
});

test('the time above each reply neither prevents saving nor fails an "unchanged" check', () => {
  expect(sameConfiguration(stamped(1), stamped(7))).toBe(true);
  const check = { command: 'show running-config', expect: 'unchanged' } as const;
  expect(evaluateCheck(check, { ok: true, text: stamped(1) }, stamped(7)).passed).toBe(true);
});
