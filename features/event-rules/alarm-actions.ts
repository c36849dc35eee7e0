import { createHash } from 'node:crypto';
import {
  clearAlarms,
  MAX_ALARMS_AT_ONCE,
  MAX_KEY_LENGTH,
  type NewAlarm,
  raiseAlarms,
} from '../../core/estate/alarms';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import type { Firing } from './firings';
import { expand } from './macros';
import { eventOf } from './matching';

export const RULE_SOURCE = 'rule';

interface Wave {
  raises: { firing: Firing; alarm: NewAlarm }[];
  clears: { firing: Firing; key: string }[];
}

/** The prefix stops a rule from touching the alarms of other sources, whatever its macros expand to. */
function keyFor(template: string, { event }: Firing): string {
  const key = `${RULE_SOURCE}:${expand(template, event)}`;
  return key.length <= MAX_KEY_LENGTH
    ? key
    : `${RULE_SOURCE}:${createHash('sha256').update(key).digest('hex')}`;
}

/** A wave raises alarms and then clears them. A new wave is needed only when a key is raised after it was cleared. */
function inWaves(firings: Firing[]): Wave[] {
  const waves: Wave[] = [];
  const latest = new Map<string, { index: number; cleared: boolean }>();
  for (const firing of firings) {
    const { rule, event } = firing;
    if (!rule.alarm) continue;
    const key = keyFor(rule.alarm.key, firing);
    const before = latest.get(key) ?? { index: 0, cleared: false };
    const cleared = rule.alarm.action === 'clear';
    const index = before.cleared && !cleared ? before.index + 1 : before.index;
    latest.set(key, { index, cleared });
    const wave = waves[index] ?? { raises: [], clears: [] };
    waves[index] = wave;
    if (rule.alarm.action === 'clear') {
      wave.clears.push({ firing, key });
      continue;
    }
    const alarm: NewAlarm = {
      key,
      source: RULE_SOURCE,
      objectId: event.objectId,
      severity: rule.alarm.severity ?? event.severity,
      message: expand(rule.alarm.message, event) || event.name,
      fullMessage: event.fullMessage && expand(rule.alarm.message, eventOf(event)),
      fullMessageScope: event.fullMessageScope,
      details: {
        ruleId: rule.id,
        event: event.name,
        eventId: event.id,
        group: event.details.group,
        observationId: event.details.observationId,
      },
    };
    wave.raises.push({ firing, alarm });
  }
  return waves;
}

async function raise(tx: Db, raises: Wave['raises']): Promise<void> {
  const raised = await raiseAlarms(
    tx,
    raises.map(({ alarm }) => alarm),
  );
  const byKey = new Map(raised.map((alarm) => [alarm.key, alarm]));
  for (const { firing, alarm } of raises) {
    const stored = byKey.get(alarm.key);
    if (!stored) continue;
    firing.results.push({ type: 'alarm', result: stored.change, id: stored.id, name: alarm.key });
    stored.change = 'repeated';
  }
  // From now on the alarm stands for the event, which is no longer listed as a fault of its own.
  const links = raises.map(({ firing, alarm }) => ({
    id: firing.event.id,
    alarmId: byKey.get(alarm.key)?.id,
  }));
  await tx.run`
    update events set alarm_id = "alarmId" from jsonb_to_recordset(${json(links)}) as link(id bigint, "alarmId" integer)
    where events.id = link.id and alarm_id is null`;
}

async function clear(tx: Db, clears: Wave['clears']): Promise<void> {
  if (clears.length === 0) return;
  const ids = await clearAlarms(
    tx,
    clears.map(({ key }) => key),
  );
  const cleared = await tx.all<{
    id: number;
    key: string;
  }>`select id, key from alarms where id = any(${ids})`;
  const byKey = new Map(cleared.map(({ id, key }) => [key, id]));
  for (const { firing, key } of clears) {
    const id = byKey.get(key);
    firing.results.push({ type: 'alarm', result: id ? 'cleared' : 'nothing-to-clear', id, name: key });
    byKey.delete(key);
  }
}

/** Raises and clears in bulk, and for each key in the order of the events. */
export async function actOnAlarms(tx: Db, firings: Firing[]): Promise<void> {
  for (const { raises, clears } of inWaves(firings)) {
    for (let start = 0; start < raises.length; start += MAX_ALARMS_AT_ONCE) {
      await raise(tx, raises.slice(start, start + MAX_ALARMS_AT_ONCE));
    }
    await clear(tx, clears);
  }
}
