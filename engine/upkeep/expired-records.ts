import { UNEDITED } from '../../core/devices/refusals';
import type { Db } from '../../core/store/db';
import { days } from '../../core/store/setting-ranges';
import { defineSetting, readSetting } from '../../core/store/settings';

const usageRetention = defineSetting({
  name: 'AI.UsageRetention',
  description: 'Days that the daily totals of tokens are kept',
  schema: days(),
  default: 730,
});

/** An operator that is disabled or failing reads no news, so its news would grow without limit. */
const NEWS_KEPT = 1000;

/** Retention for the small tables that grow as a side effect of something else. */
export async function pruneExpiredRecords(db: Db): Promise<void> {
  await db.run`delete from model_usage where day < current_date - ${await readSetting(db, usageRetention)}::integer`;
  await db.run`delete from drafts where not exists (select from runs where id = run_id and ended_at is null)`;
  await db.run`
    delete from operator_news where id in (
      select id from (select id, row_number() over (partition by operator_id order by id desc) from operator_news) news
      where row_number > ${NEWS_KEPT})`;
  await db.run`
    delete from agents where deleted_at < now() - interval '1 day'
      and not exists (select from runs where agent_id = agents.id)
      and not exists (select from tasks where agent_id = agents.id)
      and not exists (select from triage_alarms where agent_id = agents.id)
      and agents.id not in (select agent_id from model_usage)`;
  await db.run`delete from log_listeners where seen_at < now() - interval '1 day'`;
  await pruneLogins(db);
  await pruneSlack(db);
}

async function pruneSlack(db: Db): Promise<void> {
  // Longer than the inbox keeps a request, and far longer than Slack retries an event.
  await db.run`delete from slack_handled where time < now() - interval '8 days'`;
  await db.run`
    delete from slack_posts where written_at < now() - interval '1 day' and (stage is null or stage not like 'pending%')`;
}

async function pruneLogins(db: Db): Promise<void> {
  // An API token stays listed for a while, so that its owner can see why it stopped working.
  await db.run`
    delete from tokens where expires_at < now() - case kind when 'api' then interval '90 days' else interval '0' end`;
  await db.run`delete from login_failures where time < now() - interval '1 day'`;
  await db.run`delete from login_addresses where used_at < now() - interval '1 year'`;
  await db.run`delete from account_proofs where proven_at < now() - interval '1 year'`;
  await db.run`delete from account_refusals where not ${UNEDITED}`;
}
