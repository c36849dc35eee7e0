import type { Db } from '../../core/store/db';
import { type Change, hasSent, OUTCOMES, returnToDraft, updateChange } from '../changes';

const NOTE =
  'The change may have gone further since, or been rolled back. Nothing more was sent. Check the node.';

/**
 * A change continues and rolls back by itself, so holding its run would not stop it. A change that has sent nothing
 * needs approval again. In any other change every node is marked as ended, so the workflow only reports and ends.
 */
export async function stopChanges(tx: Db, reason: string): Promise<void> {
  await tx.run`delete from node_locks`;
  for (const change of await tx.all<Change>`select * from changes where state = 'running'`) {
    if (!(await hasSent(tx, change))) {
      await returnToDraft(tx, change);
      continue;
    }
    await updateChange(tx, change.id, { stopReason: reason });
    await tx.run`
      update change_nodes set step = 'needs-attention', step_at = now(), problem = coalesce(problem, ${reason}), note = ${NOTE}
      where change_id = ${change.id} and step <> all(${OUTCOMES})`;
  }
}
