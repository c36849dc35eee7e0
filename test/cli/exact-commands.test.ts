import fc from 'fast-check';
import { formatDuration, parseSeconds } from '../../cli/views/common';
import { escapeCommand, escapeCommandLines } from '../../core/common/escape';

test('a command is shown in plain ASCII, from which it can be read back', () => {
  const command = fc.string({ unit: 'binary' }).filter((text) => !/["\\]/.test(text));
  fc.assert(
    fc.property(command, (text) => {
      expect(escapeCommand(text)).toMatch(/^[ -~→]*$/);
      expect(JSON.parse(`"${escapeCommand(text)}"`)).toBe(text);
    }),
    { seed: 1, examples: [['ls\r\u001b[2K\trm\u00a0x\nre\u0431oot\u202e']] },
  );
});

test('the lines of a script are numbered, and a single line is not', () => {
  expect(escapeCommandLines('cd /srv\n\nrm\u00a0x')).toBe('1| cd /srv\n2| \n3| rm\\u00a0x');
  expect(escapeCommandLines('uptime')).toBe('uptime');
});

test('lengths of time are read and written in units', () => {
  expect(['90', '5m', '2h', '1d'].map(parseSeconds)).toEqual([90, 300, 7200, 86_400]);
  expect([0, 59.6, 3601, 86_399].map(formatDuration)).toEqual(['0s', '1m', '1h', '23h 59m']);
  expect(() => parseSeconds('5 minutes')).toThrow('such as 90s');
});
