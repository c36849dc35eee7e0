import { allObjectsAllow } from '../../../core/access/visibility';
import { pluralize } from '../../../core/common/text';
import { canReadScope, mayReadComment } from '../../../core/estate/read-scope';
import { sql } from '../../../core/store/sql';
import { type ApprovalView, selectApprovals } from '../../../engine/gate/approval-views';
import { labelledExplanation } from '../../../engine/loop/evidence';
import { runVisibleTo } from '../../../engine/loop/sharing';
import type { Reader } from '../../snapshots';
import type { PartialEntry } from './entry';
import { type Fix, MAX_OF_A_KIND } from './fixes';
import { approvalsOf, REPORT_BELONGS, RUN_BELONGS, SCOPE } from './links';

const MAX_NODES_NAMED = 3;

/** What operators reported. A report that only repeats the one before is left out. */
export function observationEntries({ db, actor }: Reader, incidentId: number): Promise<PartialEntry[]> {
  const mayQuote = canReadScope(actor, sql`observations.sight`);
  return db.all<Omit<Required<PartialEntry>, 'command' | 'by'>>`
    select time, kind, state, title, detail, link from (
      select distinct on (observation_id, observation_reports.severity, observation_reports.title)
        time, case when observation_reports.severity = 'normal' then 'check' else 'diagnosis' end as kind,
        observation_reports.severity::text as state, '/observations/' || observation_id as link,
        case when ${mayQuote} then observation_reports.title else 'Observation ' || observation_id end as title,
        case when ${mayQuote} then nullif(observation_reports.body, '') end as detail
      from incidents ${SCOPE} cross join observation_reports join observations on observations.id = observation_id
      where incidents.id = ${incidentId} and ${REPORT_BELONGS} and ${allObjectsAllow(actor, sql`observations.guarded_by`)}
      order by observation_id, observation_reports.severity, observation_reports.title, time) reports
    order by time limit ${MAX_OF_A_KIND}`;
}

interface Conclusion {
  id: number;
  state: string;
  endedAt: Date;
  explanation: string | null;
  uncited: boolean;
  visible: boolean;
  isFollowUp: boolean;
}

/** The conclusions of the models that worked on its alarms. One that became a comment is shown as that. */
export async function runEntries({ db, actor }: Reader, incidentId: number): Promise<PartialEntry[]> {
  const runs = await db.all<Conclusion>`
    select runs.id, runs.state, runs.ended_at, explanation, uncited, ${runVisibleTo(actor)} as visible,
      exists (select from calls join approvals on call_id = calls.id where calls.run_id = runs.id and proposal) as is_follow_up
    from incidents ${SCOPE} join runs on ${RUN_BELONGS}
    where incidents.id = ${incidentId} and runs.ended_at is not null and script is null and runs.kind <> 'playbook' and not dry_run
      and not exists (select from incident_comments where incident_id = incidents.id and run_id = runs.id and text = explanation)
    order by runs.id limit ${MAX_OF_A_KIND}`;
  return runs.map((run) => {
    const { id, state, endedAt, visible, isFollowUp } = run;
    const hasConcluded = state === 'completed';
    const subject = isFollowUp ? 'The check afterwards' : 'An investigation';
    return {
      time: endedAt,
      kind: isFollowUp ? 'check' : hasConcluded ? 'diagnosis' : 'handling',
      state: hasConcluded ? null : state,
      title: `${subject} ${hasConcluded ? 'ended' : 'did not finish'}`,
      ...(visible && { detail: labelledExplanation(run), link: `/runs/${id}` }),
    };
  });
}

/** Comments on the incident and on its alarms. A playbook reports its runs as comments on the alarm. */
export function commentEntries(
  { db, actor }: Reader,
  incidentId: number,
  alarmIds: number[],
): Promise<PartialEntry[]> {
  return db.all<Omit<Required<PartialEntry>, 'command' | 'state' | 'link'>>`
    select created_at as time, case when is_analysis then 'diagnosis' else 'comment' end as kind,
      case when is_analysis then 'Analysis' when run_id is null then place else place || ', written by a model' end as title,
      case when ${mayReadComment(actor)} then text end as detail, (select name from principals where id = author_id) as by
    from (
      select created_at, 'Comment' as place, author_id, run_id, sight, text,
        exists (select from analyses where analyses.run_id = incident_comments.run_id) as is_analysis
      from incident_comments where incident_id = ${incidentId}
      union all
      (select created_at, 'Comment on alarm ' || alarm_id, author_id, run_id, sight, text, false
      from alarm_comments where alarm_id = any(${alarmIds}) order by id limit ${MAX_OF_A_KIND})) comments`;
}

function on(nodes: string[]): string {
  if (nodes.length === 0) return '';
  return ` on ${nodes.length > MAX_NODES_NAMED ? pluralize(nodes.length, 'node') : nodes.join(', ')}`;
}

/** Proposals and decisions, and the result of each approval whose call is not among `fixes`. */
export async function approvalEntries(
  { db, actor }: Reader,
  incidentId: number,
  fixes: Fix[],
): Promise<PartialEntry[]> {
  const approvals = await selectApprovals(
    db,
    actor,
    sql`approvals.id = any(array(${approvalsOf(incidentId, sql`approvals.id`)}))`,
    sql`order by approvals.id limit ${MAX_OF_A_KIND}`,
  );
  return approvals.flatMap((approval) => entriesOf(approval, fixes));
}

function entriesOf(approval: ApprovalView, fixes: Fix[]): PartialEntry[] {
  const { id, state, decidedAt, outcome } = approval;
  const link = `/approvals/${id}`;
  const entries: PartialEntry[] = [
    {
      time: approval.createdAt,
      kind: 'proposal',
      state: state === 'pending' ? state : null,
      title: `Approval ${id} was asked for${on(approval.targets.map(({ name }) => name))}`,
      detail: approval.rationale || null,
      command: approval.command ?? approval.function,
      by: approval.requester,
      link,
    },
  ];
  if (!decidedAt) return entries;
  const title = state === 'expired' ? `Approval ${id} expired` : `Approval ${id} was ${state}`;
  const by = [approval.firstApprover, approval.decider].filter(Boolean).join(' and ') || null;
  entries.push({
    time: decidedAt,
    kind: 'decision',
    state,
    title,
    detail: approval.decisionReason,
    by,
    link,
  });
  if (outcome && !fixes.some(({ approvalId }) => approvalId === id))
    entries.push({
      time: outcome.endedAt ?? decidedAt,
      kind: 'result',
      state: outcome.state,
      title: `Result of approval ${id}`,
      detail: outcome.summary,
      link,
    });
  return entries;
}

export function fixEntries(fixes: Fix[]): PartialEntry[] {
  return fixes.flatMap(({ action, nodes, approver, byPlaybook, user, outcome }) => {
    const { state, summary, sentAt, changeId, runId } = outcome;
    if (!sentAt) return [];
    const what = changeId ? `Change ${changeId}` : 'A command';
    return {
      time: sentAt,
      kind: 'result',
      state,
      title: `${what}${on(nodes)}`,
      detail: summary,
      command: action,
      by: byPlaybook ? `a playbook that ${approver ?? user} approved` : user,
      link: changeId ? `/changes/${changeId}` : `/runs/${runId}`,
    };
  });
}
