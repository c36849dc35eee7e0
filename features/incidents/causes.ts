import { SYSTEM_ACTOR } from '../../core/access/actor';
import { allCauses } from '../../core/estate/causes';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { farEndCauses } from './far-ends';

/** Where an alarm or an event came from. */
export interface AlarmOrigin {
  objectId: number | null;
  alarmId?: number | null;
  /** The group that the sender gave. If the alarm has its own group, that group is used. */
  group?: string;
}

/**
 * For each origin, returns the keys that it shares with other alarms of the same fault. An interface counts as its
 * node.
 */
export async function causesOf(db: Db, origins: AlarmOrigin[]): Promise<string[][]> {
  const rows = origins.map(({ objectId, alarmId, group }, position) => ({
    objectId,
    alarmId,
    group,
    position,
  }));
  const own = await db.column<string[]>`
    select array_remove(array[
      'source:' || (
        select case class when 'interface' then parent_id else id end from objects where id = "objectId"),
      'group:' || md5(coalesce(
        (select source || ':' || nullif(details->>'group', '') from alarms where id = "alarmId"),
        nullif(origin.group, '')))], null)
    from jsonb_to_recordset(${json(rows)})
      as origin("objectId" integer, "alarmId" integer, "group" text, position integer)
    order by position`;
  const shared = await farEndCauses(
    db,
    origins.flatMap(({ alarmId }) => alarmId ?? []),
  );
  return own.map((causes, index) => [...causes, ...(shared.get(origins[index]?.alarmId ?? 0) ?? [])]);
}

/** For each down node that cuts off other nodes, returns its cause key followed by the keys of those nodes. */
export async function outages(db: Db): Promise<[string, ...string[]][]> {
  const byCulprit = new Map<number | null, [string, ...string[]]>();
  for (const [nodeId, { objectId }] of await allCauses(db, SYSTEM_ACTOR)) {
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
