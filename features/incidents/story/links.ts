import { type Sql, sql } from '../../../core/store/sql';

/**
 * Nothing is copied into an incident. What belongs to it is found through its alarms, or else through its nodes and
 * the time of its fault. The conditions here need `scope`, which `SCOPE` joins to `incidents`.
 */

/** A condition or column on `objects`: the node of an interface, or else the object itself. */
export const NODE_OF_OBJECT = sql`case objects.class when 'interface' then objects.parent_id else objects.id end`;

/** The fault is over when the last alarm ends, even if nobody resolves the incident. */
export const SCOPE = sql`cross join lateral (
  select coalesce(array_agg(alarms.id), '{}') as alarm_ids,
    array(select distinct ${NODE_OF_OBJECT} from objects
      where objects.id = any(incidents.object_id || array(
        select alarms.object_id from incident_alarms join alarms on alarms.id = alarm_id where incident_id = incidents.id))
    ) as node_ids,
    least(min(alarms.created_at), incidents.created_at) as began_at,
    case when not bool_or(alarms.active) then max(alarms.changed_at)
      else coalesce(incidents.resolved_at, incidents.closed_at, now()) end as ended_at
  from incident_alarms join alarms on alarms.id = alarm_id where incident_id = incidents.id) scope`;

export function during(time: Sql): Sql {
  return sql`${time} between scope.began_at and scope.ended_at`;
}

/** A condition on `observation_reports` and `observations`. An operator may report a recovery some time after it. */
export const REPORT_BELONGS = sql`(
  observation_reports.time between scope.began_at
    and scope.ended_at + case when observation_reports.severity = 'normal' then interval '1 hour' else '1 minute' end
  and (observations.object_id = any(scope.node_ids) or exists (
    select from json_array_elements(observation_reports.evidence) as item
    where item->>'type' = 'alarm' and (item->>'id')::bigint = any(scope.alarm_ids))))`;

const APPROVAL_NAMES_ALARM = sql`(approvals.alarm_ids <> '{}' and approvals.alarm_ids && scope.alarm_ids)`;

/** The cause may be on a node that has no alarm. Such a proposal is linked by what its run reported. */
const APPROVAL_CAME_DURING = sql`(${during(sql`approvals.created_at`)} and approvals.effect = 'write' and (
  approvals.object_ids && scope.node_ids
  or approvals.run_id = any(array(
    select runs.id from runs join chats on runs.kind = 'chat' and chats.id = runs.subject_id
    where chats.incident_id = incidents.id))
  or (approvals.alarm_ids = '{}' and exists (
    select from observation_reports join observations on observations.id = observation_id
    where observation_reports.run_id = approvals.run_id and ${REPORT_BELONGS}))))`;

const APPROVAL_BELONGS = sql`(not approvals.standing and (${APPROVAL_NAMES_ALARM} or ${APPROVAL_CAME_DURING}))`;

/** A query for one column of an incident's approvals. It is a union, so that each half can use an index. */
export function approvalsOf(incidentId: number, column: Sql): Sql {
  return sql`
    select found.* from incidents ${SCOPE} cross join lateral (
      select ${column} from approvals where not standing and ${APPROVAL_NAMES_ALARM}
      union select ${column} from approvals where not standing and ${APPROVAL_CAME_DURING}) found
    where incidents.id = ${incidentId}`;
}

/** A condition on `runs`: a triage, an analysis, or any other task that was started for its alarms. */
export const RUN_BELONGS = sql`(runs.alarm_ids <> '{}' and runs.alarm_ids && scope.alarm_ids)`;

/** A condition on `incidents`: its story holds this approval, observation or run. */
export function holds({
  approvalId,
  observationId,
  runId,
}: {
  approvalId?: number;
  observationId?: number;
  runId?: number;
}): Sql {
  const approvals = sql`approvals where (approvals.id = ${approvalId} or approvals.run_id = ${runId})`;
  const reports = sql`observation_reports join observations on observations.id = observation_id
    where (observation_id = ${observationId} or observation_reports.run_id = ${runId})`;
  const related = sql`observation_reports join observations on observations.id = observation_id
    where observation_reports.id = any(array(
      select observation_reports.id from ${reports}
      union select id from observation_reports where run_id in (select run_id from ${approvals})))`;
  const nodeIds = sql`array(select unnest(object_ids) from ${approvals} union select observations.object_id from ${related})`;
  const sources = sql`array(select id from objects where id = any(${nodeIds}) or (parent_id = any(${nodeIds}) and class = 'interface'))`;
  // The scope takes a query for each incident, so only those that share an alarm, a node or a chat with it are tried.
  return sql`case when incidents.id = any(array(
      select incident_id from incident_alarms where alarm_id = any(array(
        select unnest(alarm_ids) from ${approvals}
        union select unnest(alarm_ids) from runs where id = ${runId}
        union select (item->>'id')::bigint from (select observation_reports.evidence from ${related}) cited,
          json_array_elements(evidence) as item where item->>'type' = 'alarm'
        union select id from alarms where object_id = any(${sources})))
      union select id from incidents where object_id = any(${sources})
      union select incident_id from chats join runs on kind = 'chat' and subject_id = chats.id
        where runs.id in (select run_id from ${approvals})))
    then exists (select from (select) one ${SCOPE} where
      exists (select from ${approvals} and ${APPROVAL_BELONGS})
      or exists (select from ${reports} and ${REPORT_BELONGS})
      or exists (select from runs where runs.id = ${runId} and ${RUN_BELONGS})) end`;
}
