import { z } from 'zod';
import type { Actor, ObjectRight } from '../../core/access/actor';
import { pathAllows } from '../../core/access/visibility';
import { requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { ALARM_STATES } from '../../core/estate/alarms';
import { messageFor } from '../../core/estate/full-message';
import { type EstateObject, findObject, inSubtree, objectRef, ROOT_ID } from '../../core/estate/objects';
import { canReadScope, mayReadComment } from '../../core/estate/read-scope';
import { severity } from '../../core/estate/severity';
import { joinVisibleSource, sourceName } from '../../core/estate/sources';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { evidenceItem } from '../../engine/loop/evidence';
import { holds } from './story/links';

const INCIDENT_STATES = ['open', 'in-progress', 'blocked', 'resolved', 'closed'] as const;
export const incidentState = z.enum(INCIDENT_STATES);
export type IncidentState = z.output<typeof incidentState>;

const ALARMS_SHOWN = 30;

export const incidentRow = z.object({
  id,
  title: z.string(),
  state: incidentState,
  objectId: id.nullable(),
  object: z.string().nullable(),
  assignee: z.string().nullable(),
  severity: severity.nullable().describe('Of its worst active alarm'),
  alarmCount: z.int(),
  createdAt: timestamp,
  changedAt: timestamp,
  resolvedAt: timestamp.nullable(),
  closedAt: timestamp.nullable(),
  mergedInto: id.nullable().describe('The incident that this one was merged into'),
  mayHandle: z.boolean().describe('The caller has "control" of its object'),
});
export type IncidentRow = z.output<typeof incidentRow>;

export const linkedAlarm = z.object({
  id,
  severity,
  state: z.enum(ALARM_STATES),
  objectId: id.nullable(),
  object: z.string().nullable(),
  message: z.string(),
  createdAt: timestamp,
});
type LinkedAlarm = z.output<typeof linkedAlarm>;

const comment = z.object({
  id,
  author: z.string().nullable(),
  aiGenerated: z.boolean(),
  runId: id.nullable(),
  text: z.string().nullable().describe('Null if written by a model that could read more than the caller'),
  evidence: z.array(evidenceItem),
  createdAt: timestamp,
});
type Comment = z.output<typeof comment>;

export const incidentDetails = incidentRow.extend({
  description: z.string(),
  alarms: z.array(linkedAlarm).describe(`At most ${ALARMS_SHOWN}: the active ones first, then the worst`),
  comments: z.array(comment),
});
export type IncidentDetails = z.output<typeof incidentDetails>;

export const incidentFilter = pageRequest.extend({
  scope: objectRef.optional().describe('An object and all below it'),
  state: z.enum(['active', 'all', ...INCIDENT_STATES]).default('active'),
  alarmId: id.optional().describe('Linked to this alarm'),
  approvalId: id.optional().describe('With this approval in its timeline'),
  observationId: id.optional(),
  runId: id.optional(),
  text: z.string().max(255).optional().describe('Part of the title'),
});

/** The alarms of an incident that the actor can see, as `alarms` joined to their `objects`. */
export function alarmsOf(actor: Actor, incidentId: Sql): Sql {
  return sql`alarms ${joinVisibleSource(actor, sql`alarms.object_id`)}
    join incident_alarms on alarm_id = alarms.id and incident_id = ${incidentId}`;
}

/** An expression on `incidents`: the title that this actor may read. */
export function titleFor(actor: Actor): Sql {
  return sql`case when full_title <> '' and ${canReadScope(actor, sql`full_title_scope`)} then full_title else title end`;
}

/** `condition` may refer to `incidents` and their `objects`, and may end with an order and a limit. */
export function selectIncidents(db: Db, actor: Actor, condition: Sql): Promise<IncidentRow[]> {
  const linked = alarmsOf(actor, sql`incidents.id`);
  return db.all<IncidentRow>`
    select incidents.id, ${titleFor(actor)} as title, state, object_id, ${sourceName(sql`object_id`)} as object,
      (select name from principals where id = assignee_id) as assignee,
      (select max(severity) from ${linked} where alarms.active) as severity,
      (select count(*) from ${linked}) as alarm_count,
      incidents.created_at, changed_at, resolved_at, closed_at, merged_into,
      ${pathAllows(actor, sql`path`, 'control')} as may_handle
    from incidents ${joinVisibleSource(actor, sql`object_id`)} where ${condition}`;
}

export async function listIncidents(
  db: Db,
  actor: Actor,
  filter: z.output<typeof incidentFilter>,
): Promise<Page<IncidentRow>> {
  const { state, alarmId, text } = filter;
  const scope = filter.scope && (await findObject(db, actor, filter.scope));
  const linked = (condition: Sql): Sql =>
    sql`exists (select from ${alarmsOf(actor, sql`incidents.id`)} where ${condition})`;
  const condition = allOf(
    scope && sql`${inSubtree(scope.id)} or ${linked(inSubtree(scope.id))}`,
    state !== 'all' && (state === 'active' ? sql`active` : sql`state = ${state}`),
    alarmId && linked(sql`alarm_id = ${alarmId}`),
    (filter.approvalId || filter.observationId || filter.runId) && holds(filter),
    text && sql`strpos(lower(${titleFor(actor)}), lower(${text})) > 0`,
  );
  const rows = await selectIncidents(db, actor, sql`${condition} ${newestFirst(sql`incidents.id`, filter)}`);
  return toPage(rows, filter);
}

/** An incident with the object whose rights govern it: its own, or the root container. */
export async function findIncident(
  db: Db,
  actor: Actor,
  incidentId: number,
  right: ObjectRight = 'read',
): Promise<{ incident: IncidentRow; object: EstateObject }> {
  const [row] = await selectIncidents(db, actor, sql`incidents.id = ${incidentId}`);
  const incident = requireFound(row, `Incident ${incidentId}`);
  return { incident, object: await findObject(db, actor, incident.objectId ?? ROOT_ID, right) };
}

function selectAlarms(db: Db, actor: Actor, incidentId: number, ending: Sql): Promise<LinkedAlarm[]> {
  return db.all<LinkedAlarm>`
    select alarms.id, severity, state, object_id, ${sourceName(sql`object_id`)} as object,
      left(${messageFor(actor)}, 300) as message, alarms.created_at
    from ${alarmsOf(actor, sql`${incidentId}`)} where true ${ending}`;
}

export async function listLinkedAlarms(
  db: Db,
  actor: Actor,
  incidentId: number,
  page: z.output<typeof pageRequest>,
): Promise<Page<LinkedAlarm>> {
  await findIncident(db, actor, incidentId);
  return toPage(await selectAlarms(db, actor, incidentId, newestFirst(sql`alarms.id`, page)), page);
}

export async function getIncident(db: Db, actor: Actor, incidentId: number): Promise<IncidentDetails> {
  const { incident } = await findIncident(db, actor, incidentId);
  const { description } = await db.one<{ description: string }>`
    select description from incidents where id = ${incidentId}`;
  const worstFirst = sql`order by active desc, severity desc, alarms.id limit ${ALARMS_SHOWN}`;
  const readable = mayReadComment(actor);
  const comments = await db.all<Comment>`
    select id, (select name from principals where id = author_id) as author, run_id is not null as ai_generated,
      run_id, case when ${readable} then text end as text,
      case when ${readable} then evidence else '[]' end as evidence, created_at
    from incident_comments where incident_id = ${incidentId} order by id`;
  return {
    ...incident,
    description,
    alarms: await selectAlarms(db, actor, incidentId, worstFirst),
    comments,
  };
}
