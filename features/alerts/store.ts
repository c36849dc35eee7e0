import {
  clearAlarms,
  lockAlarms,
  MAX_ALARMS_AT_ONCE,
  type NewAlarm,
  raiseAlarms,
} from '../../core/estate/alarms';
import { raiseEvents } from '../../core/estate/events';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import type { Services } from '../../engine/gate/operation';
import { type Alert, alertAlarmKey, type Format } from './alert';
import { type AlertState, decideTransition, stateAfter } from './episodes';
import { matchAlertNodes } from './match-nodes';
import { redactAlerts } from './redact-alerts';

const TEST_EVENT = 'SYS_ALERT_TEST';

export type AlertOutcome = 'raised' | 'repeated' | 'cleared' | 'ignored' | 'tests';

type Matched = Alert & NewAlarm;

/** Stores all of the alerts or none, and returns what became of each. */
export async function storeAlerts(
  services: Pick<Services, 'db' | 'redact'>,
  format: Format,
  alerts: Alert[],
): Promise<AlertOutcome[]> {
  const hostsOf = (alert: Alert): string[] => alert.hosts.filter((host) => host !== undefined);
  const nodeNamed = await matchAlertNodes(services.db, alerts.flatMap(hostsOf));
  const matched = (await redactAlerts(services, alerts)).map(
    (alert): Matched => ({
      ...alert,
      key: alertAlarmKey(format.name, alert.identity),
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
    const outcomes = await apply(tx, format, real);
    return matched.map((alert) => outcomes.get(alert) ?? 'tests');
  });
}

async function apply(tx: Db, format: Format, alerts: Matched[]): Promise<Map<Matched, AlertOutcome>> {
  const { now } = await tx.one<{ now: Date }>`select now()`;
  const known = await loadAlertStates(tx, alerts);
  const firings: Matched[] = [];
  const recoveries = new Map<string, { alert: Matched; firingsBefore: number }>();
  for (const alert of alerts) {
    const { key } = alert;
    const verdict = decideTransition(alert, known.get(key), format, now);
    known.set(key, stateAfter(alert, known.get(key), verdict, format, now));
    if (verdict === 'raise') firings.push(alert);
    if (verdict === 'clear') recoveries.set(key, { alert, firingsBefore: firings.length });
  }

  const outcomes = new Map(alerts.map((alert): [Matched, AlertOutcome] => [alert, 'ignored']));
  const hasEnded = ({ key }: Matched, index: number): boolean =>
    index < (recoveries.get(key)?.firingsBefore ?? 0);
  await raise(tx, firings.filter(hasEnded), outcomes);
  if (recoveries.size > 0) {
    const clearedIds = await clearAlarms(tx, [...recoveries.keys()]);
    const cleared = new Set(await tx.column<string>`select key from alarms where id = any(${clearedIds})`);
    for (const [key, { alert }] of recoveries) if (cleared.has(key)) outcomes.set(alert, 'cleared');
  }
  await raise(
    tx,
    firings.filter((alert, index) => !hasEnded(alert, index)),
    outcomes,
  );
  await saveAlertStates(tx, alerts, known);
  return outcomes;
}

async function loadAlertStates(db: Db, alerts: Matched[]): Promise<Map<string, AlertState>> {
  const rows = await db.all<AlertState & { key: string }>`
    select alerts.key, began, heard_at, recovered_at, state, severity, changed_at
    from alerts left join alarms on alarms.id = alarm_id
    where alerts.key = any(${alerts.map(({ key }) => key)})`;
  return new Map(rows.map((row) => [row.key, row]));
}

async function raise(tx: Db, alerts: Matched[], outcomes: Map<Matched, AlertOutcome>): Promise<void> {
  for (let start = 0; start < alerts.length; start += MAX_ALARMS_AT_ONCE) {
    const batch = alerts.slice(start, start + MAX_ALARMS_AT_ONCE);
    // Copy only these fields, because the others are not redacted.
    const alarms = batch.map(({ key, source, objectId, severity, message, details }) => {
      return { key, source, objectId, severity, message, details };
    });
    const changed = await raiseAlarms(tx, alarms);
    const fresh = new Set(changed.filter(({ change }) => change === 'raised').map(({ key }) => key));
    for (const alert of batch) outcomes.set(alert, fresh.delete(alert.key) ? 'raised' : 'repeated');
  }
}

async function saveAlertStates(tx: Db, alerts: Matched[], known: Map<string, AlertState>): Promise<void> {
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
