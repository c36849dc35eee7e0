import { pluralize, sliceWhole } from '../../core/common/text';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { makeTaskPrivate, recordRightUsed } from '../loop/sharing';
import { latestApproval, withdrawApprovals } from './approvals';
import { recordAudit } from './audit';
import { type Call, type CallOutcome, lockIfOpen } from './calls';
import type { ValidatedCall } from './checks';
import { idsOf } from './checks';
import { closeLedger, type LedgerEntry, ONLY_PHASE } from './ledger';
import type { Assessment, Target } from './operation';
import { FROM_THE_RECORD } from './record';

const PREVIEW_HEAD = 5000;
const PREVIEW_TAIL = 3000;

/**
 * Stores a call's outcome. A second outcome is ignored. For a write, the ledger overrides the reported
 * outcome.
 */
export function settleCall(db: Db, call: Call, claimed: CallOutcome, intent?: ValidatedCall): Promise<void> {
  return db.transaction(async (tx) => {
    if (!(await lockIfOpen(tx, call.id))) return;
    const assessment = intent?.assessment ?? (await assessmentAskedAbout(tx, call.id));
    const bookkeeping = intent?.definition.bookkeeping === true;

    const {
      status,
      text,
      preview: own,
    } = assessment?.effect === 'read' ? claimed : await reconcile(tx, call.id, claimed, assessment?.targets);
    const result = bookkeeping ? text : preview(text, call.id, own);
    const notEvidence = bookkeeping || intent?.definition.notEvidence || assessment?.effect === 'note';
    // The `looked` column says that the call observed something, and so can be cited as evidence.
    const looked = (status === 'done' || status === 'failed') && !notEvidence;
    await tx.prepared.defer`
      update calls set status = ${status}, result = ${result}, output = ${result === text ? null : text},
        looked = ${looked}, effect = coalesce(${assessment?.effect}, effect), settled_at = now(),
        duration_ms = ${claimed.durationMs ?? 0},
        fingerprint = coalesce(fingerprint, ${intent?.fingerprint}),
        object_ids = coalesce(${assessment && idsOf(assessment.targets)}, object_ids)
      where id = ${call.id}`;

    if (intent) await recordRightUsed(tx, call.runId, intent.definition.right);
    if (intent?.definition.personal) await makeTaskPrivate(tx, call.runId);
    if (status !== 'done')
      await withdrawApprovals(tx, sql`call_id = ${call.id}`, 'Its call will not be made');
    if (!bookkeeping)
      await recordAudit(tx, {
        userId: call.userId,
        operation: call.name,
        call,
        assessment,
        result:
          claimed.durationMs === undefined && text.startsWith(FROM_THE_RECORD) ? 'not-repeated' : status,
        ran: claimed.durationMs !== undefined,
      });
    await publish(tx, `run:${call.runId}`);
  });
}

/** A call that is cancelled or interrupted is not assessed again; its approval says what it was. */
async function assessmentAskedAbout(tx: Db, callId: number): Promise<Assessment | undefined> {
  const approval = await latestApproval(tx, callId);
  return (
    approval && { effect: approval.effect, targets: approval.targets, command: approval.command ?? undefined }
  );
}

async function reconcile(
  tx: Db,
  callId: number,
  claimed: CallOutcome,
  targets: Target[] = [],
): Promise<CallOutcome> {
  const entries = await closeLedger(tx, callId);
  const states = entries.map(({ state }) => state);
  const handlerFinished = claimed.status === 'done' || claimed.status === 'failed';
  if (entries.length === 0 || (handlerFinished && !states.includes('unknown'))) return claimed;

  const account = summaryOf(entries.map(namedWithPhase), targets);
  if (states.includes('unknown')) {
    const advice =
      'Outcome unknown: this was sent, but its result was lost, so it may or may not have taken effect. ' +
      `It will not be sent again. Read the state of ${entries[0]?.nodeId ? 'the node' : 'that system'} before you do anything else.`;
    return { status: 'unknown', text: [advice, ...account].join('\n\n') };
  }
  const [wanted] =
    await tx.column<number>`select greatest(cardinality(object_ids), 1) from calls where id = ${callId}`;
  const [first] = entries;
  // The call's only write has its real result, so the interruption made no difference.
  if (wanted === 1 && first?.phase === ONLY_PHASE)
    return { status: first.state === 'done' ? 'done' : 'failed', text: first.result ?? '' };

  const advice = 'The call was interrupted. This is how far it got.';
  const whole =
    entries.length === wanted &&
    entries.every(({ phase, state }) => phase === ONLY_PHASE && state === 'done');
  return { status: whole ? 'done' : 'failed', text: [advice, ...account].join('\n\n') };
}

function namedWithPhase(entry: LedgerEntry): LedgerEntry {
  return entry.phase === ONLY_PHASE ? entry : { ...entry, nodeName: `${entry.nodeName} (${entry.phase})` };
}

/**
 * With several nodes, finished and untouched nodes are listed by name only, so that all fit in the preview.
 */
function summaryOf(entries: LedgerEntry[], targets: Target[]): string[] {
  const inFull = ({ nodeName, state, result }: LedgerEntry): string =>
    `${nodeName}: ${state}\n${result ?? ''}`.trim();
  if (targets.length <= 1) return entries.map(inFull);

  const list = (heading: string, names: string[]): string[] =>
    names.length > 0 ? [`${heading} ${pluralize(names.length, 'node')}: ${names.join(', ')}`] : [];
  const sentTo = new Set(entries.map(({ nodeId }) => nodeId));
  const untouched = targets.filter(({ id }) => !sentTo.has(id)).map(({ name }) => name);
  const done = entries.filter(({ state }) => state === 'done').map(({ nodeName }) => nodeName);
  const others = entries.filter(({ state }) => state !== 'done');
  return [...others.map(inFull), ...list('Done on', done), ...list('Not sent to', untouched)];
}

/** Both ends of a long output: errors and the newest log lines tend to come last. */
function preview(text: string, callId: number, own?: string): string {
  if (own)
    return `${own}\n[Shortened from ${text.length} characters. Use read-output with call ${callId} to page or search.]`;
  if (text.length <= PREVIEW_HEAD + PREVIEW_TAIL + 200) return text;
  const left = text.length - PREVIEW_HEAD - PREVIEW_TAIL;
  return [
    sliceWhole(text, 0, PREVIEW_HEAD),
    `[… ${left} of ${text.length} characters left out. Use read-output with call ${callId} to page or search. …]`,
    sliceWhole(text, text.length - PREVIEW_TAIL),
  ].join('\n');
}
