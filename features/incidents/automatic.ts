import { z } from 'zod';
import { OPERATOR_ACCOUNTS } from '../../core/access/load-actor';
import { ALARMS_TOPIC } from '../../core/estate/alarms';
import { MONITORED } from '../../core/estate/monitored';
import { ROOT_ID } from '../../core/estate/objects';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import { recordActivity } from './activity';
import { insertLinks, lockIncidents } from './records';
import { groupIntoIncidents, joinWindow, type Symptom } from './storms';
import { SCOPE } from './story/links';

const automatic = defineSetting({
  name: 'Incidents.Automatic',
  description:
    'Whether major and critical alarms open incidents, and untouched incidents resolve when their alarms end',
  question:
    'Should Nocturne group major and critical alarms into incidents, and resolve those when the alarms end?',
  schema: z.boolean(),
  default: true,
  onChange: (tx) => publish(tx, ALARMS_TOPIC),
});

const BATCH = 1000;

/** A condition on `incidents`: no person opened, changed or commented on it. A model's comment does not count. */
const UNTOUCHED = sql`(
  not exists (select from incident_activity
    where incident_id = incidents.id and user_id not in ${OPERATOR_ACCOUNTS} and type <> 'commented')
  and not exists (select from incident_comments where incident_id = incidents.id and run_id is null))`;

/** Gives each major or critical alarm an incident, and resolves the incidents whose alarms have ended. */
export async function followAlarms(db: Db): Promise<void> {
  if (!(await readSetting(db, automatic))) return;
  for (let count = BATCH; count === BATCH; ) count = await db.transaction(groupNewAlarms);
  await db.transaction(resolveRecovered);
}

/** An alarm that a person took out of an incident stays out. Returns how many alarms were grouped. */
async function groupNewAlarms(tx: Db): Promise<number> {
  await lockIncidents(tx);
  const alarms = await tx.all<
    Pick<Symptom, 'objectId' | 'severity' | 'title' | 'fullTitle' | 'fullTitleScope'> & { alarmId: number }
  >`
    select alarms.id as alarm_id, object_id, severity, message as title,
      full_message as full_title, full_message_scope as full_title_scope
    from alarms join objects on objects.id = coalesce(object_id, ${ROOT_ID})
    where active and severity >= 'major' and ${MONITORED}
      and not exists (select from incident_alarms where alarm_id = alarms.id)
      and alarms.id not in (select unnest(alarm_ids) from incident_activity where type = 'alarms-unlinked')
    order by alarms.id limit ${BATCH}`;
  if (alarms.length === 0) return 0;
  await reopenForFlaps(
    tx,
    alarms.map(({ alarmId }) => alarmId),
  );
  await groupIntoIncidents(
    tx,
    alarms.map((alarm) => ({ ...alarm, description: '', fromAlarm: true })),
  );
  return alarms.length;
}

/** A fault that went away by itself and is back soon is the same incident. One that is back after a fix is a new one. */
async function reopenForFlaps(tx: Db, alarmIds: number[]): Promise<void> {
  const flaps = await tx.all<{ incidentId: number; alarmIds: number[] }>`
    with recent as materialized (
      select distinct on (key) key, incidents.id, incidents.created_at
      from incidents join incident_alarms on incident_id = incidents.id join alarms on alarms.id = alarm_id
      where incidents.state = 'resolved' and not incidents.active and ${UNTOUCHED}
        and incidents.changed_at > now() - make_interval(secs => ${await readSetting(tx, joinWindow)})
        and key in (select key from alarms where id = any(${alarmIds}))
      order by key, incidents.id desc)
    select recent.id as incident_id, array_agg(alarms.id) as alarm_ids from recent join alarms using (key)
    where alarms.id = any(${alarmIds}) and not exists (
      select from incidents ${SCOPE} join ledger on node_id = any(scope.node_ids) and sent_at >= scope.began_at
      where incidents.id = recent.id)
    group by recent.id`;
  const ids = flaps.map(({ incidentId }) => incidentId);
  await tx.run`update incidents set state = 'open', resolved_at = null where id = any(${ids})`;
  await recordActivity(
    tx,
    ids.map((incidentId) => ({ incidentId, type: 'state', oldValue: 'resolved', newValue: 'open' })),
  );
  await insertLinks(tx, flaps);
}

async function resolveRecovered(tx: Db): Promise<void> {
  await lockIncidents(tx);
  const ids = await tx.column<number>`
    update incidents set state = 'resolved', resolved_at = now()
    where active and state = 'open' and id in (
        select incident_id from incident_alarms join alarms on alarms.id = alarm_id
        where incident_id in (select id from incidents where active) group by incident_id having not bool_or(alarms.active))
      and ${UNTOUCHED}
    returning id`;
  await recordActivity(
    tx,
    ids.map((incidentId) => ({ incidentId, type: 'state', oldValue: 'open', newValue: 'resolved' })),
  );
}
