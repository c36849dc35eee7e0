import fc from 'fast-check';
import { createRedactor } from '../../core/redact';
import { blanked, cases, key, redactor, unmarked } from './cases';

const wrap = (text, width) => text.match(new RegExp(`.{1,${width}}`, 'g')).join('\r\n');

test('any split of a text gives what the whole gives, and a second pass changes nothing', () => {
  const custom = createRedactor({ key, secrets: ['Heron-lake-2291'], patterns: ['ACME-\\d+'] });
  const line = fc.oneof(
    fc.constantFrom(...cases.map(({ marked }) => unmarked(marked))),
    fc.constantFrom('', 'ends in \\', 'x'.repeat(80), 'Heron-\nlake-22\r\n91', 'ACME-42', 'c2FtcGxl'),
  );
  const sizes = fc.array(fc.integer({ min: 1, max: 120 }), { minLength: 1 });

  fc.assert(
    fc.property(
      fc.array(line, { size: 'medium', maxLength: 20 }),
      sizes,
      fc.boolean(),
      (lines, steps, plain) => {
        const subject = plain ? redactor : custom;
        const text = lines.join('\n');
        const stream = subject.stream();
        let output = '';
        for (let position = 0, turn = 0; position < text.length; turn++) {
          const step = steps[turn % steps.length];
          output += stream.write(text.slice(position, position + step));
          position += step;
        }
        output += stream.end();
        expect(output).toBe(subject.redact(text));
        expect(subject.redact(output)).toBe(output);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test('a stream gives out each finished line at once', () => {
  const stream = redactor.stream();
  expect(blanked(stream.write('enable password lantern\nenable pass'))).toBe('enable password █\n');
});

test('a stream refuses a line that never ends', () => {
  expect(() => redactor.stream().write('x'.repeat(33 * 1024 * 1024))).toThrow('longer than 32 MB');
});

test('a secret is found, and looks the same, wherever a terminal wraps its line', () => {
  const placeholder = redactor.redact('password=Q7x2Z9k4W1').slice('password='.length);
  for (let padding = 50; padding < 80; padding++) {
    const wrapped = wrap(`add comment=${'c'.repeat(padding - 10)} password=Q7x2Z9k4W1 name=shop`, 80);
    const joined = redactor.redact(wrapped).replaceAll('\r\n', '');
    expect(joined).toContain(` password=${placeholder} name=shop`);
  }
});

test('a line that fills the terminal by chance does not swallow the next', () => {
  const line = `${'username'.padEnd(57, ' x')} password 7 0822455D0A1`;
  expect(line).toHaveLength(80);
  expect(blanked(redactor.redact(`${line}\ninterface Vlan1`))).toMatch(/7 █\ninterface Vlan1$/);
});

test("grep's colours do not hide a keyword", () => {
  expect(redactor.redact('DB_\x1b[01;31m\x1b[KPASS\x1b[m\x1b[KWORD=lantern')).not.toContain('lantern');
});

test.each(['password ', 'password="', 'key', '://a:', '"a":"key",', '\\\n', ' ', 'eyJ', 'curl '])(
  'a secret is found after a long run of %j',
  (unit) => {
    expect(redactor.redact(`${unit.repeat(10_000)}\nenable password lantern`)).not.toContain('lantern');
  },
);

test('a value of many megabytes is hidden whole', () => {
  expect(blanked(redactor.redact(`$6$${'a'.repeat(10_000_000)}`))).toBe('█');
});
