import type { Db } from '../../core/store/db';
import { runCutOff } from '../../engine/runs/retention';

export async function pruneChanges(db: Db): Promise<void> {
  await db.run`delete from changes where ended_at < ${await runCutOff(db)}`;
}
