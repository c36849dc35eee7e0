import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { pathAllows } from '../../core/access/visibility';
import { id, timestamp } from '../../core/common/schemas';
import { cause, causeOf } from '../../core/estate/causes';
import { messageFor } from '../../core/estate/full-message';
import { ROOT_ID } from '../../core/estate/objects';
import { mayReadComment } from '../../core/estate/read-scope';
import { severity } from '../../core/estate/severity';
import { joinVisibleSource, sourceName } from '../../core/estate/sources';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { type Sql, sql } from '../../core/store/sql';
import { peer, peersOf } from '../topology';
import { alarmsOf, findIncident, incidentRow, selectIncidents, titleFor } from './views';

const limit = (usual: number): z.ZodDefault<z.ZodInt> => z.int().min(1).max(200).default(usual);

/** The objects that an incident is about: its own and its alarms', each node with its interfaces. */
function objectsOf(actor: Actor, incidentId: number): Sql {
  return sql`array(
    with own as (
      select case class when 'interface' then parent_id else id end as id from objects
      where id in (
        select object_id from incidents where id = ${incidentId}
        union select alarms.object_id from ${alarmsOf(actor, sql`${incidentId}`)}))
    select id from own union select id from objects where class = 'interface' and parent_id in (select id from own))`;
}

export const relatedEvent = z.object({
  id: z.int(),
  time: timestamp,
  name: z.string(),
  severity,
  object: z.string().nullable(),
  message: z.string(),
});
type RelatedEvent = z.output<typeof relatedEvent>;

export const relatedEventsRequest = pageRequest.extend({
  id,
  minutes: z.int().min(1).max(10_080).default(60).describe('Before and after it was opened'),
  limit: limit(50),
});

export async function relatedEvents(
  db: Db,
  actor: Actor,
  request: z.output<typeof relatedEventsRequest>,
): Promise<Page<RelatedEvent>> {
  const { incident } = await findIncident(db, actor, request.id);
  const offset = (sign: number): Date => new Date(+incident.createdAt + sign * request.minutes * 60_000);
  // Without `materialized`, Postgres would scan backwards from the newest event to reach the period.
  const rows = await db.all<RelatedEvent>`
    with related as materialized (
      select * from events where time between ${offset(-1)} and ${offset(1)} and (
        object_id in (select unnest(${objectsOf(actor, request.id)}))
        or alarm_id in (select alarm_id from incident_alarms where incident_id = ${request.id})))
    select events.id, time, events.name, severity, ${sourceName(sql`object_id`)} as object,
      left(${messageFor(actor)}, 300) as message
    from related events ${joinVisibleSource(actor, sql`object_id`)} where true ${newestFirst(sql`events.id`, request)}`;
  return toPage(rows, request);
}

export const precedent = incidentRow.extend({
  lastComment: z.string().nullable().describe('The latest by a user, or else by a model'),
});
type Precedent = z.output<typeof precedent>;

export const precedentsRequest = pageRequest.extend({
  id,
  days: z.int().min(1).max(3650).default(90),
  limit: limit(10),
});

/** Earlier incidents on the same objects, or with the same title. */
export async function precedents(
  db: Db,
  actor: Actor,
  request: z.output<typeof precedentsRequest>,
): Promise<Page<Precedent>> {
  const { incident } = await findIncident(db, actor, request.id);
  const rows = await selectIncidents(
    db,
    actor,
    sql`incidents.id < ${request.id} and merged_into is null
      and incidents.created_at > ${incident.createdAt}::timestamptz - make_interval(days => ${request.days})
      and (object_id in (select unnest(${objectsOf(actor, request.id)})) or ${titleFor(actor)} = ${incident.title})
      ${newestFirst(sql`incidents.id`, request)}`,
  );
  const comments = await db.all<{ incidentId: number; text: string }>`
    select distinct on (incident_id) incident_id, left(text, 500) as text from incident_comments
    where incident_id = any(${rows.map((row) => row.id)}) and ${mayReadComment(actor)}
    order by incident_id, run_id is null desc, id desc`;
  const lastComment = new Map(comments.map(({ incidentId, text }) => [incidentId, text]));
  return toPage(
    rows.map((row) => ({ ...row, lastComment: lastComment.get(row.id) ?? null })),
    request,
  );
}

const NEIGHBOURS_SHOWN = 25;
const PEERS_SHOWN = 100;

const neighbour = z.object({
  id,
  name: z.string(),
  reachability: z.string().nullable(),
  worstAlarm: severity.nullable().describe('Of its active alarms'),
});
type Neighbour = z.output<typeof neighbour>;

export const topologyContext = z.object({
  source: neighbour.nullable(),
  parents: z.array(neighbour).describe('The nearest first'),
  siblings: z.array(neighbour).describe(`At most ${NEIGHBOURS_SHOWN}, those in trouble first`),
  peers: z.array(peer).describe(`What is cabled to it, at most ${PEERS_SHOWN}`),
  consequenceOf: cause.optional(),
});

function neighbours(db: Db, actor: Actor, condition: Sql, order: Sql): Promise<Neighbour[]> {
  return db.all<Neighbour>`
    select id, name, state as reachability,
      (select max(severity) from alarms where active and object_id = any(
        array(select id from objects port where port.parent_id = objects.id and port.class = 'interface') || objects.id)
      ) as worst_alarm
    from objects left join reachability on node_id = id
    where ${pathAllows(actor, sql`path`)} and ${condition} order by ${order} limit ${NEIGHBOURS_SHOWN}`;
}

/** Describes the objects around the incident's node or container. */
export async function describeTopology(
  db: Db,
  actor: Actor,
  incidentId: number,
): Promise<z.output<typeof topologyContext>> {
  const { incident, object } = await findIncident(db, actor, incidentId);
  const above = object.class === 'interface' ? object.path.slice(0, -1) : [...object.path];
  const sourceId = above.pop() ?? ROOT_ID;
  const inTroubleFirst = sql`worst_alarm desc nulls last, lower(name)`;
  const [source = null] = incident.objectId
    ? await neighbours(db, actor, sql`id = ${sourceId}`, sql`id`)
    : [];
  return {
    source,
    parents: await neighbours(db, actor, sql`id = any(${above})`, sql`cardinality(path) desc`),
    siblings: await neighbours(
      db,
      actor,
      sql`parent_id = ${above.at(-1)} and id <> ${sourceId}`,
      inTroubleFirst,
    ),
    peers: source ? (await peersOf(db, actor, source.id)).slice(0, PEERS_SHOWN) : [],
    consequenceOf: source?.reachability === 'down' ? await causeOf(db, actor, source.id) : undefined,
  };
}
