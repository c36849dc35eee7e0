import { MONITORED } from '../../../core/estate/monitored';
import { ROOT_ID } from '../../../core/estate/objects';
import type { Db } from '../../../core/store/db';
import { sql } from '../../../core/store/sql';
import type { Subject } from './subject';

/** A condition on `observations`. One that no operator has repeated for a day is too old to wake someone for. */
export const SERIOUS_OBSERVATION = sql`(
  observations.severity >= 'major' and observations.state = 'new' and last_seen_at > now() - interval '1 day')`;

/** When the observation reached its present severity. */
const SINCE = sql`
  select coalesce(min(time), observations.created_at) as since from observation_reports
  where observation_id = observations.id and id > coalesce((
    select max(id) from observation_reports
    where observation_id = observations.id and severity < observations.severity), 0)`;

/**
 * An alarm reports the same fault if the observation cites it, or if it was raised on the same object at about the same
 * time. It must be as severe. An alarm that ended before it could have paged anyone does not count.
 */
const COVERED = sql`exists (
  select from alarms
  where alarms.severity >= observations.severity
    and (alarms.active or alarms.changed_at > greatest(since, alarms.created_at + interval '1 minute'))
    and (alarms.object_id = observations.object_id
        and alarms.created_at between since - interval '15 minutes' and since + interval '1 minute'
      or alarms.id in (
        select (item->>'id')::bigint from json_array_elements(evidence) as item where item->>'type' = 'alarm')))`;

/** The new major and critical observations, and those with these ids. */
export function loadObservations(db: Db, ids: number[]): Promise<Subject[]> {
  return db.all<Subject>`
    select observations.id, severity, since, ${COVERED} as covered,
      case when severity = 'normal' then 'recovered' when state = 'dismissed' or severity < 'major' then 'closed'
        when state = 'acknowledged' or not ${MONITORED} then 'acknowledged' else 'open' end as status,
      (select name from principals where id = reviewer_id and state <> 'new' and severity <> 'normal') as handler,
      exists (select from approvals where run_id = observations.run_id and approvals.state = 'pending') as proposed,
      object_name as object, guarded_by as object_ids, sight,
      'Observation ' || observations.id as title, title as full_title,
      'Its text may quote nodes that you cannot see.'::text as body, body as full_body,
      '/observations/' || observations.id as link
    from observations join objects on objects.id = coalesce(object_id, ${ROOT_ID}) cross join lateral (${SINCE}) began
    where ${SERIOUS_OBSERVATION} or observations.id = any(${ids}) order by observations.id`;
}
