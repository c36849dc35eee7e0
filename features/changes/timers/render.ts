import { pluralize } from '../../../core/common/text';
import { definitionOf } from '../../../core/platforms';
import type { Recipients } from '../plan';
import type { Procedure } from '../procedure';
import { platformTimerOf } from './device';
import { hasRollback } from './host';

export function describeTimer(recipients: Recipients, { timer }: Procedure): string {
  if (!timer) return `${whyNoTimer(recipients)}. If the change cuts off access, nothing undoes it.`;
  const time = pluralize(timer.minutes, 'minute');
  if (!timer.onHost) return `The device undoes the change by itself after ${time}, unless it is confirmed.`;
  const stops =
    recipients.platform === 'linux'
      ? 'stops the commands if they are still running'
      : "ends this login's newer vtysh sessions";
  return `Unless the change is confirmed within ${time}, the host itself ${stops}, and runs the rollback below. If the timer cannot be started, nothing is applied.`;
}

/** An approval is bound to this text, so it must stay the same for a plan that is already stored. */
function whyNoTimer({ platform, plan }: Recipients): string {
  const onHost = plan.hosts && definitionOf(platform).runsOnServer;
  const own = platformTimerOf(platform);
  if (!onHost && (!own || own.onRequest)) return `NO TIMER on this platform (${platform})`;
  if (plan.timerMinutes === null) return 'NO TIMER: this plan turns it off';
  if (!hasRollback(plan)) return 'NO TIMER: this plan has no rollback';
  return `NO TIMER on this platform (${platform}), because the login offers ${platform === 'frr' ? 'only vtysh' : 'no full shell'}`;
}
