import { DatabaseError } from 'pg';
import { requireRight } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { messageOf, requireFound } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import type { EventRow } from '../../core/estate/events';
import { ROOT_ID } from '../../core/estate/objects';
import { postAndCount } from '../../core/messages/post';
import { isOutage } from '../../core/store/outage';
import { sql } from '../../core/store/sql';
import type { SystemContext } from '../../engine/gate/evaluate-call';
import { dataSection } from '../../engine/loop/prompts';
import { createTask, taskInput } from '../../engine/tasks/tasks';
import { INCIDENT_OPENED } from '../incidents';
import { startScript } from '../scripts';
import type { ActionResult, Firing } from './firings';
import { expand } from './macros';
import { type EventWithContext, eventOf } from './matching';
import { type ServerAction, selectActions } from './server-actions';

/** Runs the server actions of each firing, unless its rule has reached its hourly limit. */
export async function runServerActions(services: SystemContext, firings: Firing[]): Promise<void> {
  const { db } = services;
  const acting = firings.filter(({ rule }) => rule.actionIds.length > 0);
  if (acting.length === 0) return;
  const actions = new Map((await selectActions(db, sql`true`)).map((action) => [action.id, action]));
  const counts = await db.all<{ ruleId: number; count: number }>`
    select rule_id, count(*) from rule_firings where counted and time > now() - interval '1 hour' group by rule_id`;
  const used = new Map(counts.map(({ ruleId, count }) => [ruleId, count]));

  for (const firing of acting) {
    const { rule, event, results } = firing;
    const count = used.get(rule.id) ?? 0;
    for (const action of rule.actionIds.flatMap((actionId) => actions.get(actionId) ?? [])) {
      const base = { type: action.action.type, name: action.name };
      if (!action.enabled) results.push({ ...base, result: 'disabled' });
      else if (count >= rule.maxPerHour) results.push({ ...base, result: 'capped' });
      else {
        firing.counted = true;
        used.set(rule.id, count + 1);
        results.push({ ...base, ...(await run(services, action, event).catch(asFailure)) });
      }
    }
  }
}

type Result = Pick<ActionResult, 'result' | 'id' | 'error'>;

/** A failed action must not block later events. A database error is rethrown, because it aborts the whole batch. */
function asFailure(error: unknown): Result {
  if (error instanceof DatabaseError || isOutage(error)) throw error;
  return { result: 'failed', error: shorten(messageOf(error), 300) };
}

async function run(
  services: SystemContext,
  serverAction: ServerAction,
  event: EventWithContext,
): Promise<Result> {
  const { db } = services;
  const { action, name, ownerId, owner } = serverAction;
  if (action.type === 'notify') {
    const textFor = (shown: EventRow): { title: string; body: string } => ({
      title: shorten(expand(action.title, shown).replace(/\s+/g, ' '), 255),
      body: shorten(expand(action.body, shown), 8000),
    });
    const { id, channels } = await postAndCount(db, {
      type: event.severity === 'normal' ? 'informational' : 'alert',
      ...textFor(eventOf(event)),
      ...(event.fullMessageScope && { sight: event.fullMessageScope, fallback: textFor(event) }),
      to: action.recipientIds.length > 0 ? { principalIds: action.recipientIds } : { right: 'administer' },
      objectIds: [event.objectId ?? ROOT_ID],
      link: linkTo(event),
    });
    return { result: channels > 0 ? 'sent' : 'inbox-only', id };
  }

  const actor = requireFound(await loadActor(db, ownerId), `Its owner ${owner}, as an enabled user,`);
  // The task receives the full event, which can be about any object, so the owner must be an admin.
  requireRight(actor, 'administer');
  const [tokenId] = await db.column<
    number | null
  >`select token_id from server_actions where id = ${serverAction.id}`;
  const context = { ...services, actor: { ...actor, tokenId } };
  if (action.type === 'script') {
    const { id } = await startScript(context, { name: action.script, input: { event: eventOf(event) } });
    return { result: 'started', id };
  }
  const prompt = `${action.prompt}\n\n${dataSection('The event', eventOf(event))}`;
  const input = taskInput.parse({ prompt, description: `${name}: ${event.name}`, agentId: action.agentId });
  const alarmIds = event.alarmId ? [event.alarmId] : [];
  return { result: 'started', id: (await createTask(context, { ...input, alarmIds, trigger: 'alert' })).id };
}

function linkTo({ details, name, alarmId, objectId }: EventWithContext): string | undefined {
  if (name === INCIDENT_OPENED) return `/incidents/${details.incidentId}`;
  if (alarmId) return `/alarms/${alarmId}`;
  if (name === 'SYS_AI_OPERATOR_OBSERVATION') return `/observations/${details.observationId}`;
  return objectId ? `/objects/${objectId}` : undefined;
}
