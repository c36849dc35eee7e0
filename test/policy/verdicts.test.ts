import fc from 'fast-check';
import { classify } from '../../core/devices/policy';
import { PLATFORMS } from '../../core/platforms';

const seeded = { seed: 7, numRuns: 300 };

test('the reason names each change in a chain', () => {
  const { reason } = classify('linux', 'uptime; systemctl restart nginx && rm /tmp/lock');
  expect(reason).toBe('`systemctl restart nginx` can make changes. `rm /tmp/lock` deletes files.');
});

test.each([
  ['ios', 'sh tech | i error', true],
  ['junos', 'request support information', true],
  ['vrp', 'display diagnostic-information', true],
  ['linux', 'uptime; sudo find / -name core', true],
  ['linux', 'du -sh /*', true],
  ['linux', 'find /var/log/nginx -mmin -5', false],
  ['ios', 'show ip bgp summary', false],
] as const)('on %s, %s is a read with heavy = %s', (platform, command, heavy) => {
  expect(classify(platform, command)).toMatchObject({ class: 'read-only', heavy });
});

test.each([
  ['ios', 'show clock\x15write', 'write'],
  ['ios', 'show clock\x15reload', 'dangerous'],
  ['ios', 'show clock\rreload', 'dangerous'],
  ['ios', 'show ver\t', 'write'],
  ['ios', 'show clock\r\n', 'read-only'],
  ['linux', 'ls\t-l', 'read-only'],
  ['linux', 'ls \u202e', 'write'],
  ['linux', 're\0boot', 'dangerous'],
  ['linux', '  ', 'write'],
] as const)('on %s, the invisible characters of %j make it %s', (platform, command, expected) => {
  expect(classify(platform, command).class).toBe(expected);
});

test.each([
  ['length', `echo ${'a'.repeat(40_000)}`],
  ['nesting', `${'echo $('.repeat(20)}ls${')'.repeat(20)}`],
  ['wrappers', `${'sudo '.repeat(20)}ls`],
  ['loops', 'for a in {1..99}; do for b in {1..99}; do ls; done; done'],
  ['words', `cat ${'{1..200} '.repeat(200)}`],
])('a command past the limit on %s is blocked', (_, command) => {
  expect(classify('linux', command)).toMatchObject({
    class: 'dangerous',
    reason: expect.stringContaining('too much to inspect'),
  });
});

test.each([
  ['linux', `awk '/${'\\][^a]'.repeat(4000)}'`],
  ['linux', `sed '/[${'[:a'.repeat(8000)}'`],
  ['ios', `delete ${'/r '.repeat(10_000)}`],
] as const)('on %s, text made to force backtracking still gets a verdict', (platform, command) => {
  expect(classify(platform, command).class).toBe('write');
});

test('any text gets a verdict with a printable reason, and none is read-only on an unknown platform', () => {
  const piece = fc.constantFrom(
    ...'ls sh show print find sed awk xargs -c $( ) ` " \' [ ] { } | ; < > \\ \n \x1b'.split(' '),
    ' ',
  );
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: piece, maxLength: 30 }));
  fc.assert(
    fc.property(fc.constantFrom(...PLATFORMS), text, (platform, command) => {
      expect(classify(platform, command).reason).toMatch(/^\P{Cc}+$/u);
      expect(classify(null, command).class).not.toBe('read-only');
    }),
    seeded,
  );
});

test('no nesting of shell constructs hides a change', () => {
  const quoted = (script: string) => `'${script.replaceAll("'", `'\\''`)}'`;
  const wrap = fc.constantFrom<(script: string) => string>(
    (script) => `uptime && { ${script}; }`,
    (script) => `( ${script} ) | cat`,
    (script) => `echo "$( ${script} )"`,
    (script) => `cat <( ${script} )`,
    (script) => `if true; then :; else ${script}; fi`,
    (script) => `while false; do ${script}; done`,
    (script) => `sudo bash -c ${quoted(script)}`,
  );
  fc.assert(
    fc.property(fc.array(wrap, { maxLength: 4 }), (wraps) => {
      const classOf = (core: string) =>
        classify(
          'linux',
          wraps.reduce((script, around) => around(script), core),
        ).class;
      expect(['df', 'touch x', 'reboot'].map(classOf)).toEqual(['read-only', 'write', 'dangerous']);
    }),
    seeded,
  );
});
