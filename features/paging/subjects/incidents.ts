import { OPERATOR_ACCOUNTS } from '../../../core/access/load-actor';
import { MONITORED } from '../../../core/estate/monitored';
import { ROOT_ID } from '../../../core/estate/objects';
import { sourceName } from '../../../core/estate/sources';
import type { Db } from '../../../core/store/db';
import { sql } from '../../../core/store/sql';
import type { Subject } from './subject';

/**
 * A subquery on `incidents`: the `user_id` and `time` of the last thing that a person did about the incident. Opening it
 * does not count, nor does a comment that a model wrote in a person's name.
 */
export const LAST_ACT = sql`
  select user_id, time from (
    select user_id, time from incident_activity
    where incident_id = incidents.id and type <> 'commented' and time > incidents.created_at
    union all
    select author_id, created_at from incident_comments where incident_id = incidents.id and run_id is null
    union all
    select handler_id, changed_at from incident_alarms join alarms on id = alarm_id where incident_id = incidents.id
    union all
    select decider_id, decided_at from approvals
    where decided_at >= incidents.created_at
      and alarm_ids && array(select alarm_id from incident_alarms where incident_id = incidents.id)
  ) acts where user_id not in ${OPERATOR_ACCOUNTS} order by time desc limit 1`;

export interface IncidentSubject extends Subject {
  /** Null if it has no alarms at all. */
  activeAlarmIds: number[] | null;
}

/** The active incidents, and those with these ids. */
export function loadIncidents(db: Db, ids: number[]): Promise<IncidentSubject[]> {
  return db.all<IncidentSubject>`
    select incidents.id, coalesce(linked.severity, 'major') as severity, incidents.created_at as since,
      case when not active then 'closed' when act.time is not null or not ${MONITORED} then 'acknowledged'
        else 'open' end as status,
      (select name from principals where id = act.user_id) as handler,
      ${sourceName(sql`object_id`)} as object, array[objects.id] as object_ids, title, ''::text as body,
      '/incidents/' || incidents.id as link, active_alarm_ids
    from incidents join objects on objects.id = coalesce(object_id, ${ROOT_ID})
    left join lateral (${LAST_ACT}) act on true
    cross join lateral (
      select max(severity) as severity,
        case when count(*) > 0 then coalesce(array_agg(id) filter (where active), '{}') end as active_alarm_ids
      from incident_alarms join alarms on id = alarm_id where incident_id = incidents.id) linked
    where active or incidents.id = any(${ids}) order by incidents.id`;
}
