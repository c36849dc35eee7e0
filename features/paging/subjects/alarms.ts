import { MONITORED } from '../../../core/estate/monitored';
import { ROOT_ID } from '../../../core/estate/objects';
import { sourceName } from '../../../core/estate/sources';
import type { Db } from '../../../core/store/db';
import { sql } from '../../../core/store/sql';
import { LAST_ACT } from './incidents';
import type { Subject } from './subject';

/**
 * The active major and critical alarms, and those with these ids. Maintenance and a silence count as acknowledging an
 * alarm. So does work on its incident, unless the alarm came or got worse afterwards.
 */
export function loadAlarms(db: Db, ids: number[]): Promise<Subject[]> {
  return db.all<Subject>`
    with wanted as materialized (
      select * from alarms where (active and severity >= 'major') or id = any(${ids})
    ), incident_acts as materialized (
      select incidents.id, act.* from incidents cross join lateral (${LAST_ACT}) act
      where incidents.id in (select incident_id from incident_alarms join wanted on wanted.id = alarm_id)
    ), acts as materialized (
      select distinct on (alarm_id) alarm_id, user_id, time from (
        select alarm_id, user_id, time from incident_acts join incident_alarms on incident_id = id
        union all
        select unnest(alarm_ids), decider_id, decided_at from approvals
        where state = 'rejected' and decided_at >= (select min(changed_at) from wanted)
      ) all_acts order by alarm_id, time desc
    ), told as materialized (
      select link, array_agg(channel_id) as channel_ids, max(created_at) as time from deliveries
      where origin = 'message' and type = 'alert' and state in ('queued', 'sent') and link like '/alarms/%'
      group by link
    )
    select alarms.id, severity, changed_at as since, handled_until,
      case when state = 'resolved' and handler_id is null then 'recovered' when not active then 'closed'
        when state = 'acknowledged' or silenced or not ${MONITORED} or acts.time >= changed_at then 'acknowledged'
        else 'open' end as status,
      (select name from principals where id = coalesce(handler_id, case when active then acts.user_id end)) as handler,
      case when told.time >= changed_at then channel_ids else '{}' end as told_channel_ids,
      alarms.id in (select unnest(alarm_ids) from approvals where state = 'pending') as proposed,
      ${sourceName(sql`object_id`)} as object, array[objects.id] as object_ids,
      message as title, full_message as full_title, full_message_scope as sight,
      format('Alarm %s, from %s, raised at %s UTC.', alarms.id, source,
        to_char(alarms.created_at at time zone 'UTC', 'YYYY-MM-DD HH24:MI')) as body,
      '/alarms/' || alarms.id as link
    from wanted alarms join objects on objects.id = coalesce(object_id, ${ROOT_ID})
    left join acts on acts.alarm_id = alarms.id
    left join told on told.link = '/alarms/' || alarms.id
    order by alarms.id`;
}
