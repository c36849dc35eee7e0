import { z } from 'zod';
import { requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { eventRow } from '../../core/estate/events';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, json, type Sql, sql } from '../../core/store/sql';
import {
  condition,
  conditionsOf,
  type EventWithContext,
  eventOf,
  loadEventsWithContext,
  rulesFor,
  suppression,
} from './matching';
import { type EventProcessingRule, loadPolicy } from './rules';

const actionResult = z.object({
  type: z.enum(['alarm', 'incident', 'notify', 'script', 'agent']),
  result: z.enum([
    'raised',
    'escalated',
    'repeated',
    'cleared',
    'nothing-to-clear',
    'opened',
    'joined',
    'sent',
    'inbox-only',
    'started',
    'disabled',
    'capped',
    'failed',
  ]),
  id: id.optional().describe('Of the alarm, incident, message or task'),
  name: z.string().optional().describe("The alarm's key, or the server action's name"),
  error: z.string().optional(),
});
export type ActionResult = z.output<typeof actionResult>;

/** A rule that matched an event, while its actions are being taken. */
export interface Firing {
  rule: EventProcessingRule;
  event: EventWithContext;
  results: ActionResult[];
  /** The rule's server actions ran, so this firing counts toward the hourly limit. */
  counted: boolean;
  /** The error that caused the event to be set aside. */
  setAsideFor?: string;
}

export async function recordFirings(tx: Db, firings: Firing[]): Promise<void> {
  const rows = firings.map(({ rule, event, results, counted }) => ({
    ruleId: rule.id,
    rule: rule.name,
    eventId: event.id,
    conditions: conditionsOf(rule, event),
    suppressed: event.suppressed,
    deeds: results,
    counted,
  }));
  await tx.run`
    insert into rule_firings (rule_id, rule, event_id, conditions, suppressed, actions, counted)
    select * from json_to_recordset(${json(rows)}) as firing(
      "ruleId" integer, rule text, "eventId" bigint, conditions json, suppressed text, deeds json, counted boolean)`;
}

export const firingRow = z.object({
  id: z.int(),
  time: timestamp,
  ruleId: id,
  rule: z.string().describe('The name of the rule when it fired'),
  eventId: z.int(),
  event: z.string(),
  message: z.string(),
  conditions: z.array(condition),
  suppressed: suppression.nullable().describe('Why the rule took no action'),
  actions: z.array(actionResult),
});
type FiringRow = z.output<typeof firingRow>;

export const firingFilter = pageRequest.extend({
  ruleId: id.optional(),
  limit: z.int().min(1).max(1000).default(25),
});

function selectFirings(db: Db, ending: Sql): Promise<FiringRow[]> {
  return db.all<FiringRow>`
    select rule_firings.id, rule_firings.time, rule_id, rule, event_id, name as event, left(coalesce(full_message, message), 200) as message,
      conditions, suppressed, actions
    from rule_firings join events on events.id = event_id where ${ending}`;
}

export async function listFirings(db: Db, filter: z.output<typeof firingFilter>): Promise<Page<FiringRow>> {
  const ofRule = allOf(filter.ruleId && sql`rule_id = ${filter.ruleId}`);
  return toPage(await selectFirings(db, sql`${ofRule} ${newestFirst(sql`rule_firings.id`, filter)}`), filter);
}

const verdict = z.enum(['matches', 'no-match', 'disabled', 'not-reached']);

export const explanation = z.object({
  event: eventRow,
  firings: z.array(firingRow).describe('The rules that fired when the event was processed'),
  suppressed: suppression.nullable().describe('Why no rule would act on the event now'),
  policy: z
    .array(z.object({ ruleId: id, rule: z.string(), verdict, conditions: z.array(condition) }))
    .describe('Whether each rule would match the event now'),
});

export async function explainEvent(db: Db, eventId: number): Promise<z.output<typeof explanation>> {
  const event = requireFound(
    (await loadEventsWithContext(db, sql`events.id = ${eventId}`))[0],
    `Event ${eventId}`,
  );
  const policy = await loadPolicy(db);
  const firing = rulesFor(policy, event);
  const stoppedAt = firing.find(({ stop }) => stop)?.position ?? Infinity;
  const verdictOn = (rule: EventProcessingRule): z.output<typeof verdict> => {
    if (!rule.enabled) return 'disabled';
    if (rule.position > stoppedAt) return 'not-reached';
    return firing.includes(rule) ? 'matches' : 'no-match';
  };
  return {
    event: eventOf(event),
    firings: await selectFirings(db, sql`event_id = ${eventId} order by rule_firings.id`),
    suppressed: event.suppressed,
    policy: policy.map((rule) => ({
      ruleId: rule.id,
      rule: rule.name,
      verdict: verdictOn(rule),
      conditions: conditionsOf(rule, event),
    })),
  };
}
