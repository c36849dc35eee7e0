import { byId } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import { findNode, findObject, objectRef } from '../../core/estate/objects';
import {
  type ApprovalView,
  approvalFilter,
  getApproval,
  listApprovals,
} from '../../engine/gate/approval-views';
import { ledgerFilter, listLedger } from '../../engine/gate/ledger';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { getObservation, listObservations, observationFilter } from '../../engine/operators/observations';
import { activityRead, LIMIT, OWN_RUNS } from './common';
import { findRuns, getRunDetails, quotable, readable } from './runs';
import { getProviderStats, getSessionInfo } from './session';

const findObservations = defineFunction({
  ...activityRead,
  notEvidence: true,
  name: 'find-observations',
  description: 'List what operators have found, newest first.',
  input: observationFilter
    .omit({ limit: true, objectId: true })
    .extend({ object: objectRef.optional().describe('A node or container') }),
  async handler({ db, actor }, { object: ref, ...filter }) {
    const objectId = ref === undefined ? undefined : (await findObject(db, actor, ref)).id;
    const { items, next } = await listObservations(db, actor, { ...filter, objectId, limit: LIMIT });
    const observations = items.map(
      ({ id, operator, object, severity, recoveredAt, state, title, lastSeenAt }) => {
        return { id, operator, object, severity, recoveredAt, state, title, lastSeenAt };
      },
    );
    return { items: observations, next };
  },
});

const getObservationDetails = defineFunction({
  ...activityRead,
  notEvidence: true,
  name: 'get-observation-details',
  description: "An observation's text, what it cites, its history, and who reviewed it.",
  input: byId,
  handler: ({ db, actor }, { id }) => getObservation(db, actor, id),
});

function summariseApproval(approval: ApprovalView): object {
  const { id, state, runId, requester, decider, decisionReason, ticket, createdAt } = approval;
  return {
    id,
    state,
    function: approval.function,
    command: approval.command && shorten(approval.command, 200),
    targets: shorten(approval.targets.map(({ name }) => name).join(', '), 200),
    runId,
    requester,
    decider,
    decisionReason: decisionReason && shorten(decisionReason, 200),
    ticket,
    createdAt,
  };
}

const findApprovals = defineFunction({
  ...activityRead,
  offeredTo: OWN_RUNS,
  name: 'find-approvals',
  personal: true,
  description: 'List the approvals that the user asked for or could give, newest first.',
  input: approvalFilter.omit({ limit: true, ids: true }),
  async handler({ db, actor }, filter) {
    const { items, next } = await listApprovals(db, actor, { ...filter, limit: LIMIT });
    return { items: items.map(summariseApproval), next };
  },
});

const getApprovalDetails = defineFunction({
  ...activityRead,
  notEvidence: true,
  offeredTo: OWN_RUNS,
  name: 'get-approval-details',
  personal: true,
  description: 'The exact call that an approval covers, why it was asked for, and its warnings.',
  input: byId,
  async handler({ db, actor }, { id }) {
    const {
      evidence: _,
      whyNotApprove: _why,
      mayReject: _may,
      ...approval
    } = await getApproval(db, actor, id);
    const mayQuote = await db.first`select from runs where id = ${approval.runId} and ${quotable(actor)}`;
    return mayQuote ? approval : { ...summariseApproval(approval), command: approval.command };
  },
});

const findSentChanges = defineFunction({
  ...activityRead,
  name: 'find-sent-changes',
  description:
    'List the changes that Nocturne has sent, with who approved them, why, and their outcomes, newest first.',
  input: ledgerFilter.omit({ limit: true, nodeId: true }).extend({ node: objectRef.optional() }),
  async handler({ db, actor, call }, { node, ...filter }) {
    const nodeId = node === undefined ? undefined : (await findNode(db, actor, node)).id;
    const { items, next } = await listLedger(db, actor, { ...filter, nodeId, limit: LIMIT });
    // The reason is a model's text, so it is shown only where its run could be.
    const approvals = await db.all<{ callId: number; approver: string; reason: string | null }>`
      select call_id /* Not null, as it is sought. */, decider.name as approver,
        case when ${readable(actor)} or runs.id = ${call?.runId}
          then nullif(left(rationale, 300), '') end as reason
      from approvals join runs on runs.id = run_id join principals decider on decider.id = decider_id
      where call_id = any(${items.map(({ callId }) => callId)}::integer[]) and approvals.state = 'approved'
      order by approvals.id desc`;
    const changes = items.map(({ id, callId, runId, nodeName, phase, command, state, sentAt }) => {
      const { approver = null, reason = null } = approvals.find((one) => one.callId === callId) ?? {};
      const shown = command && shorten(command, 200);
      return { id, runId, target: nodeName, phase, command: shown, state, sentAt, approver, reason };
    });
    return { items: changes, next };
  },
});

export const skill = {
  name: 'activity',
  description: "Nocturne's own work: observations, runs, approvals, changes sent, token use.",
  folder: __dirname,
  functions: [
    findObservations,
    getObservationDetails,
    findRuns,
    getRunDetails,
    findApprovals,
    getApprovalDetails,
    findSentChanges,
    getProviderStats,
    getSessionInfo,
  ],
} satisfies Skill;
