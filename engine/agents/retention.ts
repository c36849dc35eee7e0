import type { Db } from '../../core/store/db';
import { days } from '../../core/store/setting-ranges';
import { defineSetting, readSetting } from '../../core/store/settings';

const usageRetention = defineSetting({
  name: 'AI.UsageRetention',
  description: 'Days that the daily totals of tokens are kept',
  schema: days(),
  default: 730,
});

export async function pruneAgents(db: Db): Promise<void> {
  await db.run`delete from model_usage where day < current_date - ${await readSetting(db, usageRetention)}::integer`;
  await db.run`
    delete from agents where deleted_at < now() - interval '1 day'
      and not exists (select from runs where agent_id = agents.id)
      and not exists (select from tasks where agent_id = agents.id)
      and not exists (select from triage_alarms where agent_id = agents.id)
      and agents.id not in (select agent_id from model_usage)`;
}
