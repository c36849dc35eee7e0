import { z } from 'zod';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';

const days = z.int().min(1).max(36_500);

const observationDays = defineSetting({
  name: 'AIOperatorObservations.RetentionTime',
  description: 'Days that an observation is kept after it was last seen, unless its operator says otherwise',
  schema: days,
  default: 90,
});

const observationCount = defineSetting({
  name: 'AIOperatorObservations.MaxRecordsPerInstance',
  description: 'Observations kept for each operator, unless it says otherwise',
  schema: z.int().min(1).max(1_000_000),
  default: 1000,
});

const executionDays = defineSetting({
  name: 'AIOperatorExecutionLog.RetentionTime',
  description: "Days that an operator's execution log is kept",
  schema: days,
  default: 90,
});

export async function pruneOperators(db: Db): Promise<void> {
  const keptDays = await readSetting(db, observationDays);
  await db.run`
    delete from observations where id in (
      select ranked.id from operators join (
        select id, operator_id, last_seen_at,
          row_number() over (partition by operator_id order by last_seen_at desc, id desc) as place
        from observations
      ) ranked on operator_id = operators.id
      where place > coalesce(nullif(observation_max_records, 0), ${await readSetting(db, observationCount)})
        or last_seen_at < now() - make_interval(
          days => coalesce(nullif(observation_retention_days, 0), ${keptDays})))`;
  // A finding that is reported for months keeps only its first report and its recent reports.
  await db.run`
    delete from observation_reports old using observations join operators on operators.id = operator_id
    where observations.id = observation_id
      and time < now() - make_interval(days => coalesce(nullif(observation_retention_days, 0), ${keptDays}))
      and exists (select from observation_reports where observation_id = old.observation_id and id < old.id)`;
  await db.run`
    delete from executions
    where started_at < now() - make_interval(days => ${await readSetting(db, executionDays)}) and status <> 'running'`;
}

/** News keeps arriving for an operator that is disabled or failing, and so never reads it. */
const NEWS_KEPT = 1000;

export async function pruneNews(db: Db): Promise<void> {
  await db.run`
    delete from operator_news where id in (
      select id from (select id, row_number() over (partition by operator_id order by id desc) from operator_news) news
      where row_number > ${NEWS_KEPT})`;
}
