import type { Actor } from '../../core/access/actor';
import { allCauses } from '../../core/estate/causes';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';

/** Where an alarm or an event came from. */
export interface AlarmOrigin {
  objectId: number | null;
  alarmId?: number | null;
  /** The sender's group. An alarm's own takes its place. */
  group?: string;
}

/** For each origin, what it has in common with others that may be the same fault. An interface counts as its node. */
export function causesOf(db: Db, origins: AlarmOrigin[]): Promise<string[][]> {
  const rows = origins.map(({ objectId, alarmId, group }, position) => ({
    objectId,
    alarmId,
    group,
    position,
  }));
  return db.column<string[]>`
    select array_remove(array[
      'source:' || (
        select case class when 'interface' then parent_id else id end from objects where id = "objectId"),
      'group:' || md5(coalesce(
        (select source || ':' || nullif(details->>'group', '') from alarms where id = "alarmId"),
        nullif(origin.group, '')))], null)
    from jsonb_to_recordset(${json(rows)})
      as origin("objectId" integer, "alarmId" integer, "group" text, position integer)
    order by position`;
}

/** Sorting alarms into incidents is nobody's view of the estate. */
const ALL_SEEING: Actor = {
  id: 0,
  name: 'Nocturne',
  rights: ['administer'],
  grants: { read: [], control: [], modify: [] },
};

/** For each dead node that cuts others off: it, and then those. All are written as causes. */
export async function outages(db: Db): Promise<[string, ...string[]][]> {
  const byCulprit = new Map<number | null, [string, ...string[]]>();
  for (const [nodeId, { objectId }] of await allCauses(db, ALL_SEEING)) {
    const outage = byCulprit.get(objectId) ?? [`source:${objectId}`];
    outage.push(`source:${nodeId}`);
    byCulprit.set(objectId, outage);
  }
  return [...byCulprit.values()];
}

export async function recordCauses(db: Db, seen: { incidentId: number; causes: string[] }[]): Promise<void> {
  await db.run`
    insert into incident_causes (incident_id, cause)
    select distinct "incidentId", unnest(causes)
    from jsonb_to_recordset(${json(seen)}) as seen("incidentId" integer, causes text[])
    on conflict (incident_id, cause) do update set seen_at = now()`;
}
