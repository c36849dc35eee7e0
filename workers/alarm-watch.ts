import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../core/common/errors';
import { logger } from '../core/common/log';
import { noticeAlarms } from '../core/control/agents/triage';
import { reactToAlarms } from '../core/control/operators/alarms';
import { ALARMS_TOPIC } from '../core/estate/alarms';
import type { Services } from '../core/gate/services';

const log = logger('ai.operators');

/** In a storm, this many milliseconds of alarms are taken together. */
const GAP_MS = 250;

/** Reacts to alarms as they change, and at once to those that changed while no worker was running. */
export async function watchAlarms({ db, bus }: Services, signal: AbortSignal): Promise<void> {
  for await (const _ of bus.changes(ALARMS_TOPIC, signal)) {
    for (const react of [reactToAlarms, noticeAlarms]) {
      await react(db).catch((error: unknown) =>
        log.warn({ reason: messageOf(error) }, 'cannot react to alarms'),
      );
    }
    await sleep(GAP_MS, undefined, { signal }).catch(() => {});
  }
}
