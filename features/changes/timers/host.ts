import { LINUX_PREFIX } from '../../../core/devices/linux-shell';
import { hostTimer, TIMER_IDLE, TIMER_PENDING } from '../../../core/devices/ssh/host-timer';
import { mentionsSudo } from '../../../core/devices/ssh/sudo';
import type { ShellCli } from '../../../core/platforms/types/cli';
import type { FileEdit } from '../files/scripts';
import { type ChangePlan, hasText, type Recipients } from '../plan';
import { holdsSecret } from '../secrets/references';
import type { Timer } from './timer';

/** A plan that was stored without `hosts` was approved with no timer and no saving, and keeps that. */
export function usesShell({ plan, targets }: Recipients): boolean {
  return plan.hosts !== undefined && !targets.some(({ id }) => plan.hosts?.withoutShell.includes(id));
}

export function hasRollback({ rollback, files }: ChangePlan): boolean {
  return hasText(rollback) || Boolean(files?.length);
}

/** With `cli`, the change and `rollback` are lines for that command line. Without it they are scripts. */
export function hostTimerFor(
  recipients: Recipients,
  name: string,
  rollback: string,
  files: FileEdit[],
  cli?: ShellCli,
): Timer | undefined {
  const { plan, targets } = recipients;
  const minutes = plan.timerMinutes;
  if (minutes === null || !hasRollback(plan) || !usesShell(recipients)) return undefined;
  const scripts = hostTimer({
    // Two nodes may be the same host.
    name: `${name}-${targets[0]?.id}`,
    seconds: minutes * 60,
    rollback,
    cli,
    usesSudo:
      !cli && (files.some(({ sudo }) => sudo) || mentionsSudo([rollback, ...plan.commands].join('\n'))),
    keepsOutput: !holdsSecret(rollback),
  });
  const prefix = cli ? LINUX_PREFIX : '';
  return {
    minutes,
    arm: prefix + scripts.arm,
    confirm: prefix + scripts.confirm,
    undo: prefix + scripts.fire,
    status: { command: prefix + scripts.status, pending: TIMER_PENDING, idle: TIMER_IDLE },
    needs: 'To go on without a timer, set timerMinutes to null.',
    onHost: cli ? {} : { beforeApply: scripts.beforeApply, remove: scripts.remove },
  };
}
