import { objectAllows } from '../../core/access/visibility';
import { findAlarm } from '../../core/estate/alarm-handling';
import type { EstateNode } from '../../core/estate/objects';
import { sql } from '../../core/store/sql';
import type { Context } from '../../engine/gate/operation';
import type { Section } from './sections';

const MAX_OTHERS = 5;
/** A longer value that the message already holds is left out. A shorter one is kept for its label. */
const REPEAT_LENGTH = 30;

/** The given alarms in full, then the nodes' other active alarms. */
export async function describeAlarms(
  { db, actor }: Context,
  nodes: EstateNode[],
  alarmIds: number[],
): Promise<Section> {
  const others = await db.column<number>`
    select alarms.id from alarms join objects on objects.id = object_id
    where active and path && ${nodes.map(({ id }) => id)}::integer[] and alarms.id <> all(${alarmIds})
      and ${objectAllows(actor, sql`object_id`)}
    order by severity desc, alarms.id desc limit ${MAX_OTHERS}`;
  const items: string[] = [];
  for (const alarmId of [...alarmIds, ...others]) {
    const { severity, state, object, createdAt, message, details } = (await findAlarm(db, actor, alarmId))
      .alarm;
    const facts = [severity, state, object && `on ${object}`, `since ${createdAt.toISOString()}`].filter(
      Boolean,
    );
    items.push(`alarm:${alarmId} (${facts.join(', ')}) ${message} ${detailsOf(details, message).join('; ')}`);
  }
  return { heading: 'Alarms', items, room: 1600 };
}

/** Short values come first, so that a long description does not push out the labels or the runbook's link. */
function detailsOf(details: object, message: string): string[] {
  return Object.entries(details)
    .flatMap(([key, value]: [string, unknown]) => {
      if (typeof value === 'object') return detailsOf(value ?? {}, message);
      const isRepeated = String(value).length > REPEAT_LENGTH && message.includes(String(value));
      return value === '' || isRepeated ? [] : `${key}=${value}`;
    })
    .sort((a, b) => a.length - b.length);
}
