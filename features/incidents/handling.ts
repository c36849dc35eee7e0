import type { Actor } from '../../core/access/actor';
import { Refusal, requireFound } from '../../core/common/errors';
import type { FullMessage } from '../../core/estate/full-message';
import { findObject, type ObjectRef, ROOT_ID } from '../../core/estate/objects';
import { readScopeSql } from '../../core/estate/read-scope';
import type { Severity } from '../../core/estate/severity';
import { joinVisibleSource } from '../../core/estate/sources';
import type { Db } from '../../core/store/db';
import { json, sql } from '../../core/store/sql';
import type { Evidence } from '../../engine/loop/evidence';
import { recordActivity } from './activity';
import { type AlarmOrigin, causesOf, recordCauses } from './causes';
import { insertIncidents, insertLinks, lockIncidents, type NewIncident } from './records';
import { findIncident, type IncidentRow, type IncidentState } from './views';

const MAX_COMMENTS = 200;

interface Alarm extends AlarmOrigin, FullMessage {
  alarmId: number;
  severity: Severity;
  message: string;
}

/** Returns the alarms, most severe first. Refuses unless the actor can see all of them. */
export async function findAlarms(db: Db, actor: Actor, alarmIds: number[]): Promise<[Alarm, ...Alarm[]]> {
  const alarms = await db.all<Alarm>`
    select alarms.id as alarm_id, object_id, severity, message, full_message, full_message_scope
    from alarms ${joinVisibleSource(actor, sql`object_id`)}
    where alarms.id = any(${alarmIds}) order by severity desc, alarms.id`;
  const missing = alarmIds.find((wanted) => !alarms.some(({ alarmId }) => alarmId === wanted));
  if (missing) throw new Refusal('not-found', `Alarm ${missing} was not found`);
  return [requireFound(alarms[0], 'An alarm'), ...alarms.slice(1)];
}

/** Locks an incident for editing, which needs the `control` right. A closed incident cannot be edited. */
export async function lockIncident(tx: Db, actor: Actor, incidentId: number): Promise<IncidentRow> {
  await lockIncidents(tx);
  const { incident } = await findIncident(tx, actor, incidentId, 'control');
  if (incident.state === 'closed') throw new Refusal('conflict', `Incident ${incidentId} is closed`);
  return incident;
}

async function attach(tx: Db, actor: Actor, incidentId: number, origins: AlarmOrigin[]): Promise<void> {
  await insertLinks(
    tx,
    [{ incidentId, alarmIds: origins.flatMap(({ alarmId }) => alarmId ?? []) }],
    actor.id,
  );
  await recordCauses(tx, [{ incidentId, causes: (await causesOf(tx, origins)).flat() }]);
}

async function open(
  tx: Db,
  actor: Actor,
  incident: NewIncident,
  origins: AlarmOrigin[],
): Promise<{ id: number }> {
  await lockIncidents(tx);
  const id = requireFound((await insertIncidents(tx, [incident], actor.id))[0], 'The new incident');
  await attach(tx, actor, id, origins);
  return { id };
}

/** This function and the ones below expect texts that are already redacted. */
export async function createIncident(
  tx: Db,
  actor: Actor,
  { object, title, description }: { object: ObjectRef; title: string; description: string },
): Promise<{ id: number }> {
  const { id: objectId } = await findObject(tx, actor, object, 'control');
  return open(tx, actor, { objectId, title, description, severity: 'warning' }, [{ objectId }]);
}

/** The incident belongs to the object of the most severe alarm. */
export async function createIncidentFromAlarms(
  tx: Db,
  actor: Actor,
  { alarmIds, title, description }: { alarmIds: number[]; title: string; description: string },
): Promise<{ id: number }> {
  const alarms = await findAlarms(tx, actor, alarmIds);
  const [{ objectId, severity, message, fullMessage, fullMessageScope }] = alarms;
  await findObject(tx, actor, objectId ?? ROOT_ID, 'control');
  const titles = title
    ? { title }
    : { title: message, fullTitle: fullMessage, fullTitleScope: fullMessageScope };
  return open(tx, actor, { objectId, severity, ...titles, description }, alarms);
}

export async function linkAlarms(
  tx: Db,
  actor: Actor,
  incidentId: number,
  alarmIds: number[],
): Promise<void> {
  await lockIncident(tx, actor, incidentId);
  await attach(tx, actor, incidentId, await findAlarms(tx, actor, alarmIds));
}

export async function unlinkAlarm(tx: Db, actor: Actor, incidentId: number, alarmId: number): Promise<void> {
  await lockIncident(tx, actor, incidentId);
  await findAlarms(tx, actor, [alarmId]);
  const link = await tx.first`
    delete from incident_alarms where incident_id = ${incidentId} and alarm_id = ${alarmId} returning alarm_id`;
  requireFound(link, `Alarm ${alarmId} of incident ${incidentId}`);
  await recordActivity(tx, [{ incidentId, userId: actor.id, type: 'alarms-unlinked', alarmIds: [alarmId] }]);
}

/** The states of the incident's alarms do not change. */
export async function setIncidentState(
  tx: Db,
  actor: Actor,
  incidentId: number,
  state: IncidentState,
): Promise<void> {
  const { state: oldValue } = await lockIncident(tx, actor, incidentId);
  if (state === oldValue) return;
  await tx.run`
    update incidents set state = ${state},
      resolved_at = case ${state}::text when 'resolved' then now() when 'closed' then resolved_at end,
      closed_at = case ${state}::text when 'closed' then now() end
    where id = ${incidentId}`;
  await recordActivity(tx, [{ incidentId, userId: actor.id, type: 'state', oldValue, newValue: state }]);
}

export interface NewComment {
  incidentId: number;
  authorId: number;
  text: string;
  /** Set when a model wrote it. */
  runId?: number;
  evidence?: Evidence[];
}

export async function insertComment(tx: Db, comment: NewComment): Promise<{ id: number }> {
  const { incidentId, authorId, text, runId, evidence = [] } = comment;
  await recordActivity(tx, [{ incidentId, userId: authorId, type: 'commented' }]);
  return tx.one<{ id: number }>`
    insert into incident_comments (incident_id, author_id, run_id, sight, text, evidence)
    values (${incidentId}, ${authorId}, ${runId}, ${readScopeSql(authorId, runId)}, ${text}, ${json(evidence)}) returning id`;
}

export async function addComment(
  tx: Db,
  actor: Actor,
  comment: Omit<NewComment, 'authorId'>,
): Promise<{ id: number }> {
  await findIncident(tx, actor, comment.incidentId);
  const [count = 0] = await tx.column<number>`
    select count(*) from incident_comments where incident_id = ${comment.incidentId}`;
  if (count >= MAX_COMMENTS)
    throw new Refusal('too-large', `An incident holds ${MAX_COMMENTS} comments at most`);
  return insertComment(tx, { ...comment, authorId: actor.id });
}
