import { asIp } from '../../core/common/network-names';

/** `asIp` ignores any text after an address. In typed input, only a prefix length may be ignored. */
export function readIp(text: string): string | undefined {
  return /^\[?[\da-f:.]+\]?(\/\d{1,3})?$/i.test(text) ? asIp(text) : undefined;
}

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const TIME_OF_DAY = /(?<=\d)[t ]\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?(z|utc|[ap]m|[+-]\d\d:?\d\d)?$/;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /;

/** Returns every ISO date that the text could mean: none, one, or two if day and month could be swapped. */
export function readDates(text: string): string[] {
  const parts = text
    .toLowerCase()
    .replace(WEEKDAY, '')
    .replace(TIME_OF_DAY, '')
    .replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3')
    .replace(/(?<=\d)(st|nd|rd|th)\b( of\b)?/, '')
    .split(/[\s,./-]+/)
    .filter(Boolean);
  if (parts.length !== 3) return [];
  const [first, second, third] = parts as [string, string, string];
  const readings = [
    isoDate(first, second, third),
    isoDate(third, second, first),
    isoDate(third, first, second),
  ];
  return [...new Set(readings.filter((date) => date !== undefined))];
}

function isoDate(year: string, month: string, day: string): string | undefined {
  const named = month.length < 3 ? 0 : MONTHS.findIndex((name) => name.startsWith(month)) + 1;
  const date = `${year}-${(named ? String(named) : month).padStart(2, '0')}-${day.padStart(2, '0')}`;
  if (!/^[12]\d{3}-\d\d-\d\d$/.test(date)) return undefined;
  // `Date` turns 30 February into a day in March.
  return new Date(date).toJSON()?.startsWith(date) ? date : undefined;
}
