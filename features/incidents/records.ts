import { shorten } from '../../core/common/text';
import { raiseEvents } from '../../core/estate/events';
import { type Deletion, withDeletedName } from '../../core/estate/keep-history';
import type { Severity } from '../../core/estate/severity';
import type { Db } from '../../core/store/db';
import { json, sql } from '../../core/store/sql';
import { recordActivity } from './activity';

export const INCIDENT_OPENED = 'SYS_INCIDENT_OPENED';
export const MAX_TITLE_LENGTH = 255;

export interface NewIncident {
  objectId: number | null;
  /** The title and the description must already be redacted. */
  title: string;
  description: string;
  /** A title that may quote other objects, for those who can read all of its scope. */
  fullTitle?: string | null;
  fullTitleScope?: number[] | null;
  /** The severity of the event that announces the incident. */
  severity: Severity;
  /** An alarm opens it, with no rule and no person. */
  fromAlarm?: boolean;
}

function asTitle(text: string): string {
  return shorten(text.replace(/\s+/g, ' ').trim(), MAX_TITLE_LENGTH);
}

type Texts = Pick<NewIncident, 'title' | 'description' | 'fullTitle' | 'fullTitleScope'>;

export function textsOf({ title, description, fullTitle, fullTitleScope }: Texts): Texts {
  return { title: asTitle(title), description, fullTitle: fullTitle && asTitle(fullTitle), fullTitleScope };
}

/** Incidents are opened, merged and changed one transaction at a time, so that one alarm storm cannot open two. */
export function lockIncidents(tx: Db): Promise<void> {
  return tx.serialize('incidents');
}

/** Returns the ids of the new incidents, in the order given. */
export async function insertIncidents(tx: Db, incidents: NewIncident[], userId?: number): Promise<number[]> {
  if (incidents.length === 0) return [];
  const rows = incidents.map((incident, position) => ({
    ...textsOf(incident),
    objectId: incident.objectId,
    fromAlarm: incident.fromAlarm ?? false,
    severity: incident.severity,
    position,
  }));
  const ids = await tx.column<number>`
    with inserted as (
      insert into incidents (object_id, title, description, from_alarm, full_title, full_title_scope)
      select "objectId", title, description, "fromAlarm", "fullTitle", "fullTitleScope" from jsonb_to_recordset(${json(rows)})
        as given("objectId" integer, title text, description text, "fromAlarm" boolean, position integer,
          "fullTitle" text, "fullTitleScope" integer[])
      order by position returning id)
    select id from inserted order by id`;
  await recordActivity(
    tx,
    ids.map((incidentId) => ({ incidentId, userId, type: 'created' })),
  );
  await raiseEvents(
    tx,
    rows.map(({ objectId, title, fullTitle, fullTitleScope, severity, position }) => ({
      name: INCIDENT_OPENED,
      severity,
      objectId,
      message: title,
      fullMessage: fullTitle,
      fullMessageScope: fullTitleScope,
      details: { incidentId: ids[position] },
    })),
  );
  return ids;
}

/** Links that exist already are left as they are. */
export async function insertLinks(
  tx: Db,
  links: { incidentId: number; alarmIds: number[] }[],
  userId?: number,
): Promise<void> {
  const added = await tx.all<{ incidentId: number; alarmIds: number[] }>`
    with added as (
      insert into incident_alarms (incident_id, alarm_id)
      select "incidentId", unnest("alarmIds")
      from jsonb_to_recordset(${json(links)}) as link("incidentId" integer, "alarmIds" integer[])
      on conflict do nothing returning *)
    select incident_id, array_agg(alarm_id) as alarm_ids from added group by incident_id`;
  await recordActivity(
    tx,
    added.map((link) => ({ ...link, userId, type: 'alarms-linked' })),
  );
}

/** Incidents outlive their object. They move to the object above it. */
export async function keepIncidents(tx: Db, { objectIds, parentId }: Deletion): Promise<void> {
  await lockIncidents(tx);
  await tx.run`
    update incidents set object_id = ${parentId}, title = ${withDeletedName(sql`title`, MAX_TITLE_LENGTH)},
      full_title = ${withDeletedName(sql`full_title`, MAX_TITLE_LENGTH)}
    from objects where objects.id = object_id and object_id = any(${objectIds})`;
}
