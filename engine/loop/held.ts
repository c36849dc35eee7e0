import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';

/** A condition: after a restore or a revocation, the run's tree or the task waits for a person to release it. */
export function isHeld(kind: 'run' | 'task', id: Sql): Sql {
  const column = kind === 'run' ? sql`holds.run_id` : sql`holds.task_id`;
  return sql`exists (select from holds where ${column} = ${id} and not released)`;
}

export async function runIsHeld(db: Db, runId: number): Promise<boolean> {
  return (
    (await db.prepared
      .first`select from runs where id = ${runId} and ${isHeld('run', sql`runs.root_id`)}`) !== undefined
  );
}
