import type { Db } from '../../core/store/db';

/** The search attributes of a run's workflow in Temporal. */
export interface RunLabels {
  kind: string;
  operatorId: number | null;
  nodes: string[];
  /** Its state, or the code of its failure. */
  outcome: string;
}

/** A workflow can be reset long after retention has deleted its run. */
const DELETED: RunLabels = { kind: 'deleted', operatorId: null, nodes: [], outcome: 'deleted' };

export async function describeRun(db: Db, runId: number): Promise<RunLabels> {
  // Temporal allows a search attribute 2 KB, hence the cap on names.
  const labels = await db.first<RunLabels>`
    select kind, case when kind = 'operator' then subject_id end as operator_id,
      coalesce(failure, replace(state, 'queued', 'running')) as outcome,
      array(
        select name from objects where octet_length(name) <= 80 and id in (
          select unnest(object_ids) from calls where run_id = runs.id
          union select unnest(object_ids) from approvals where run_id = runs.id)
        order by name limit 20
      ) as nodes
    from runs where id = ${runId}`;
  return labels ?? DELETED;
}
