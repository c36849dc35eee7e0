import { type Actor, hasRight } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { pluralize } from '../../core/common/text';
import { BEING_HANDLED } from '../../core/estate/alarm-hold';
import { MONITORED } from '../../core/estate/monitored';
import { joinVisibleSource } from '../../core/estate/sources';
import { alarmGroups } from '../../core/estate/summaries';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { allOf, type Sql, sql } from '../../core/store/sql';
import type { Plan } from '../../temporal/names';
import type { Services } from '../gate/operation';
import { dataSection } from '../loop/prompts';
import { createTask, taskInput } from '../tasks/tasks';
import { type Agent, updateAgent } from './agents';

const HOUR_MS = 3_600_000;
const OBJECTS_IN_A_PROMPT = 20;

/** Each new alarm restarts the wait, but triage starts after this many hold periods at the latest. */
const MAX_HOLDS = 3;

const WAITING = sql`waiting_since is not null`;

const HELD_UNTIL = sql`least(
  max(waiting_since) + make_interval(secs => triage_hold_seconds),
  min(waiting_since) + make_interval(secs => triage_hold_seconds * ${MAX_HOLDS}))`;

/** The agents that have alarms waiting, and when each should next act. */
export const TRIAGE_DUE = sql`
  select agents.id, greatest(${HELD_UNTIL}, triage_capped_until) as due
  from agents join triage_alarms on agent_id = agents.id where ${WAITING} group by agents.id`;

/** Keeps alarms from being queued while an investigation is being started. */
function lockQueues(tx: Db): Promise<void> {
  return tx.serialize('triage');
}

/** The actor whose rights the agent's investigations use. Undefined if the agent may not investigate now. */
async function investigator(db: Db, agent: Agent): Promise<Actor | undefined> {
  const owner =
    agent.enabled && agent.autoTriage ? await loadActor(db, agent.ownerId, agent.narrowedTo) : undefined;
  return owner && hasRight(owner, 'use-assistant') ? { ...owner, tokenId: agent.tokenId } : undefined;
}

/** Alarms that a person or a playbook is already handling are left out. */
function matchingAlarms(agent: Agent, owner: Actor): Sql {
  const { triageSeverity, triageScopeId, triageSource, triageText } = agent;
  return sql`
    select alarms.id, severity, changed_at from alarms ${joinVisibleSource(owner, sql`object_id`)}
    where ${allOf(
      sql`active and state = 'outstanding' and not ${BEING_HANDLED} and ${MONITORED} and severity >= ${triageSeverity}`,
      triageScopeId && sql`${triageScopeId} = any(path)`,
      triageSource && sql`lower(source) = lower(${triageSource})`,
      triageText && sql`strpos(lower(message), lower(${triageText})) > 0`,
    )}`;
}

/** For each agent, queues the matching alarms that are new to it or have become more severe. */
export function queueMatchingAlarms(db: Db): Promise<void> {
  return db.transaction(async (tx) => {
    await lockQueues(tx);
    for (const agent of await tx.all<Agent>`select * from agents where enabled and auto_triage`) {
      const owner = await investigator(tx, agent);
      if (!owner) continue;
      // If alarms are already queued, the workflow has a timer and needs no wake-up: a new alarm only extends
      // the wait.
      const holding =
        await tx.first`select from triage_alarms where agent_id = ${agent.id} and ${WAITING} limit 1`;
      const noticed = await tx.run`
        insert into triage_alarms (agent_id, alarm_id, severity)
        select ${agent.id}, id, severity from (${matchingAlarms(agent, owner)}) matching
        where changed_at >= ${agent.triageSince} and not exists (
          select from triage_alarms where agent_id = ${agent.id} and alarm_id = id and severity >= matching.severity)
        on conflict (agent_id, alarm_id) do update
        set severity = excluded.severity, waiting_since = coalesce(triage_alarms.waiting_since, now())`;
      if (noticed > 0 && !holding) await wake(tx, 'triage', agent.id);
    }
  });
}

