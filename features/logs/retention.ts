import type { Db } from '../../core/store/db';

export async function pruneListeners(db: Db): Promise<void> {
  await db.run`delete from log_listeners where seen_at < now() - interval '1 day'`;
}
