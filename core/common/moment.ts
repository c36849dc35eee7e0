import { z } from 'zod';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const isoTime = z.union([z.iso.datetime({ offset: true }), z.iso.date()]);

/** A duration counts back from now, unless it starts with a plus sign. A date alone is midnight UTC. */
function parseMoment(text: string, now: number): number {
  if (text === 'now') return now;
  const [, sign, count, unit = ''] = /^([-+]?)(\d{1,6})([smhdw])$/.exec(text) ?? [];
  if (count) return now + (sign === '+' ? 1 : -1) * Number(count) * (UNIT_MS[unit] ?? 0);
  if (/^\d{10}$/.test(text)) return Number(text) * 1000;
  const withSeconds = text.replace(/(T\d\d:\d\d)(?=[Z+-])/, '$1:00');
  return isoTime.safeParse(withSeconds).success ? Date.parse(withSeconds) : Number.NaN;
}

const LAST_MOMENT = Date.UTC(9999, 11, 31);

export function isMoment(text: string): boolean {
  const time = parseMoment(text, Date.now());
  return time > 0 && time <= LAST_MOMENT;
}

/** A time as people and models write it. It stays text, so that a stored call keeps its fingerprint. */
export const moment = z
  .string()
  .max(40)
  .refine(isMoment, 'Write it like "-30m", "-2h", "-7d", "now" or "2030-01-31T02:00:00Z", with its zone');

export function dateOf(text: string, now = Date.now()): Date {
  return new Date(parseMoment(text, now));
}
