import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { inBackground, type StopFunction } from '../../core/common/background';
import { messageOf } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { sleepUnlessAborted } from '../../core/common/waiting';
import type { Services } from '../../engine/gate/operation';
import { loadApp, SLACK_TOPIC, type SlackApp } from './app';

const log = logger('slack');

const RETRY_MS = 1000;

/**
 * Keeps Nocturne connected to Slack as the settings say. Of the processes that serve the API, one holds the
 * socket and the others stand by. While Slack is not set up, no timer runs and its packages are not loaded.
 */
export function startSlack(services: Services): StopFunction {
  return inBackground(async (signal) => {
    let current: SlackApp | undefined;
    let stop: StopFunction | undefined;
    for await (const _ of services.bus.changes(SLACK_TOPIC, signal)) {
      const app = await persistently(signal, () => loadApp(services.db, services.vault));
      if (isDeepStrictEqual(app, current)) continue;
      await stop?.();
      current = app;
      stop = app && inBackground((serving) => persistently(serving, () => serve(services, app, serving)));
    }
    await stop?.();
  });
}

/** When the lease is lost, the socket is closed before this process or another opens the next. */
async function serve(services: Services, app: SlackApp, signal: AbortSignal): Promise<void> {
  for (;;) {
    const lease = await services.leases.tryAcquire('slack socket', 1);
    if (lease) {
      await import('./bridge.js')
        .then(({ runBridge }) => runBridge(services, app, AbortSignal.any([signal, lease.lost])))
        .finally(() => lease.release());
    }
    await sleep(RETRY_MS, undefined, { signal });
  }
}

/** Tries until `work` succeeds. Undefined if `signal` aborts first. */
async function persistently<Result>(
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  while (!signal.aborted) {
    try {
      return await work();
    } catch (error) {
      if (!signal.aborted) log.warn({ reason: messageOf(error) }, 'cannot serve Slack; trying again');
      await sleepUnlessAborted(RETRY_MS, signal);
    }
  }
  return undefined;
}
