import { z } from 'zod';
import { loadActor, OPERATOR_ACCOUNT_ID } from '../../../core/access/load-actor';
import { Refusal, requireFound } from '../../../core/common/errors';
import { pluralize } from '../../../core/common/text';
import { postMessage } from '../../../core/messages/post';
import type { Db } from '../../../core/store/db';
import { wake } from '../../../core/store/outbox';
import { defineSetting, readSetting } from '../../../core/store/settings';
import { sql } from '../../../core/store/sql';
import type { Services } from '../../../engine/gate/operation';
import { createTask, taskInput } from '../../../engine/tasks/tasks';
import { EVERYTHING, type Plan } from '../../../temporal/names';
import { recordActivity } from '../activity';
import { summariseIncident } from '../briefing';
import { lockIncidents } from '../records';
import { notifyOfFailure } from './conclude';
import { analysisPrompt } from './prompt';
import type { Analysis } from './requests';

const onChange = (tx: Db): Promise<void> => wake(tx, 'analyses', EVERYTHING);

const delay = defineSetting({
  name: 'Incidents.AnalysisDelaySeconds',
  description:
    'An analysis requested by an event rule starts when no new alarm has joined the incident for this many seconds',
  schema: z.int().min(0).max(3600),
  default: 30,
  onChange,
});

const hourlyCap = defineSetting({
  name: 'Incidents.AnalysesPerHour',
  description: 'How many incident analyses may start in an hour. The rest wait',
  schema: z.int().min(1).max(1000),
  default: 12,
  onChange,
});

/** If alarms keep arriving, the analysis starts after this many delays at the latest. */
const MAX_DELAYS = 4;

const WAITING = sql`analyses join incidents on incidents.id = incident_id and started_at is null`;

const DELAY = sql`make_interval(secs => coalesce(
  (select value::text::integer from settings where name = ${delay.name}), ${delay.default}))`;

/** When the analysis may start: after alarms have stopped joining the incident, or at once if a user requested it. */
const READY_AT = sql`case when requested_by is not null then analyses.created_at
  else least(last_joined_at + ${DELAY}, analyses.created_at + ${MAX_DELAYS} * ${DELAY}) end`;
const IS_READY = sql`${READY_AT} <= clock_timestamp()`;

export const ANALYSES_DUE = sql`
  select ${EVERYTHING}::integer as id, min(greatest(${READY_AT}, capped_until)) as due
  from ${WAITING} having count(*) > 0`;

type Tools = Pick<Services, 'db' | 'redact' | 'registry'>;

/**
 * Starts the analyses that are ready, up to the hourly limit. Users' requests go first, then the most severe incidents.
 */
export function startAnalyses(services: Tools): Promise<Plan> {
  return services.db.transaction(async (tx) => {
    await lockIncidents(tx);
    await dropOutdated(tx);
    const cap = await readSetting(tx, hourlyCap);
    const [started = 0] = await tx.column<number>`
      select count(*) from analyses where started_at > now() - interval '1 hour'`;
    const due = await tx.all<Analysis>`
      select analyses.* from ${WAITING} where ${IS_READY}
      order by requested_by is null, (
        select max(severity) from incident_alarms join alarms on alarms.id = alarm_id
        where incident_alarms.incident_id = incidents.id and alarms.active) desc nulls last, analyses.id
      limit ${Math.max(cap - started, 0)}`;
    for (const analysis of due) await start({ ...services, db: tx }, analysis);

    await markCapped(tx, cap);
    const [next] = await tx.column<Date>`select due from (${ANALYSES_DUE}) next`;
    return next ? { kind: 'wait', waitMs: next.getTime() - Date.now() } : { kind: 'end' };
  });
}

async function dropOutdated(tx: Db): Promise<void> {
  const incidentIds = await tx.column<number>`
    delete from analyses using incidents
    where incidents.id = incident_id and started_at is null and requested_by is null
      and (not active or analyses.created_at < now() - interval '1 day')
    returning incident_id`;
  await recordActivity(
    tx,
    incidentIds.map((incidentId) => ({ incidentId, type: 'analysis', newValue: 'dropped' })),
  );
}

async function start({ db, redact, registry }: Tools, analysis: Analysis): Promise<void> {
  const { id, incidentId } = analysis;
  const withheld = registry.functions
    .filter(({ effect }) => typeof effect === 'string' && effect !== 'read')
    .map(({ name }) => name);
  await db.run`update analyses set started_at = now(), capped_until = null, withheld = ${withheld} where id = ${id}`;
  try {
    const actor = requireFound(await loadActor(db, OPERATOR_ACCOUNT_ID), 'An enabled account ai-operator');
    const prompt = analysisPrompt(analysis, await summariseIncident(db, actor, incidentId));
    const input = taskInput.parse({
      prompt,
      description: `Analysis of incident ${incidentId}`,
      modelSlot: 'analytical',
    });
    const alarmIds =
      await db.column<number>`select alarm_id from incident_alarms where incident_id = ${incidentId}`;
    const task = await createTask({ db, actor, redact }, { ...input, alarmIds, trigger: 'alert' });
    await db.run`update tasks set analysis_id = ${id} where id = ${task.id}`;
    await recordActivity(db, [{ incidentId, type: 'analysis', newValue: 'started' }]);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await db.run`update analyses set outcome = 'failed' where id = ${id}`;
    await recordActivity(db, [{ incidentId, type: 'analysis', newValue: 'failed' }]);
    await notifyOfFailure(db, analysis, `As ai-operator: ${error.message}`);
  }
}

/** Marks the analyses that wait because of the hourly limit, and notifies admins when the limit is first reached. */
async function markCapped(tx: Db, cap: number): Promise<void> {
  const [until = null] = await tx.column<Date>`
    select started_at + interval '1 hour' from analyses where started_at > now() - interval '1 hour'
    order by started_at desc offset ${cap - 1} limit 1`;
  const alreadyNotified =
    await tx.first`select from analyses where started_at is null and capped_until is not null limit 1`;
  const capped = await tx.run`
    update analyses set capped_until = ${until} from incidents
    where incidents.id = incident_id and started_at is null and ${IS_READY} and capped_until is distinct from ${until}`;
  if (alreadyNotified || !until || capped === 0) return;
  await postMessage(tx, {
    type: 'alert',
    title: `Incident analysis has reached its limit of ${cap} an hour`,
    body: `Waiting: ${pluralize(capped, 'incident')}. The next analysis starts at ${until.toISOString()}. The limit is the setting ${hourlyCap.name}.`,
    to: { right: 'administer' },
    link: '/incidents',
  });
}
