import type { Db } from '../../core/store/db';
import { runCutOff } from '../../engine/runs/retention';

export async function pruneMaintenance(db: Db): Promise<void> {
  await db.run`delete from maintenance where state = 'ended' and ends_at < ${await runCutOff(db)}`;
}
