import type { Db } from '../../core/store/db';
import { runCutOff } from '../../engine/runs/retention';

/** Runs are kept for at least a day, which the limits need. */
export async function prunePlaybooks(db: Db): Promise<void> {
  const cutOff = await runCutOff(db);
  await db.run`delete from playbook_runs where ended_at < ${cutOff}`;
  await db.run`delete from playbooks where state = 'retired' and since < ${cutOff}`;
}
