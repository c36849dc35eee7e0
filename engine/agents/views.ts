import { z } from 'zod';
import { type Actor, hasRight } from '../../core/access/actor';
import { requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { oldestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { agentFields, agentVisibleTo } from './agents';

export const agentView = agentFields.extend({
  id,
  owner: z.string(),
  editable: z.boolean().describe('Whether you may edit the agent'),
  alarmsWaiting: z
    .int()
    .nullable()
    .describe('How many alarms wait for its next investigation; null unless you may edit the agent'),
  triageCappedUntil: timestamp.nullable(),
  createdAt: timestamp,
});
type AgentView = z.output<typeof agentView>;

export const agentFilter = pageRequest.extend({
  type: agentFields.shape.type.optional(),
  enabled: z.boolean().optional(),
});

async function selectAgents(db: Db, actor: Actor, condition: Sql): Promise<AgentView[]> {
  const editable = sql`(${hasRight(actor, 'administer')} or owner_id = ${actor.id})`;
  const rows = await db.all<AgentView>`
    select *, (select name from principals where id = owner_id) as owner, ${editable} as editable,
      (select count(*) from triage_alarms where agent_id = agents.id and waiting_since is not null
        having ${editable}) as alarms_waiting
    from agents where ${agentVisibleTo(actor)} and ${condition}`;
  return rows.map((row) => agentView.parse(row));
}

export async function listAgents(
  db: Db,
  actor: Actor,
  filter: z.output<typeof agentFilter>,
): Promise<Page<AgentView>> {
  const condition = allOf(
    filter.type && sql`type = ${filter.type}`,
    filter.enabled !== undefined && sql`enabled = ${filter.enabled}`,
  );
  return toPage(await selectAgents(db, actor, sql`${condition} ${oldestFirst(sql`id`, filter)}`), filter);
}

export async function getAgent(db: Db, actor: Actor, agentId: number): Promise<AgentView> {
  return requireFound((await selectAgents(db, actor, sql`id = ${agentId}`))[0], `Agent ${agentId}`);
}
