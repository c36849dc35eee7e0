import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import { EVERYTHING, type WorkflowAddress } from '../../temporal/names';
import type { Job } from '../feature';

/** The workflows that always run, and have no row of their own. */
export function systemWorkflows(jobs: Job[]): WorkflowAddress[] {
  return jobs.filter(({ always }) => always).map(({ workflow }) => ({ workflow, subjectId: EVERYTHING }));
}

export async function findUnfinished(db: Db, jobs: Job[], condition: Sql): Promise<WorkflowAddress[]> {
  const addresses: WorkflowAddress[] = [];
  for (const { workflow, due } of jobs) {
    if (!due) continue;
    const ids = await db.column<number>`select id from (${due}) unfinished where ${condition}`;
    for (const subjectId of ids) addresses.push({ workflow, subjectId });
  }
  return addresses;
}

/** Every workflow that should be running now. */
export async function neededWorkflows(db: Db, jobs: Job[]): Promise<WorkflowAddress[]> {
  return [...systemWorkflows(jobs), ...(await findUnfinished(db, jobs, sql`true`))];
}
