import { withDeadline } from '../../core/common/waiting';
import type { Db } from '../../core/store/db';
import { loadCall } from '../../engine/gate/calls';
import { collectJob, findUncollectedJob, writeCommand } from '../../engine/gate/commands';
import { ClaimDenied, StillRunning } from '../../engine/gate/errors';
import { type ClaimedPart, insertClaim, recordResult } from '../../engine/gate/ledger';
import { claimFor, sendClaimed } from '../../engine/gate/send';
import { untilChangeCancelled } from './cancelling';
import { type ChangeJob, loadPhaseEntries, msToDeadline, type PhaseEntry } from './job';
import { TIMER_MARGIN_SECONDS } from './plan';
import type { Phase } from './procedure';
import { asNodeError, NodeError, withRetries } from './reading';
import type { Change } from './records';
import { fillSecrets, withholdingOutput } from './secrets/filling';
import { checkMayProceed } from './submission';

interface Write {
  phase: Phase;
  command: string;
  /** The write needs a running timer, so it must be claimed and fully sent before the deadline. */
  beforeDeadline?: boolean;
}

export function firstPhaseOf({ procedure }: ChangeJob): Phase {
  return procedure.timer?.arm ? 'arm' : 'apply';
}

/**
 * Sends a phase unless it is already in the ledger, and returns its entry, which may have no result. If this throws
 * `ClaimDenied` or `NodeError`, nothing of the phase was sent.
 */
export function sendOnce(job: ChangeJob, write: Write): Promise<PhaseEntry> {
  return withRetries(job, async () => {
    const earlier = (await loadPhaseEntries(job))[write.phase];
    if (earlier) return earlier;
    const noLimit = new AbortController().signal;
    const left = write.beforeDeadline ? ((await msToDeadline(job)) ?? 0) : undefined;
    if (left !== undefined && left <= 0) throw tooLate();

    const limit = left === undefined ? noLimit : withDeadline(noLimit, left);
    const failure = await send(job, write, limit).catch((error: unknown) => error);
    if (failure instanceof StillRunning) throw failure;
    const entry = (await loadPhaseEntries(job))[write.phase];
    if (entry) return entry;
    throw failure instanceof ClaimDenied ? failure : asNodeError(job, failure, limit);
  });
}

/** Waits for a write that an earlier attempt at this step left running on the node. */
export async function collectEarlierWrite(job: ChangeJob): Promise<void> {
  const { services, change, node } = job;
  const left = await findUncollectedJob(services.db, change.callId, node.target.id);
  if (left)
    await untilChangeCancelled(job, left.phase, (cancelled) =>
      collectJob(withholdingOutput(services, left.command), left, cancelled),
    );
}

function tooLate(): ClaimDenied {
  return new ClaimDenied('The deadline of the rollback timer has passed.');
}

async function send(job: ChangeJob, write: Write, limit: AbortSignal): Promise<void> {
  const { services, node } = job;
  const insertEntry = (name?: string): Promise<number> =>
    services.db.transaction((tx) => claimPhase(tx, job, write, name));
  await untilChangeCancelled(job, write.phase, (cancelled) =>
    sendClaimed(
      withholdingOutput(services, write.command),
      node.target,
      { insertEntry, cancelled: AbortSignal.any([limit, cancelled]) },
      (claim, signal) =>
        writeCommand(services, node.target, fillSecrets(job, write.command), { claim, signal }),
    ),
  );
}

async function claimPhase(tx: Db, job: ChangeJob, write: Write, jobName?: string): Promise<number> {
  const part = { phase: write.phase, command: write.command, job: jobName };
  const { change, node, procedure } = job;
  const current = await tx.one<Change>`select * from changes where id = ${change.id} for share`;
  // A worker that was frozen must not act on old state after another worker has taken over.
  const stillHere = await tx.first`
    select from change_nodes where change_id = ${change.id} and node_id = ${node.target.id} and step = ${node.step} for no key update`;
  if (!stillHere) throw new ClaimDenied('Another worker has taken over.');
  if (write.beforeDeadline && ((await msToDeadline(job, tx)) ?? 0) <= 0) throw tooLate();
  if (write.phase === 'rollback') return claimRollback(tx, job, part);

  const begins = write.phase === firstPhaseOf(job);
  // Steps succeed or fail together, so only the first one counts as beginning.
  const isLaterStep = change.plan.steps !== undefined && node.wave > 1;
  const decision = await checkMayProceed(
    { ...job.services, db: tx },
    current,
    begins && !isLaterStep ? 'begin' : 'finish',
  );
  const call = await loadCall(tx, change.callId);
  if (!decision.allowed || !call)
    throw new ClaimDenied(decision.allowed ? 'Its call is gone.' : decision.why);
  if (begins && procedure.timer) {
    await tx.run`
      update change_nodes set deadline = now() + make_interval(secs => ${procedure.timer.minutes * 60 - TIMER_MARGIN_SECONDS})
      where change_id = ${change.id} and node_id = ${node.target.id}`;
  }
  return claimFor(call, decision.intent, node.target, part);
}

/**
 * The rollback was approved with the plan. A cancellation, freeze or loss of rights must not leave a node half changed.
 */
async function claimRollback(tx: Db, { change, node }: ChangeJob, part: ClaimedPart): Promise<number> {
  const entryId = await insertClaim(tx, change.callId, node.target, part);
  if (!entryId) throw new NodeError('The rollback has been sent already.');
  return entryId;
}

/** Settles an entry whose result was lost, using what was later read from the node. */
export function settleByReading(
  { services }: ChangeJob,
  entry: PhaseEntry,
  ok: boolean,
  finding: string,
): Promise<void> {
  const text = [entry.result, `[nocturne] Its result was lost. ${finding}`].filter(Boolean).join('\n');
  return recordResult(services.db, entry.id, { ok, text });
}
