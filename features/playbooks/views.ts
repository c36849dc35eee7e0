import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { objectAllows } from '../../core/access/visibility';
import { Refusal, requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { findObject, objectRef } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { APPROVAL_STATES } from '../../engine/gate/approvals';
import { approvalVisibleTo } from '../../engine/gate/decisions';
import { resolveFleet } from '../changes';
import { playbookInput } from './input';
import { findPlaybook, isApprovalOf, type Playbook, RUN_STATES, STATES, visibleTo } from './records';
import { renderPlaybook } from './render';
import { COUNTED } from './rules';

const state = z.enum([...STATES, 'awaiting-approval']);

/** Upkeep suspends a playbook whose approval has ended. Until then, it must not be shown as active. */
const STATE = sql`case
  when playbooks.state = 'active' then case
    when playbooks.expires_at > now() and (select state from approvals where id = approval_id) = 'approved' then 'active'
    else 'suspended' end
  when playbooks.state <> 'retired'
    and exists (select from approvals where ${isApprovalOf(sql`playbooks.id`)} and approvals.state = 'pending')
    then 'awaiting-approval'
  else playbooks.state end`;

export const playbookSummary = z.object({
  id,
  title: z.string(),
  state,
  reason: z.string().nullable().describe('Why it is suspended or retired'),
  since: timestamp.describe('When it entered its state'),
  author: z.string(),
  alarm: z.string().describe('The pattern of its trigger'),
  nodeCount: z.int(),
  runsToday: z.int().describe('Runs in the last 24 hours that count towards its limit'),
  maxRunsPerDay: z.int(),
  expiresAt: timestamp,
});
type PlaybookSummary = z.output<typeof playbookSummary>;

const approval = z.object({
  id,
  state: z.enum(APPROVAL_STATES),
  decider: z.string().nullable(),
  decisionReason: z.string().nullable(),
});

export const playbookDetail = playbookSummary.extend({
  definition: playbookInput.describe('It can be edited and sent back'),
  text: z.string().describe('What an approval of it covers'),
  nodes: z.array(z.object({ id, name: z.string() })),
  approval: approval.nullable().describe('The latest approval request'),
});

export const playbookRunView = z.object({
  id,
  playbookId: id,
  state: z.enum(RUN_STATES),
  reason: z.string().nullable(),
  watchOnly: z.boolean(),
  alarmId: id,
  alarm: z.string().nullable().describe("The alarm's message"),
  nodeId: id,
  node: z.string().nullable(),
  changeId: id.nullable(),
  createdAt: timestamp,
  startedAt: timestamp.nullable(),
  endedAt: timestamp.nullable(),
});
type PlaybookRunView = z.output<typeof playbookRunView>;

export const playbookFilter = pageRequest.extend({
  state: state.optional().describe('Retired playbooks are listed only when asked for'),
  node: objectRef.optional(),
});

function selectPlaybooks(db: Db, actor: Actor, condition: Sql): Promise<PlaybookSummary[]> {
  return db.all<PlaybookSummary>`
    select playbooks.id, plan->>'title' as title, ${STATE} as state, reason, since, author.name as author, alarm_pattern as alarm,
      cardinality(node_ids) as node_count, max_runs_per_day, playbooks.expires_at,
      (select count(*) from playbook_runs where playbook_id = playbooks.id and watch_only = (playbooks.state = 'watching')
        and ${COUNTED}) as runs_today
    from playbooks join principals author on author.id = author_id
    where ${visibleTo(actor)} and ${condition}`;
}

export async function listPlaybooks(
  db: Db,
  actor: Actor,
  filter: z.output<typeof playbookFilter>,
): Promise<Page<PlaybookSummary>> {
  const node = filter.node && (await findObject(db, actor, filter.node));
  const condition = allOf(
    filter.state ? sql`${STATE} = ${filter.state}` : sql`playbooks.state <> 'retired'`,
    node && sql`${node.id} = any(node_ids)`,
  );
  return toPage(
    await selectPlaybooks(db, actor, sql`${condition} ${newestFirst(sql`playbooks.id`, filter)}`),
    filter,
  );
}

export async function getPlaybook(
  db: Db,
  actor: Actor,
  playbookId: number,
): Promise<z.output<typeof playbookDetail>> {
  const playbook = await findPlaybook(db, actor, playbookId);
  const { plan, nodeIds, alarmPattern, alarmSources, maxRunsPerDay, cooldownSeconds, maxNodesAtOnce } =
    playbook;
  const [summary] = await selectPlaybooks(db, actor, sql`playbooks.id = ${playbookId}`);
  const latest = await db.first<z.output<typeof approval>>`
    select approvals.id, state, decider.name as decider, decision_reason
    from approvals left join principals decider on decider.id = decider_id
    where ${isApprovalOf(sql`${playbookId}`)} and ${approvalVisibleTo(actor)} order by approvals.id desc limit 1`;
  const nodes = await db.all<{ id: number; name: string }>`
    select id, name from objects where id = any(${nodeIds}) order by array_position(${nodeIds}::integer[], id)`;
  const { window: _window, waves: _waves, hosts: _hosts, ...steps } = plan;
  return {
    ...requireFound(summary, `Playbook ${playbookId}`),
    definition: {
      ...steps,
      trigger: { alarm: alarmPattern, source: alarmSources.length === 1 ? alarmSources[0] : undefined },
      nodes: nodeIds,
      maxRunsPerDay,
      cooldownSeconds,
      maxNodesAtOnce,
      expiresAt: playbook.expiresAt.toISOString(),
      watchOnly: playbook.state === 'watching',
    },
    text: await textOf(db, actor, playbook),
    nodes,
    approval: latest ?? null,
  };
}

/** An active playbook shows what was approved, although a node may have been renamed since. */
async function textOf(db: Db, actor: Actor, playbook: Playbook): Promise<string> {
  const [approved] = await db.column<
    string | null
  >`select command from approvals where id = ${playbook.approvalId}`;
  try {
    return (
      approved ?? renderPlaybook(playbook, await resolveFleet(db, actor, playbook.nodeIds, playbook.plan))
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `It cannot be approved until it is edited. ${error.message}`;
  }
}

/** An edit can take a node off the list, so each run is shown only to those who can read its own node. */
export async function listPlaybookRuns(
  db: Db,
  actor: Actor,
  { id: playbookId, ...page }: z.output<typeof pageRequest> & { id: number },
): Promise<Page<PlaybookRunView>> {
  await findPlaybook(db, actor, playbookId);
  const rows = await db.all<PlaybookRunView>`
    select playbook_runs.id, playbook_id, playbook_runs.state, reason, watch_only, alarm_id, message as alarm, node_id,
      objects.name as node, change_id, playbook_runs.created_at, started_at, ended_at
    from playbook_runs left join alarms on alarms.id = alarm_id and object_id = node_id left join objects on objects.id = node_id
    where playbook_id = ${playbookId} and ${objectAllows(actor, sql`node_id`)} ${newestFirst(sql`playbook_runs.id`, page)}`;
  return toPage(rows, page);
}
