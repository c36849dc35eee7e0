import { Refusal } from '../../core/common/errors';
import { sleepUnlessAborted } from '../../core/common/waiting';
import type { ChangeJob } from './job';

const POLL_MS = 2000;
/** A write that ends within this time is left to end, as a whole one is easier to roll back than half of one. */
const GRACE_SECONDS = 10;

/** Runs a write with a signal that aborts when a person's cancel calls for it to be stopped. */
export async function untilCancelled<Result>(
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

/** A cancel asks for the rollback. So that, or a save, is stopped only by one that follows the alert that it hangs. */
async function mustStop({ services, change, node }: ChangeJob, phase: string): Promise<boolean> {
  const entry = await services.db.first`
    select from changes join calls on calls.id = changes.call_id join ledger on ledger.call_id = calls.id
    where changes.id = ${change.id} and node_id = ${node.target.id} and phase = ${phase}
      and case when phase in ('arm', 'apply')
        then (cancelled or calls.status <> 'open') and sent_at < now() - make_interval(secs => ${GRACE_SECONDS})
        else cancelled and changes.updated_at > reported_at end`;
  return entry !== undefined;
}
