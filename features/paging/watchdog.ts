import { inBackground, repeat, type StopFunction } from '../../core/common/background';
import { deliverNext } from '../../core/messages/deliver';
import { CHANNELS_DUE } from '../../core/messages/queue';
import { isWorkerPresent } from '../../core/store/presence';
import type { Services } from '../../engine/gate/operation';
import { sendNotice } from '../messages';
import { sendPages } from './job';

const CHECK_MS = 15_000;
/** A restart or an upgrade of the workers takes less than these 2 minutes. */
const MISSES_BEFORE_PAGING = 8;

/** Workers send every notice. When there is none, the API says so, and pages in their place. */
export function startWatchdog(services: Services): StopFunction {
  let misses = 0;
  return inBackground((signal) =>
    repeat('page without a worker', CHECK_MS, signal, async () => {
      misses = (await isWorkerPresent(services.db)) ? 0 : misses + 1;
      if (misses >= MISSES_BEFORE_PAGING) await pageWithoutWorker(services, signal);
    }),
  );
}

export async function pageWithoutWorker({ db, vault }: Services, signal: AbortSignal): Promise<void> {
  await sendPages(db, { workerIsGone: true });
  const channelIds = await db.column<number>`select id from (${CHANNELS_DUE}) waiting`;
  await Promise.all(
    channelIds.map(async (channelId) => {
      while (!signal.aborted) {
        const plan = await deliverNext({ db, vault, send: sendNotice }, channelId);
        if (plan.kind === 'end' || plan.waitMs) return;
      }
    }),
  );
}
