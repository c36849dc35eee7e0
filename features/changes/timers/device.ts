import { definitionOf, isInteractive, type Platform } from '../../../core/platforms';
import type { RollbackTimer } from '../../../core/platforms/types/cli';
import type { ChangePlan } from '../plan';

export function platformTimerOf(platform: Platform): RollbackTimer | undefined {
  return isInteractive(platform) ? definitionOf(platform).cli.changing.timer : undefined;
}

/** The device's own timer, if this plan uses it. */
export function deviceTimerOf(platform: Platform, plan: ChangePlan): RollbackTimer | undefined {
  const timer = platformTimerOf(platform);
  return plan.timerMinutes === null || (timer?.onRequest && !plan.commitTimer) ? undefined : timer;
}

export function withTimerValues(text: string, name: string, minutes: number): string {
  return text
    .replaceAll('{name}', name)
    .replaceAll('{minutes}', String(minutes))
    .replaceAll('{seconds}', String(minutes * 60))
    .replaceAll('{hh:mm:ss}', new Date(minutes * 60_000).toISOString().slice(11, 19));
}
