import type { Actor } from '../../../core/access/actor';
import { allObjectsAllow } from '../../../core/access/visibility';
import type { Db } from '../../../core/store/db';
import { type Sql, sql } from '../../../core/store/sql';
import { type Outcome, outcomesOfCalls } from '../../../engine/gate/outcomes';
import { type IncidentRow, selectIncidents } from '../views';
import { approvalsOf, during, NODE_OF_OBJECT, SCOPE } from './links';

/** The most entries of one kind that are read for an incident. */
export const MAX_OF_A_KIND = 100;

/** A write that was sent for an incident, or to its nodes while it lasted. */
export interface Fix {
  callId: number;
  /** The command, or the title of the change. */
  action: string;
  nodes: string[];
  approvalId: number | null;
  /** Null if it needed no approval. */
  approver: string | null;
  /** It ran under the standing approval of a playbook. */
  byPlaybook: boolean;
  /** The user in whose name it ran. */
  user: string;
  outcome: Outcome;
}

export function fixesOf(db: Db, actor: Actor, incidentId: number): Promise<Fix[]> {
  const callIds = sql`
    select ledger.call_id from incidents ${SCOPE} join ledger on node_id = any(scope.node_ids) and ${during(sql`sent_at`)}
    where incidents.id = ${incidentId}
    union ${approvalsOf(incidentId, sql`approvals.call_id`)}`;
  return selectFixes(db, actor, callIds, MAX_OF_A_KIND);
}

/** The latest of these calls, oldest first. Like the ledger, a write is shown to those who can read all of its nodes. */
export async function selectFixes(db: Db, actor: Actor, callIds: Sql, limit: number): Promise<Fix[]> {
  const writes = await db.all<Omit<Fix, 'outcome'>>`
    with linked as (${callIds})
    select calls.id as call_id, sent.nodes, given.id as approval_id, calls.standing_approval_id is not null as by_playbook,
      coalesce((select plan->>'title' from changes where call_id = calls.id), sent.command, calls.name) as action,
      (select name from principals where id = given.decider_id) as approver, principals.name as "user"
    from linked join calls on calls.id = linked.call_id
    join runs on runs.id = calls.run_id join principals on principals.id = runs.user_id
    cross join lateral (
      select array_agg(distinct node_name) as nodes, min(command) as command from ledger where call_id = calls.id) sent
    left join approvals given on given.id = coalesce(
      calls.standing_approval_id, (select max(id) from approvals where call_id = calls.id and state = 'approved'))
    where sent.nodes is not null and calls.object_ids <> '{}' and ${allObjectsAllow(actor, sql`calls.object_ids`)}
    order by calls.id desc limit ${limit}`;
  const outcomes = await outcomesOfCalls(
    db,
    writes.map(({ callId }) => callId),
  );
  return writes.reverse().flatMap((write) => {
    const outcome = outcomes.get(write.callId);
    return outcome ? [{ ...write, outcome }] : [];
  });
}

/** The latest incidents that have ended on these nodes, newest first, with what was sent to fix them. */
export async function earlierIncidents(
  db: Db,
  actor: Actor,
  nodeIds: number[],
  limit = 5,
): Promise<(IncidentRow & { fixes: Fix[] })[]> {
  const sources = sql`select id from objects where ${NODE_OF_OBJECT} = any(${nodeIds})
    and (id = any(${nodeIds}) or parent_id = any(${nodeIds}))`;
  const incidents = await selectIncidents(
    db,
    actor,
    sql`not incidents.active and merged_into is null and incidents.id in (
        select id from incidents where object_id in (${sources})
        union select incident_id from incident_alarms join alarms on alarms.id = alarm_id where object_id in (${sources}))
      order by incidents.id desc limit ${limit}`,
  );
  const found = [];
  for (const incident of incidents) found.push({ ...incident, fixes: await fixesOf(db, actor, incident.id) });
  return found;
}
