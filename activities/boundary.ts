import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import { messageOf } from '../core/common/errors';
import { logger } from '../core/common/log';
import { isOutage } from '../core/store/outage';
import { CallWillBeRetried } from '../engine/gate/invoke';
import type { Services } from '../engine/gate/operation';

const log = logger('activity');
const HEARTBEAT_MS = 1000;

/** Whether an error is one to wait out, as opposed to a fault in Nocturne. */
export function isExpected(error: unknown): boolean {
  return (
    error instanceof CallWillBeRetried || isOutage(error) || Context.current().cancellationSignal.aborted
  );
}

/**
 * Makes `work` an activity. It heartbeats, and what it throws reaches Temporal as a bare code:
 * an error's message may quote a prompt or a device.
 */
export function activity<Args extends unknown[], Result>(
  { redact }: Services,
  work: (signal: AbortSignal, ...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  return async (...args) => {
    const context = Context.current();
    const heartbeat = context.info.isLocal ? undefined : setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      return await work(context.cancellationSignal, ...args);
    } catch (error) {
      if (!isExpected(error)) {
        const reason = await redact(error instanceof Error ? String(error.stack) : messageOf(error)).catch(
          () => undefined,
        );
        log.error(
          { activity: context.info.activityType, args, reason },
          'an activity failed and will be retried',
        );
      }
      throw asCode(error);
    } finally {
      clearInterval(heartbeat);
    }
  };
}

function asCode(error: unknown): ApplicationFailure {
  const coded = (type: string): ApplicationFailure => ApplicationFailure.create({ type, message: type });
  if (error instanceof CallWillBeRetried) return coded('call-failed');
  return coded(error instanceof CancelledFailure ? 'interrupted' : 'internal');
}
