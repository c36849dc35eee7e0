import { Abridged } from '../../../engine/gate/operation';
import { abridge } from '../../../features/ssh/abridge';
import { entriesOf, summariseResults } from '../../../features/ssh/grouping';
import { withoutVolatile } from '../../../features/ssh/volatile';

const results = (...texts: string[]) =>
  texts.map((text, id) => ({ target: { id, name: `r${id}` }, status: 'ok' as const, text }));

const bgp = (count: number, age: string, state = '12') =>
  [
    'Neighbor        V    AS   MsgRcvd   MsgSent   TblVer  InQ OutQ  Up/Down State/PfxRcd',
    ...[1, 2, 3, 4, 5].map(
      (n) =>
        `10.0.0.${n}        4 65001 ${String(count).padStart(9)} ${count} 7 0 0 ${age} ${n === 3 ? state : 12}`,
    ),
  ].join('\n');

test('ages and counters split no group, and the odd one is shown as a diff with its real values', () => {
  const outputs = [
    bgp(5, '00:01:02'),
    bgp(12_345, '1d02h03m'),
    bgp(77, '3w2d'),
    bgp(9, '00:00:09', 'Active'),
  ];
  const summary = summariseResults(results(...outputs), { command: 'show bgp summary' });
  expect(summary).toContain('2 distinct results');
  expect(summary).toMatch(
    /1 node: r3\nAs on r0, except:\n- 10\.0\.0\.3 .* 12\n\+ 10\.0\.0\.3 .* 00:00:09 Active\n\n/,
  );
});

test.each([
  '  MTU 1500 bytes, BW 1000000 Kbit/sec',
  '  address is 00:11:22:33:44:55, 2001:db8:10:20:30::1, fe80::1d2d, 0011.1d2d.3344',
  '     17 input errors, 3 CRC, 0 packets input',
  '  Hold time is 90 seconds',
])('%j is compared as it is', (line) => {
  expect(withoutVolatile('show interfaces', line)).toBe(line);
});

test('values are ignored in a status, but not in settings or where the command asks for them', () => {
  const text = '5 packets input, 320 bytes, 0 no buffer\narp timeout 04:00:00\n"peerUptimeMsec":4000';
  expect(withoutVolatile('show interfaces', text)).toBe(
    '<n> packets input, <n> bytes, 0 no buffer\narp timeout <age>\n"peerUptimeMsec":<n>',
  );
  for (const command of ['sh run', 'show clock', 'show interfaces counters'])
    expect(withoutVolatile(command, text)).toBe(text);
});

test('a diff names the section that it is in', () => {
  const config = (mtu: number) =>
    [1, 2, 3, 4, 5]
      .map((n) => `interface eth${n}\n description uplink\n mtu ${n === 2 ? mtu : 9000}`)
      .join('\n');
  expect(summariseResults(results(config(9000), config(9000), config(1500)))).toContain(
    'except:\n  interface eth2\n-  mtu 9000\n+  mtu 1500\n',
  );
});

test('a long result keeps both ends of every node, and says where the rest is', () => {
  const output = (node: number) =>
    Array.from({ length: 200 }, (_, line) => `line ${line} of ${node}`).join('\n');
  const result = abridge(
    entriesOf(results(...Array.from({ length: 30 }, (_, node) => output(node)))),
  ) as Abridged;
  expect(result).toBeInstanceOf(Abridged);
  expect(result.preview.length).toBeLessThanOrEqual(16_000);
  const cuts = [...result.preview.matchAll(/line (\d+) of (\d+)\n\[.* at offset (\d+) …\]/g)];
  expect(cuts).toHaveLength(30);
  expect(result.preview.match(/line 199 of/g)).toHaveLength(30);
  for (const [, line, node, offset] of cuts)
    expect(result.text.slice(Number(offset) + 1).split('\n', 1)).toEqual([
      `line ${Number(line) + 1} of ${node}`,
    ]);
});
