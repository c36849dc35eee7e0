import { OPERATOR_ACCOUNT_ID } from '../../core/access/load-actor';
import { messageOf } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { withDeadline } from '../../core/common/waiting';
import { json, sql } from '../../core/store/sql';
import type { Services } from '../../engine/gate/operation';
import { asData } from '../../engine/loop/messages';
import { completeAndCharge } from '../../engine/loop/usage';
import { EVERYTHING, type Plan } from '../../temporal/names';
import {
  type DetectorSettings,
  defaultSettings,
  SETTINGS_PROMPT,
  type Statistics,
  settingsFrom,
} from './detector-settings';
import { rounded } from './samples';
import { statisticsOf } from './statistics';

const log = logger('metrics');

const MODEL_TIMEOUT_MS = 90_000;
const HOURLY_RETRIES = 3;
const BATCH_MS = 20_000;

/** The latest build time is included, so that a backlog that is being processed does not look like a stall. */
export const PROFILES_DUE = sql`
  select ${EVERYTHING}::integer as id, greatest(min(due_at), max(built_at)) as due
  from anomaly_profiles having count(*) > 0`;

interface Due {
  id: number;
  name: string;
  unit: string;
  revision: number;
  intervalSeconds: number;
  failures: number;
}

/** Builds the profiles that are due, one at a time, so that they never overload a model provider. */
export async function buildProfiles(services: Services, signal: AbortSignal): Promise<Plan> {
  const { db } = services;
  for (const batchEnd = Date.now() + BATCH_MS; Date.now() < batchEnd; ) {
    signal.throwIfAborted();
    // Claim the metric. If it has too few samples or this worker dies, it is due again in an hour.
    const metric = await db.first<Due>`
      update anomaly_profiles set due_at = now() + interval '1 hour' from metrics
      where id = metric_id and metric_id = (
        select metric_id from anomaly_profiles where due_at <= now() order by due_at limit 1 for update skip locked)
      returning id, name, unit, revision, interval_seconds, failures`;
    if (!metric) break;
    await build(services, metric, signal);
  }
  const next = await db.first<{ due: Date }>`${PROFILES_DUE}`;
  return next ? { kind: 'wait', waitMs: next.due.getTime() - Date.now() } : { kind: 'end' };
}

async function build(services: Services, metric: Due, signal: AbortSignal): Promise<void> {
  const statistics = await statisticsOf(services.db, metric.id);
  if (!statistics) return;
  const hasModel = services.models.serves('analytical');
  const chosen = hasModel ? await askModel(services, metric, statistics, signal) : undefined;
  const retry = hasModel && !chosen && metric.failures < HOURLY_RETRIES;
  await services.db.run`
    update anomaly_profiles set statistics = ${json(statistics)}, settings = ${json(chosen ?? defaultSettings(statistics))},
      chosen_by = ${chosen ? 'model' : 'defaults'}, built_at = now(), failures = ${retry ? metric.failures + 1 : 0},
      due_at = now() + make_interval(hours => ${retry ? 1 : 24})
    from metrics where id = metric_id and id = ${metric.id} and revision = ${metric.revision}`;
}

async function askModel(
  services: Services,
  { id, name, unit, intervalSeconds }: Due,
  statistics: Statistics,
  signal: AbortSignal,
): Promise<DetectorSettings | undefined> {
  const facts = JSON.stringify({ name, unit, intervalSeconds, ...statistics }, (_, value) =>
    typeof value === 'number' ? rounded(value) : value,
  );
  try {
    const reply = await completeAndCharge(
      services,
      { userId: OPERATOR_ACCOUNT_ID, kind: 'operator' },
      { slot: 'analytical' },
      { system: SETTINGS_PROMPT, tools: [], messages: [{ role: 'user', text: asData(facts) }] },
      { signal: withDeadline(signal, MODEL_TIMEOUT_MS) },
    );
    return settingsFrom(reply.text, statistics);
  } catch (error) {
    signal.throwIfAborted();
    log.warn(
      { metricId: id, reason: await services.redact(messageOf(error)) },
      'no model chose the anomaly detectors',
    );
    return undefined;
  }
}
