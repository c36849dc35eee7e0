import fc from 'fast-check';
import { parseWhen } from '../../features/schedules/when';

const NOW = new Date('2030-01-15T12:00:00Z');
const due = (when, timezone?) => parseWhen(when, timezone, NOW).dueAt.toISOString();

test.each([
  ['+30m', undefined, '2030-01-15T12:30'],
  [' +1d 2h ', undefined, '2030-01-16T14:00'],
  [1900000020, undefined, '2030-03-17T17:47'],
  ['1900000020', undefined, '2030-03-17T17:47'],
  ['2030-07-01T02:00:00+05:30', 'Europe/Berlin', '2030-06-30T20:30'],
  ['2030-07-01 02:00 -0400', undefined, '2030-07-01T06:00'],
  ['2030-07-01t02:00z', undefined, '2030-07-01T02:00'],
  ['2030-07-01T02:00', 'Europe/Berlin', '2030-07-01T00:00'],
  ['2030-02-01 02:00:00', 'America/St_Johns', '2030-02-01T05:30'],
  ['0 2 * * *', 'Asia/Tokyo', '2030-01-15T17:00'],
  ['@daily', 'UTC', '2030-01-16T00:00'],
])('%j in %s is due at %s UTC', (when, timezone, expected) => {
  expect(due(when, timezone)).toBe(`${expected}:00.000Z`);
});

test.each([
  ['2030-07-01T02:00', undefined, 'timezone: A time without an offset needs one'],
  ['0 2 * * *', undefined, 'timezone: Cron needs one'],
  ['2030-03-31T02:30', 'Europe/Berlin', 'skip'],
  ['2030-10-27T02:30', 'Europe/Berlin', 'twice'],
  ['2030-02-30T02:00Z', undefined, 'no such time'],
  ['2030-02-01T25:00Z', undefined, 'no such time'],
  ['2030-01-15T11:00Z', undefined, 'in the past'],
  [1900000020000, undefined, 'Unix time is in seconds'],
  [`+${'9'.repeat(40)}d`, undefined, 'years away'],
  ['0 2', 'UTC', 'five fields'],
  ['0 0 2 * * *', 'UTC', 'five fields'],
  ['61 * * * *', 'UTC', 'when: As cron'],
  ['2030-07-01', 'UTC', 'a date and time'],
  ['+30', undefined, 'a delay'],
  ['+1M', undefined, 'a delay'],
])('%j in %s is refused: %s', (when, timezone, reason) => {
  expect(() => due(when, timezone)).toThrow(reason);
});

test("what a zone's clocks show reads back as that instant, unless they show it twice", () => {
  const minutes = fc.integer({ min: 1, max: 2 * 365 * 1440 });
  const zones = fc.constantFrom(...Intl.supportedValuesOf('timeZone'));
  fc.assert(
    fc.property(minutes, zones, (minute, timeZone) => {
      const instant = new Date(NOW.getTime() + minute * 60_000);
      try {
        return due(instant.toLocaleString('sv', { timeZone }), timeZone) === instant.toISOString();
      } catch (error) {
        return error.message.includes('twice');
      }
    }),
    { seed: 7, numRuns: 300 },
  );
});
