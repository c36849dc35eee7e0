import { CronExpressionParser } from 'cron-parser';
import { messageOf, Refusal } from '../../common/errors';

export interface Schedule {
  intervalSeconds: number | null;
  cron: string | null;
  timezone: string;
}

export function isRecurring({ intervalSeconds, cron }: Schedule): boolean {
  return intervalSeconds !== null || cron !== null;
}

/** The first time on the schedule after `now`. Whatever was missed since `lastDue` is not made up for. */
export function nextOccurrence(
  { intervalSeconds, cron, timezone }: Schedule,
  lastDue: Date,
  now: Date,
): Date | null {
  // A run that someone asked for ahead of time leaves the schedule as it is.
  if (lastDue > now) return lastDue;
  if (cron !== null)
    return CronExpressionParser.parse(cron, { tz: timezone, currentDate: now }).next().toDate();
  if (intervalSeconds === null) return null;
  const intervalMs = intervalSeconds * 1000;
  const periods = Math.floor((now.getTime() - lastDue.getTime()) / intervalMs) + 1;
  return new Date(lastDue.getTime() + periods * intervalMs);
}

export function checkSchedule(schedule: Schedule): void {
  if (schedule.cron !== null && schedule.intervalSeconds !== null) {
    throw new Refusal('invalid', 'Give either cron or intervalSeconds, not both');
  }
  try {
    new Intl.DateTimeFormat('en', { timeZone: schedule.timezone });
  } catch {
    throw new Refusal('invalid', `timezone: ${schedule.timezone} is not an IANA name such as Europe/Berlin`);
  }
  // The parser fills missing fields from the left, which would turn "0 2" into a schedule nobody meant.
  if (schedule.cron !== null && !/^(@\w+|\S+(\s+\S+){4,5})$/.test(schedule.cron)) {
    throw new Refusal(
      'invalid',
      'cron: it needs five fields: minute, hour, day of month, month, day of week',
    );
  }
  try {
    nextOccurrence(schedule, new Date(), new Date());
  } catch (error) {
    throw new Refusal('invalid', `cron: ${messageOf(error)}`);
  }
}
