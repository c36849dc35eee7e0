import { z } from 'zod';
import { cronAfter, cronExpression } from '../../core/common/cron';
import { Refusal } from '../../core/common/errors';

export interface Timing {
  /** Null for a single run. */
  cron: string | null;
  dueAt: Date;
}

const DAY_MS = 86_400_000;
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const FURTHEST_YEARS = 100;
/** A time that was "now" when it was typed must not be refused as being in the past. */
const SLACK_MS = 60_000;

function refuse(reason: string): never {
  throw new Refusal('invalid', `when: ${reason}`);
}

export function isCron(text: string): boolean {
  return /^@|\s/.test(text) && !/^(\+|\d{4}-)/.test(text);
}

/** Reads cron, an ISO time, Unix seconds or a delay such as `+1h30m`. It never guesses a time zone. */
export function parseWhen(when: string | number, timezone: string | undefined, now = new Date()): Timing {
  const text = String(when).trim();
  if (isCron(text)) return parseCron(text, timezone, now);

  const time = parseTime(text, timezone, now.getTime());
  if (!(time < now.getTime() + FURTHEST_YEARS * 366 * DAY_MS))
    refuse(
      `It is more than ${FURTHEST_YEARS} years away${/^\d+$/.test(text) ? '. Unix time is in seconds' : ''}`,
    );
  if (time < now.getTime() - SLACK_MS) refuse(`${new Date(time).toISOString()} is in the past`);
  return { cron: null, dueAt: new Date(time) };
}

function parseCron(cron: string, timezone: string | undefined, now: Date): Timing {
  // A sixth field would be seconds here, and years in other schedulers.
  if (cron.split(/\s+/).length > 5 || cron === '@secondly')
    refuse('Cron has five fields: minute, hour, day of month, month, day of week');
  const [issue] = cronExpression.safeParse(cron).error?.issues ?? [];
  if (issue) refuse(`As cron: ${issue.message}`);
  return { cron, dueAt: cronAfter(cron, required(timezone, 'Cron'), now) };
}

function required(timezone: string | undefined, what: string): string {
  if (timezone) return timezone;
  throw new Refusal('invalid', `timezone: ${what} needs one, such as Europe/Berlin or UTC`);
}

function parseTime(text: string, timezone: string | undefined, now: number): number {
  if (/^\d+$/.test(text)) return Number(text) * 1000;
  if (/^\+( ?\d+[smhdw])+$/.test(text)) {
    const parts = [...text.matchAll(/(\d+)(\w)/g)];
    return parts.reduce((time, [, count, unit = '']) => time + Number(count) * (UNIT_MS[unit] ?? 0), now);
  }
  const [, date, clock, seconds = ':00', offset] =
    /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d:?\d\d)?$/i.exec(text) ?? [];
  if (!date)
    refuse('Give cron ("0 2 * * *"), a date and time ("2030-01-31T02:00"), Unix seconds or a delay ("+30m")');
  const local = `${date}T${clock}${seconds}`;
  const time = Date.parse(`${local}${offset?.toUpperCase() ?? 'Z'}`);
  if (Number.isNaN(time) || !z.iso.date().safeParse(date).success) refuse(`There is no such time as ${text}`);
  return offset ? time : fromWallClock(time, required(timezone, 'A time without an offset'), text);
}

/** The one instant at which the zone's clocks show `wall`, which is given as if it were UTC. */
function fromWallClock(wall: number, timezone: string, text: string): number {
  const offsets = new Set([offsetAt(wall - DAY_MS, timezone), offsetAt(wall + DAY_MS, timezone)]);
  const [offset, other] = [...offsets].filter(
    (candidate) => offsetAt(wall - candidate, timezone) === candidate,
  );
  if (offset === undefined) refuse(`The clocks in ${timezone} skip ${text}`);
  if (other !== undefined) refuse(`The clocks in ${timezone} show ${text} twice. Add an offset`);
  return wall - offset;
}

function offsetAt(time: number, timeZone: string): number {
  const name = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }).format(time);
  const [, offset = 'Z'] = /GMT([+-]\d\d:\d\d)/.exec(name) ?? [];
  return -Date.parse(`1970-01-01T00:00${offset}`);
}
