import { z } from 'zod';
import {
  clearAlarms,
  lockAlarms,
  MAX_ALARMS_AT_ONCE,
  type NewAlarm,
  raiseAlarms,
} from '../../core/estate/alarms';
import { raiseEvents } from '../../core/estate/events';
import type { Services } from '../../core/gate/services';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { type Alert, alarmKey, type Format } from './alert';
import { after, judge, type Known } from './episodes';
import { matchNodes } from './match-nodes';
import { redactAlerts } from './redact-alerts';

export const TEST_EVENT = 'SYS_ALERT_TEST';

/** It does not say which alerts matched a node, as a sender has no right to learn what the estate holds. */
export const receipt = z.object({
  raised: z.int(),
  repeated: z.int(),
  cleared: z.int(),
  ignored: z.int().describe('Late duplicates, and repeats of what a person has closed'),
  tests: z.int(),
});
export type Receipt = z.output<typeof receipt>;

type Matched = Alert & NewAlarm;

/** Stores all of the alerts or none. */
export async function storeAlerts(
  services: Pick<Services, 'db' | 'redact'>,
  format: Format,
  alerts: Alert[],
): Promise<Receipt> {
  const hostsOf = (alert: Alert): string[] => alert.hosts.filter((host) => host !== undefined);
  const nodeNamed = await matchNodes(services.db, alerts.flatMap(hostsOf));
  const matched = (await redactAlerts(services, alerts)).map(
    (alert): Matched => ({
      ...alert,
      key: alarmKey(format.name, alert.identity),
      source: format.name,
      objectId: hostsOf(alert).map(nodeNamed).find(Boolean) ?? null,
    }),
  );
  const tests = matched.filter(({ status }) => status === 'test');
  const real = matched.filter(({ status }) => status !== 'test');

  return services.db.transaction(async (tx) => {
    await lockAlarms(tx);
    await raiseEvents(
      tx,
      tests.map(({ message, details }) => ({
        name: TEST_EVENT,
        severity: 'normal',
        message: `Test alert from ${format.name}: ${message}`,
        details,
      })),
    );
    return { ...(await apply(tx, format, real)), tests: tests.length };
  });
}

async function apply(tx: Db, format: Format, alerts: Matched[]): Promise<Omit<Receipt, 'tests'>> {
  const { now } = await tx.one<{ now: Date }>`select now()`;
  const known = await recall(tx, alerts);
  const toRaise = new Map<string, Matched>();
  const toClear = new Set<string>();
  // Raised and cleared within this batch.
  const passing = new Map<string, Matched>();
  let ignored = 0;
  for (const alert of alerts) {
    const { key } = alert;
    const verdict = judge(alert, known.get(key), format.repeats, now);
    known.set(key, after(alert, known.get(key), verdict, now));
    if (verdict === 'ignore') ignored++;
    if (verdict === 'raise') toRaise.set(key, alert);
    if (verdict === 'clear') {
      const pending = toRaise.get(key);
      if (pending) passing.set(key, pending);
      toRaise.delete(key);
      toClear.add(key);
    }
  }

  const changes = await raise(tx, [...passing.values()]);
  const cleared = toClear.size > 0 ? await clearAlarms(tx, [...toClear]) : [];
  const allChanges = changes.concat(await raise(tx, [...toRaise.values()]));
  await remember(tx, alerts, known);
  const raised = allChanges.filter((change) => change === 'raised').length;
  return { raised, repeated: allChanges.length - raised, cleared: cleared.length, ignored };
}

async function recall(db: Db, alerts: Matched[]): Promise<Map<string, Known>> {
  const rows = await db.all<Known & { key: string }>`
    select alerts.key, began, recovered_at, state, severity, changed_at
    from alerts left join alarms on alarms.id = alarm_id
    where alerts.key = any(${alerts.map(({ key }) => key)})`;
  return new Map(rows.map((row) => [row.key, row]));
}

async function raise(tx: Db, alerts: Matched[]): Promise<string[]> {
  // Only these fields, as the others are not redacted.
  const alarms = alerts.map(({ key, source, objectId, severity, message, details }) => {
    return { key, source, objectId, severity, message, details };
  });
  let changes: string[] = [];
  for (let start = 0; start < alarms.length; start += MAX_ALARMS_AT_ONCE) {
    const raised = await raiseAlarms(tx, alarms.slice(start, start + MAX_ALARMS_AT_ONCE));
    changes = changes.concat(raised.map(({ change }) => change));
  }
  return changes;
}

async function remember(tx: Db, alerts: Matched[], known: Map<string, Known>): Promise<void> {
  const rows = new Map(
    alerts.map(({ key, source, origin = '' }) => [key, { key, source, origin, ...known.get(key) }]),
  );
  await tx.run`
    with heard as (
      insert into alerts (key, source, origin, began, recovered_at, alarm_id)
      select key, source, origin, began, "recoveredAt", (select id from alarms where active and key = given.key)
      from jsonb_to_recordset(${json([...rows.values()])})
        as given(key text, source text, origin text, began double precision, "recoveredAt" timestamptz)
      on conflict (key) do update set
        origin = excluded.origin, began = excluded.began, recovered_at = excluded.recovered_at,
        alarm_id = coalesce(excluded.alarm_id, alerts.alarm_id), heard_at = now(), unlisted_since = null
      returning alarm_id)
    update alarms set stale = false, silenced = false
    where id = any(array(select alarm_id from heard)) and (stale or silenced)`;
}
