import { z } from 'zod';
import { messageOf } from '../../core/common/errors';
import { clearAlarms, lockAlarms, raiseAlarms } from '../../core/estate/alarms';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import type { Services } from '../../engine/gate/operation';
import { alertAlarmKey } from './alert';
import { alertmanagerUrls, type ListedAlert, listAlerts } from './alertmanager-api';
import { ALERT_FORMATS } from './formats';
import { alertmanager } from './formats/alertmanager';
import { storeAlerts } from './store';

const staleAfter = defineSetting({
  name: 'Alerts.StaleAfterMinutes',
  description:
    "Minutes without a repeat after which an alarm from Alertmanager or Grafana is stale. Keep it above twice the sender's repeat interval. 0 turns this off.",
  schema: z.int().min(0).max(525_600),
  default: 540,
});

/** A restarted Alertmanager has no alerts until Prometheus sends them again, which takes a minute or two. */
const RESEND_TIME = sql`interval '3 minutes'`;
const REMEMBERED_FOR = sql`interval '30 days'`;
const FORGOTTEN_AT_ONCE = 10_000;
const API_ALARM_KEY = 'intake:alertmanager-api';

type Needs = Pick<Services, 'db' | 'vault' | 'redact'>;

/** Runs about once a minute. If an Alertmanager does not answer, this raises an alarm and does not throw. */
export async function reconcileAlerts(services: Needs, signal: AbortSignal): Promise<void> {
  const urls = await readSetting(services.db, alertmanagerUrls);
  const failures: string[] = [];
  const listings = await Promise.all(
    urls.map((url) =>
      listAlerts(services, url, signal).catch((error: unknown) => {
        failures.push(`${url}: ${messageOf(error)}`);
        return [];
      }),
    ),
  );
  signal.throwIfAborted();
  const listed = new Map(
    listings.flat().map((alert) => [alertAlarmKey(alertmanager.name, alert.identity), alert]),
  );
  const failure = failures.length > 0 ? await services.redact(failures.sort().join('; ')) : undefined;

  await reopenListed(services, listed);
  await services.db.transaction(async (tx) => {
    await lockAlarms(tx);
    await noteListed(tx, listed);
    if (urls.length > 0 && !failure) await clearUnlisted(tx, urls, [...listed.keys()]);
    else await tx.run`update alerts set unlisted_since = null where unlisted_since is not null`;
    await reportFailure(tx, failure);
    await markStale(tx);
    await forgetOld(tx);
  });
}

/** An alert that returned with its old start time was ignored as a late duplicate. Reopen it if the API lists it. */
async function reopenListed(services: Needs, listed: Map<string, ListedAlert>): Promise<void> {
  const keys = await services.db.column<string>`
    update alerts set began = null
    where key = any(${[...listed.keys()]}) and recovered_at < now() - ${RESEND_TIME}
    returning key`;
  const alerts = keys.flatMap((key) => listed.get(key) ?? []).filter(({ silenced }) => !silenced);
  if (alerts.length > 0) await storeAlerts(services, alertmanager, alerts);
}

// Arrays, not joins: just after a storm the tables have no statistics, and a join may take quadratic time.
async function noteListed(tx: Db, listed: Map<string, ListedAlert>): Promise<void> {
  const keys = [...listed.keys()];
  const isSilenced = sql`(key = any(${keys.filter((key) => listed.get(key)?.silenced)}))`;
  await tx.run`
    update alerts set heard_at = now(), ever_listed = true, unlisted_since = null where key = any(${keys})`;
  await tx.run`
    update alarms set stale = false, silenced = ${isSilenced}
    where active and key = any(${keys}) and (stale or silenced <> ${isSilenced})`;
}

/** Applies only to senders whose API was asked, because the alerts of other Alertmanagers are in no listing. */
async function clearUnlisted(tx: Db, urls: string[], listedKeys: string[]): Promise<void> {
  await tx.run`
    update alerts set unlisted_since = now()
    where source = ${alertmanager.name} and recovered_at is null and unlisted_since is null and origin <> ''
      and key <> all(${listedKeys})
      and (rtrim(origin, '/') = any(${urls.map((url) => url.replace(/\/$/, ''))})
        or origin = any(array(select distinct origin from alerts where ever_listed)))`;
  const gone = await tx.column<string>`
    update alerts set recovered_at = now(), unlisted_since = null
    where unlisted_since < now() - ${RESEND_TIME}
    returning key`;
  await clearAlarms(tx, gone);
}

async function reportFailure(tx: Db, failure: string | undefined): Promise<void> {
  if (!failure) return void (await clearAlarms(tx, [API_ALARM_KEY]));
  const message = `Alertmanager's API cannot be read, so alerts that end while silenced are not cleared. ${failure}`;
  await raiseAlarms(tx, [
    { key: API_ALARM_KEY, source: 'intake', objectId: null, severity: 'warning', message },
  ]);
}

async function markStale(tx: Db): Promise<void> {
  const minutes = await readSetting(tx, staleAfter);
  if (minutes === 0) return;
  const repeaters = ALERT_FORMATS.filter(({ repeats }) => repeats).map(({ name }) => name);
  await tx.run`
    update alarms set stale = true, silenced = false from alerts
    where alarms.id = alarm_id and active and not stale and alerts.source = any(${repeaters})
      and began is not null and heard_at < now() - make_interval(mins => ${minutes})`;
}

async function forgetOld(tx: Db): Promise<void> {
  await tx.run`
    delete from alerts where key = any(array(
      select key from alerts
      where heard_at < now() - ${REMEMBERED_FOR} and not exists (select from alarms where id = alarm_id and active)
      limit ${FORGOTTEN_AT_ONCE}))`;
}
