import type { Db } from '../../core/store/db';
import { seconds } from '../../core/store/setting-ranges';
import { defineSetting, readSetting } from '../../core/store/settings';
import { announceApproval } from './approval-notice';
import { linkAlarms, openApproval } from './approvals';
import type { Call, CallOutcome } from './calls';
import { idsOf, type ValidatedCall } from './checks';
import { settleCall } from './settle';

const rejectionHold = defineSetting({
  name: 'AIOperator.RejectionHoldSeconds',
  description:
    'Seconds for which operators cannot repeat a rejected proposal, unless its nodes get a new alarm',
  schema: seconds(0),
  default: 86_400,
});

export interface ProposedCall {
  call: Call;
  intent: ValidatedCall;
}

/** Turns the changes of one reply into proposals that are decided together and run in order. */
export async function propose(tx: Db, proposed: ProposedCall[]): Promise<void> {
  await tx.serialize('proposals');
  const undone = await findUndone(tx, proposed);
  const rejection = !undone && (await findRejection(tx, proposed));
  const approvalIds = undone ?? (rejection ? [] : await openProposals(tx, proposed));

  for (const [index, { call, intent }] of proposed.entries()) {
    const approvalId = approvalIds[index];
    const text = `Not run, but proposed to a person as approval ${approvalId}. A later iteration hears what became of it.`;
    const outcome: CallOutcome = rejection
      ? { status: 'blocked', text: rejection }
      : { status: 'proposed', text };
    await tx.run`update calls set proposal_id = ${approvalId} where id = ${call.id}`;
    await settleCall(tx, call, outcome, intent);
  }
}

async function openProposals(tx: Db, proposed: ProposedCall[]): Promise<number[]> {
  const approvals = [];
  for (const { call, intent } of proposed) approvals.push(await openApproval(tx, call, intent));
  const ids = approvals.map(({ id }) => id);
  if (ids.length > 1) {
    await tx.run`update approvals set group_id = ${ids[0]} where id = any(${ids})`;
    await linkAlarms(tx, ids, nodesOf(proposed));
  }
  if (approvals[0]) await announceApproval(tx, approvals[0], 'Approval needed');
  return ids;
}

function nodesOf(proposed: ProposedCall[]): number[] {
  return proposed.flatMap(({ intent }) => idsOf(intent.assessment.targets));
}

/** The ids of proposals that hold the same calls in the same order, and still wait for a person or are being made. */
async function findUndone(tx: Db, proposed: ProposedCall[]): Promise<number[] | undefined> {
  const wanted = proposed.map(({ intent }) => intent.fingerprint);
  const groups = await tx.column<{ id: number; fingerprint: string }[]>`
    select json_agg(json_build_object('id', id, 'fingerprint', fingerprint) order by id) from approvals
    where proposal and fingerprint = any(${wanted}) and (state = 'pending' or (state = 'approved' and (
      not followed_up or exists (select from calls where calls.id = call_id and status = 'open'))))
    group by coalesce(group_id, id) order by min(id)`;
  return groups
    .map((group) => {
      const ids: number[] = [];
      for (const { id, fingerprint } of group) if (fingerprint === wanted[ids.length]) ids.push(id);
      return ids;
    })
    .find(({ length }) => length === wanted.length);
}

/** If a person lately rejected exactly these calls, and no alarm is new since, returns what the model is told. */
async function findRejection(tx: Db, proposed: ProposedCall[]): Promise<string | undefined> {
  // A command is compared by its text and nodes, so that another spelling of the node's name is not a new proposal.
  const actions = proposed.map(({ intent: { assessment, fingerprint } }) =>
    assessment.command ? `${idsOf(assessment.targets).join(',')} ${assessment.command}` : fingerprint,
  );
  const found = await tx.first<{ id: number; decider: string | null; reason: string | null }>`
    select min(approvals.id) as id, min(decision_reason) filter (where state = 'rejected') as reason,
      min(decider.name) filter (where state = 'rejected') as decider
    from approvals left join principals decider on decider.id = decider_id
    where proposal and decided_at > now() - make_interval(secs => ${await readSetting(tx, rejectionHold)})
    group by coalesce(group_id, approvals.id)
    having bool_or(state = 'rejected') and ${actions}::text[] =
        array_agg(coalesce(array_to_string(object_ids, ',') || ' ' || command, fingerprint) order by approvals.id)
      and max(decided_at) >= all(
        select alarms.created_at from alarms join objects on objects.id = object_id
        where active and path && ${nodesOf(proposed)}::integer[])
    order by 1 desc limit 1`;
  return (
    found &&
    `Not proposed again: ${found.decider} rejected this as approval ${found.id}. Their reason: ${found.reason ?? 'none given'}\nPropose something else, or record an observation if the fault has become worse.`
  );
}
