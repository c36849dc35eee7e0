import { z } from 'zod';
import { cronAfter, cronExpression, timezoneName } from '../../core/common/cron';
import { Refusal } from '../../core/common/errors';
import { parseInput } from '../gate/checks';

export interface Schedule {
  intervalSeconds: number | null;
  cron: string | null;
  timezone: string;
}

export function isRecurring({ intervalSeconds, cron }: Schedule): boolean {
  return intervalSeconds !== null || cron !== null;
}

/** The first scheduled time after `now`. Occurrences that were missed since `lastDue` are skipped. */
export function nextOccurrence(
  { intervalSeconds, cron, timezone }: Schedule,
  lastDue: Date,
  now: Date,
): Date | null {
  // A manual run before the due time does not change the schedule.
  if (lastDue > now) return lastDue;
  if (cron !== null) return cronAfter(cron, timezone, now);
  if (intervalSeconds === null) return null;
  const intervalMs = intervalSeconds * 1000;
  const periods = Math.floor((now.getTime() - lastDue.getTime()) / intervalMs) + 1;
  return new Date(lastDue.getTime() + periods * intervalMs);
}

export function checkSchedule(schedule: Schedule): void {
  if (schedule.cron !== null && schedule.intervalSeconds !== null) {
    throw new Refusal('invalid', 'Give either cron or intervalSeconds, not both');
  }
  parseInput(z.object({ cron: cronExpression.nullable(), timezone: timezoneName }), schedule);
}
