import { messageOf } from '../core/common/errors';
import { logger } from '../core/common/log';
import { sleepUnlessAborted } from '../core/common/waiting';
import { ALARMS_TOPIC } from '../core/estate/alarms';
import type { Services } from '../engine/gate/operation';
import { FEATURES } from '../features';

const log = logger('ai.operators');

/** In a storm, this many milliseconds of changes are taken together. */
const GAP_MS = 250;

/** Reacts to changes of alarms as they come, and at once to those that came while no worker was running. */
export async function watchAlarms({ db, bus }: Services, signal: AbortSignal): Promise<void> {
  for await (const _ of bus.changes(ALARMS_TOPIC, signal)) {
    for (const react of FEATURES.flatMap(({ onAlarmChange }) => onAlarmChange ?? [])) {
      await react(db).catch((error: unknown) =>
        log.warn({ reason: messageOf(error) }, 'cannot react to alarms'),
      );
    }
    await sleepUnlessAborted(GAP_MS, signal);
  }
}
