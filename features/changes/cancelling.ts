import { Refusal } from '../../core/common/errors';
import { sleepUnlessAborted } from '../../core/common/waiting';
import type { ChangeJob } from './job';

const POLL_MS = 2000;
/** A write may finish within this time, because a complete write is easier to roll back than a partial one. */
const GRACE_SECONDS = 10;

/** Runs a write with a signal that aborts when a user's cancellation must stop the write. */
export async function untilChangeCancelled<Result>(
  job: ChangeJob,
  phase: string,
  work: (cancelled: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const [ended, cancelled] = [new AbortController(), new AbortController()];
  const watch = async (): Promise<void> => {
    while (await sleepUnlessAborted(POLL_MS, ended.signal)) {
      if (await mustStop(job, phase).catch(() => false))
        return cancelled.abort(new Refusal('conflict', 'The change was cancelled'));
    }
  };
  void watch();
  try {
    return await work(cancelled.signal);
  } finally {
    ended.abort();
  }
}

/**
 * Cancelling a change starts its rollback. So a rollback or a save is stopped only by a cancellation that comes after
 * the alert that it hangs.
 */
async function mustStop({ services, change, node }: ChangeJob, phase: string): Promise<boolean> {
  const entry = await services.db.first`
    select from changes join calls on calls.id = changes.call_id join ledger on ledger.call_id = calls.id
    where changes.id = ${change.id} and node_id = ${node.target.id} and phase = ${phase}
      and case when phase in ('arm', 'apply')
        then (cancelled or calls.status <> 'open') and sent_at < now() - make_interval(secs => ${GRACE_SECONDS})
        else cancelled and changes.updated_at > reported_at end`;
  return entry !== undefined;
}
