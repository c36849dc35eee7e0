import fc from 'fast-check';
import { exact } from '../../cli/views/approval';
import { duration, seconds } from '../../cli/views/common';

test('a command is shown in plain ASCII, from which it can be read back', () => {
  const command = fc.string({ unit: 'binary' }).filter((text) => !/["\\]/.test(text));
  fc.assert(
    fc.property(command, (text) => {
      expect(exact(text)).toMatch(/^[\n -~]*$/);
      expect(JSON.parse(`"${exact(text).replaceAll('\n', '')}"`)).toBe(text);
    }),
    { seed: 1, examples: [['ls\r\u001b[2K\trm\u00a0x\nre\u0431oot\u202e']] },
  );
});

test('lengths of time are read and written in units', () => {
  expect(['90', '5m', '2h', '1d'].map(seconds)).toEqual([90, 300, 7200, 86_400]);
  expect([0, 59.6, 3601, 86_399].map(duration)).toEqual(['0s', '1m', '1h', '23h 59m']);
  expect(() => seconds('5 minutes')).toThrow('such as 90s');
});
