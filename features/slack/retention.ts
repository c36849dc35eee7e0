import type { Db } from '../../core/store/db';

export async function pruneSlack(db: Db): Promise<void> {
  // Longer than the inbox keeps a request, and far longer than Slack retries an event.
  await db.run`delete from slack_handled where time < now() - interval '8 days'`;
  await db.run`
    delete from slack_posts where written_at < now() - interval '1 day' and (stage is null or stage not like 'pending%')`;
}
