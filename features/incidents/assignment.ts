import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { pathAllows } from '../../core/access/visibility';
import { Refusal } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { ROOT_ID } from '../../core/estate/objects';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import { recordActivity } from './activity';
import { lockIncident } from './handling';
import { findIncident } from './views';

const MAX_CANDIDATES = 10;
const TITLES_IN_A_MESSAGE = 10;

export const candidate = z.object({
  user: z.string(),
  responsibleFor: z.string(),
  handledBefore: z.int().describe('Finished incidents on this object that were assigned to this user'),
  openIncidents: z.int(),
});
type Candidate = z.output<typeof candidate>;

const INCIDENT_AND_SOURCE = sql`incidents join objects source on source.id = coalesce(object_id, ${ROOT_ID})`;

/** A condition on `person`: an enabled user who can read the incident's `source`. */
const SEES_SOURCE = sql`person.kind = 'user' and person.enabled and not person.built_in and exists (
  select from principals self
  where self.enabled and self.id = any(array(select group_id from memberships where user_id = person.id) || person.id)
    and ('administer' = any(self.rights)
      or exists (select from grants where principal_id = self.id and grants.object_id = any(source.path))))`;

/**
 * The users responsible for `source`, nearest object first. Within a group, users who have handled the object before
 * come first, then those with the fewest open incidents.
 */
function candidates(condition: Sql): Sql {
  return sql`
    select person.id, person.name as user, line.name as responsible_for,
      (select count(*) from incidents past
        where past.object_id = source.id and past.assignee_id = person.id and not past.active and past.merged_into is null
      ) as handled_before,
      coalesce(workload.count, 0) as open_incidents
    from responsible_users duty join objects line on line.id = duty.object_id
    join principals holder on holder.id = duty.principal_id and holder.enabled
    join principals person
      on person.id = any(array(select user_id from memberships where group_id = holder.id) || holder.id)
    left join workload on workload.assignee_id = person.id
    where duty.object_id = any(source.path) and ${SEES_SOURCE} and ${condition}
    order by cardinality(line.path) desc, duty.position, handled_before desc, open_incidents, person.id`;
}

const WORKLOAD = sql`workload as materialized (select assignee_id, count(*) from incidents where active group by assignee_id)`;

export async function suggestAssignees(db: Db, actor: Actor, incidentId: number): Promise<Candidate[]> {
  await findIncident(db, actor, incidentId);
  const ranked = await db.all<Candidate>`
    with ${WORKLOAD}
    select ranked.user, responsible_for, handled_before, open_incidents
    from ${INCIDENT_AND_SOURCE}, lateral (${candidates(pathAllows(actor, sql`line.path`))} limit ${MAX_CANDIDATES}) ranked
    where incidents.id = ${incidentId}`;
  return ranked.filter(({ user }, index) => ranked.findIndex((other) => other.user === user) === index);
}

interface Assigned {
  incidentId: number;
  objectId: number;
  title: string;
  assigneeId: number;
  assignee: string;
}

/**
 * Assigns each incident to its best candidate. An incident that was ever assigned is skipped, to keep a user's choice.
 */
export async function autoAssign(tx: Db, incidentIds: number[]): Promise<void> {
  if (incidentIds.length === 0) return;
  const assigned = await tx.all<Assigned>`
    with ${WORKLOAD}, chosen as materialized (
      select incidents.id as incident_id, source.id as object_id, title, best.id as assignee_id, best.user as assignee
      from ${INCIDENT_AND_SOURCE}, lateral (${candidates(sql`true`)} limit 1) best
      where incidents.id = any(${incidentIds})
        and not exists (select from incident_activity where incident_id = incidents.id and type = 'assigned'))
    update incidents set assignee_id = chosen.assignee_id from chosen where id = incident_id returning chosen.*`;
  await recordActivity(
    tx,
    assigned.map(({ incidentId, assignee }) => ({ incidentId, type: 'assigned', newValue: assignee })),
  );
  for (const userId of new Set(assigned.map(({ assigneeId }) => assigneeId))) {
    await notifyAssignee(
      tx,
      assigned.filter(({ assigneeId }) => assigneeId === userId),
    );
  }
}

/** A `user` of null removes the assignee. */
export async function assignIncident(
  tx: Db,
  actor: Actor,
  incidentId: number,
  user: string | null,
): Promise<void> {
  const { assignee: oldValue } = await lockIncident(tx, actor, incidentId);
  const assigned = await tx.first<Assigned>`
    select incidents.id as incident_id, source.id as object_id, title, person.id as assignee_id, person.name as assignee
    from ${INCIDENT_AND_SOURCE}, principals person
    where incidents.id = ${incidentId} and lower(person.name) = lower(${user}) and ${SEES_SOURCE}`;
  if (user !== null && !assigned) {
    throw new Refusal('invalid', `user: there is no user named ${user} who can see this incident`);
  }
  const newValue = assigned?.assignee ?? null;
  if (newValue === oldValue) return;
  await tx.run`update incidents set assignee_id = ${assigned?.assigneeId} where id = ${incidentId}`;
  await recordActivity(tx, [{ incidentId, userId: actor.id, type: 'assigned', oldValue, newValue }]);
  if (assigned && assigned.assigneeId !== actor.id) await notifyAssignee(tx, [assigned]);
}

/** Sends one message for all the incidents that were assigned to one user. */
async function notifyAssignee(tx: Db, assigned: Assigned[]): Promise<void> {
  const [first] = assigned;
  if (!first) return;
  const listed = assigned.slice(0, TITLES_IN_A_MESSAGE);
  await postMessage(tx, {
    type: 'alert',
    title: `Assigned to ${first.assignee}: ${assigned.length === 1 ? `incident ${first.incidentId}` : pluralize(assigned.length, 'incident')}`,
    body: listed.map(({ title }) => title).join('\n'),
    to: { principalIds: [first.assigneeId] },
    objectIds: listed.map(({ objectId }) => objectId),
    link: assigned.length === 1 ? `/incidents/${first.incidentId}` : '/incidents',
  });
}
