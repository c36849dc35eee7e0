import { z } from 'zod';
import { shorten } from '../../core/common/text';
import { type EventRow, eventRow } from '../../core/estate/events';
import type { FullMessage } from '../../core/estate/full-message';
import { IN_MAINTENANCE } from '../../core/estate/monitored';
import { ROOT_ID } from '../../core/estate/objects';
import { SEVERITIES } from '../../core/estate/severity';
import { sourceName } from '../../core/estate/sources';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import type { EventProcessingRule } from './rules';

/** An event caused by a chain of this many rule actions triggers no more actions. This stops loops. */
export const MAX_DEPTH = 4;

export const suppression = z.enum(['maintenance', 'unmanaged', 'too-deep', 'set-aside']);

/** An event with everything that rules can match on. */
export interface EventWithContext extends EventRow, FullMessage {
  depth: number;
  path: number[];
  /** The tags of the event's object and its ancestors, in lower case. */
  tags: string[];
  /** Why no rule may act on the event. */
  suppressed: z.output<typeof suppression> | null;
}

export function loadEventsWithContext(db: Db, condition: Sql): Promise<EventWithContext[]> {
  return db.all<EventWithContext>`
    select events.id, time, events.name, severity, object_id, ${sourceName(sql`object_id`)} as object, alarm_id, message,
      full_message, full_message_scope, details, depth, path,
      array(select lower(unnest(line.tags)) from objects line where line.id = any(objects.path)) as tags,
      case
        when depth >= ${MAX_DEPTH} then 'too-deep'
        when not managed then 'unmanaged'
        when ${IN_MAINTENANCE} and events.name <> 'SYS_MAINTENANCE_MODE_ENTERED' then 'maintenance'
      end as suppressed
    from events join objects on objects.id = coalesce(object_id, ${ROOT_ID})
    where ${condition} order by events.id`;
}

/** The event as admins, and the scripts and agents that run in their name, are shown it. */
export function eventOf(subject: EventWithContext): EventRow {
  return eventRow.parse({ ...subject, message: subject.fullMessage ?? subject.message });
}

export const condition = z.object({
  field: z.enum(['events', 'minSeverity', 'scope', 'tag', 'text']),
  wanted: z.string(),
  actual: z.string(),
  matched: z.boolean(),
});
export type Condition = z.output<typeof condition>;

interface Test {
  field: Condition['field'];
  /** Empty if the rule does not set this condition. */
  wanted(rule: EventProcessingRule): string | null;
  actual(event: EventWithContext): string;
  holds(rule: EventProcessingRule, event: EventWithContext): boolean;
}

const TESTS: Test[] = [
  {
    field: 'events',
    wanted: ({ events }) => events.join(', '),
    actual: ({ name }) => name,
    holds: ({ events }, { name }) => events.length === 0 || events.includes(name.toUpperCase()),
  },
  {
    field: 'minSeverity',
    wanted: ({ minSeverity }) => minSeverity,
    actual: ({ severity }) => severity,
    holds: ({ minSeverity }, { severity }) =>
      SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(minSeverity ?? 'normal'),
  },
  {
    field: 'scope',
    wanted: ({ scopeId, scope }) => (scopeId === null ? null : (scope ?? `deleted object ${scopeId}`)),
    actual: ({ object }) => object ?? '',
    holds: ({ scopeId }, { path }) => scopeId === null || path.includes(scopeId),
  },
  {
    field: 'tag',
    wanted: ({ tag }) => tag,
    actual: ({ tags }) => tags.join(', '),
    holds: ({ tag }, { tags }) => tag === null || tags.includes(tag.toLowerCase()),
  },
  {
    field: 'text',
    wanted: ({ text }) => text,
    actual: ({ message, fullMessage }) => fullMessage ?? message,
    holds: ({ text }, { message, fullMessage }) =>
      text === null ||
      [message, fullMessage].some((each) => each?.toLowerCase().includes(text.toLowerCase())),
  },
];

/** Returns each condition that the rule sets, with the event's actual value. */
export function conditionsOf(rule: EventProcessingRule, event: EventWithContext): Condition[] {
  return TESTS.flatMap((test) => {
    const wanted = test.wanted(rule);
    if (!wanted) return [];
    return {
      field: test.field,
      wanted,
      actual: shorten(test.actual(event), 200),
      matched: test.holds(rule, event),
    };
  });
}

/** Returns the enabled rules that match, in order, up to and including the first rule with `stop`. */
export function rulesFor(policy: EventProcessingRule[], event: EventWithContext): EventProcessingRule[] {
  const matching = policy.filter((rule) => rule.enabled && TESTS.every(({ holds }) => holds(rule, event)));
  const stop = matching.findIndex((rule) => rule.stop);
  return stop === -1 ? matching : matching.slice(0, stop + 1);
}
