import fc from 'fast-check';
import { createRedactor } from '../../core/redact';
import { Mirror } from '../../features/terminals/mirror';
import { Position } from '../../features/terminals/position';
import { redactLines, redactRows } from '../../features/terminals/redacted';

const redactor = createRedactor({ key: Buffer.alloc(32), secrets: ['QXZWVQXZWVQXZWV'] });
const redact = async (text: string) => redactor.redact(text);
const PROMPT = '\x1b[?2004hops@web1:~$ ';

test('no width, packet boundary or selection shows any part of a secret', async () => {
  const secrets = fc.constantFrom(
    'QXZWVQXZWVQXZWV',
    'password=ZQ7XW9VZQ7XW9V',
    'tool --password ZQ7XW9VZQ7XW9V',
  );
  const cases = fc.record({
    cols: fc.integer({ min: 20, max: 60 }),
    indent: fc.nat(60),
    secret: secrets,
    brokenByProgram: fc.boolean(),
    cut: fc.nat(120),
    row: fc.nat(5),
  });
  const holds = fc.asyncProperty(cases, async ({ cols, indent, secret, brokenByProgram, cut, row }) => {
    const line = `${'a'.repeat(indent)} ${secret} ok`;
    const printed = brokenByProgram ? line.match(new RegExp(`.{1,${cols}}`, 'g'))!.join('\r\n') : line;
    const bytes = Buffer.from(`before\r\n\x1b[1m${printed}\x1b[0m\r\nafter`);
    const mirror = new Mirror({ cols, rows: 10 });
    await mirror.write(bytes.subarray(0, cut));
    await mirror.write(bytes.subarray(cut));
    const whole = (await redactLines(mirror.lines(), redact)).join('\n');
    expect(whole).toContain('[secret:');
    expect(whole + (await redactRows(mirror.lines(), row, row, redact))).not.toMatch(/[QXZWV]/);
  });
  await fc.assert(holds, { seed: 8, numRuns: 150 });
});

test('a huge repeat count is ignored', async () => {
  const mirror = new Mirror({ cols: 80, rows: 24 });
  await mirror.write(Buffer.from('x\x1b[2by\x1b[2000000000b\x1b[2000000000S\x1b[2000000000L'));
  expect(mirror.lines().map(({ text }) => text)).toEqual(['xxxy']);
});

async function standingAfter(keys: string, shown = `\r\n${PROMPT}`) {
  const mirror = new Mirror({ cols: 80, rows: 24 });
  const position = new Position(mirror, 'linux');
  await mirror.write(Buffer.from(PROMPT));
  position.drawn();
  position.pressed(keys);
  await mirror.write(Buffer.from(shown));
  position.drawn();
  const standing = position.standing();
  if ('busy' in standing) return 'busy';
  return standing.doubt ? 'doubtful' : 'trusted';
}

test.each([
  ['\r', 'trusted'],
  ["ps aux | grep 'a|b'\r", 'trusted'],
  ['cd\x7f\x7fuptime\r', 'trusted'],
  ['cd /tmp\x03', 'trusted'],
  ['\x1b[200~uptime\x1b[201~\r', 'trusted'],
  ['PATH=/tmp\r', 'doubtful'],
  ["'cd' /etc\r", 'doubtful'],
  ['ls() { rm x; }\r', 'doubtful'],
  ['uptime; cd /etc\r', 'doubtful'],
  ['. ./env\r', 'doubtful'],
  ['ssh db7\r', 'doubtful'],
  ['bash\r', 'doubtful'],
  ['upt\t\r', 'doubtful'],
  ['\x1b[A\x0f\x03', 'doubtful'],
  ['uptime\ruptime\r', 'doubtful'],
  ['uptime\rrm ', 'busy'],
  ['\x1b', 'busy'],
])('after the keys %j, a shell at its prompt is %s', async (keys, expected) => {
  expect(await standingAfter(keys)).toBe(expected);
});

test.each([
  ['nothing yet', ''],
  ['a program that prints a prompt', '\r\n\x1b[?2004lops@web1:~$ '],
  ['a progress figure', '\r\n45%'],
  ['a continuation prompt', '\r\n> '],
])('after Enter, %s is not an idle prompt', async (_what, shown) => {
  expect(await standingAfter('uptime\r', shown)).toBe('busy');
});