/** Starts one investigation of all queued alarms, once the wait is over and the hourly limit allows it. */
export function advanceTriage(
  { db, redact }: Pick<Services, 'db' | 'redact'>,
  agentId: number,
): Promise<Plan> {
  return db.transaction(async (tx) => {
    await lockQueues(tx);
    const agent = await tx.one<Agent>`select * from agents where id = ${agentId} for no key update`;
    const owner = await investigator(tx, agent);
    const [heldUntil] = await tx.column<Date>`
      select ${HELD_UNTIL} from agents join triage_alarms on agent_id = agents.id
      where agents.id = ${agentId} and ${WAITING} group by agents.id`;
    if (!owner || !heldUntil) return dropWaiting(tx, agent);
    if (heldUntil > new Date()) return waitUntil(heldUntil);

    const matching = sql`alarm_id in (select id from (${matchingAlarms(agent, owner)}) matching)`;
    const { waiting, standing } = await tx.one<{ waiting: number; standing: number }>`
      select count(*) as waiting, count(*) filter (where ${matching}) as standing
      from triage_alarms where agent_id = ${agentId} and ${WAITING}`;
    if (standing === 0 && !agent.triageCappedUntil) return dropWaiting(tx, agent);

    const starts = agent.triageStarts.filter((start) => Date.now() - start.getTime() < HOUR_MS);
    const blocking = starts.at(-agent.triageRunsPerHour);
    if (blocking) return waitOutCap(tx, agent, new Date(blocking.getTime() + HOUR_MS), standing);
    if (standing === 0) return dropWaiting(tx, agent);

    const alarmIds = await tx.column<number>`
      update triage_alarms set waiting_since = null where agent_id = ${agentId} and ${WAITING} and ${matching}
      returning alarm_id`;
    const prompt = await triagePrompt(tx, owner, alarmIds, waiting - standing);
    const description = `Triage of ${pluralize(alarmIds.length, 'alarm')} by ${agent.name}`;
    await createTask(
      { db: tx, actor: owner, redact },
      { ...taskInput.parse({ prompt }), description, agentId, alarmIds, trigger: 'alert' },
    );
    await updateAgent(tx, agentId, { triageStarts: [...starts, new Date()] });
    return dropWaiting(tx, { ...agent, triageCappedUntil: null });
  });
}

function waitUntil(time: Date): Plan {
  return { kind: 'wait', waitMs: time.getTime() - Date.now() };
}

async function waitOutCap(tx: Db, agent: Agent, until: Date, standing: number): Promise<Plan> {
  await updateAgent(tx, agent.id, { triageCappedUntil: until });
  if (!agent.triageCappedUntil) {
    await postMessage(tx, {
      type: 'alert',
      title: `${agent.name} has reached its limit of ${pluralize(agent.triageRunsPerHour, 'investigation')} an hour`,
      body: `Not yet investigated: ${pluralize(standing, 'alarm')}. Its next investigation, at ${until.toISOString()}, will cover all alarms that are still active then.`,
      to: { principalIds: [agent.ownerId] },
      link: `/agents/${agent.id}`,
    });
  }
  return waitUntil(until);
}

/**
 * Empties the queue. If alarms were waiting because of the hourly limit, the owner is told that they were
 * dropped.
 */
async function dropWaiting(tx: Db, agent: Agent): Promise<Plan> {
  const dropped = await tx.run`
    delete from triage_alarms where agent_id = ${agent.id} and ${WAITING}`;
  await updateAgent(tx, agent.id, { triageCappedUntil: null });
  if (dropped > 0 && agent.triageCappedUntil) {
    await postMessage(tx, {
      type: 'informational',
      title: `${agent.name} did not investigate ${pluralize(dropped, 'alarm')}`,
      body: 'While it was at its hourly limit, they ended or were acknowledged, or its triage was changed or switched off.',
      to: { principalIds: [agent.ownerId] },
      link: `/agents/${agent.id}`,
    });
  }
  return { kind: 'end' };
}

async function triagePrompt(db: Db, actor: Actor, alarmIds: number[], gone: number): Promise<string> {
  const { items } = await alarmGroups(
    { db, actor, limit: OBJECTS_IN_A_PROMPT },
    sql`alarms.id = any(${alarmIds})`,
  );
  const unlisted = alarmIds.length - items.flatMap(({ worst }) => worst).length;
  return [
    `Triage ${pluralize(alarmIds.length, 'new alarm')}. Find the cause, which several may share, how far it reaches, and what should be done.`,
    dataSection('The worst alarms of each object, the worst object first', items),
    unlisted > 0 && `Not listed here: ${pluralize(unlisted, 'alarm')}. Look them up if you need them.`,
    gone > 0 && `Ended or acknowledged while waiting for you: ${pluralize(gone, 'other alarm')}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
