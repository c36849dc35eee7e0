import { type Sql, sql } from '../../core/store/sql';

/** The ids of a run and of those that it continues. */
export function lineageOf(runId: number): Sql {
  return sql`
    with recursive lineage as (
      select id, continues_run_id from runs where id = ${runId}
      union all select runs.id, runs.continues_run_id from runs join lineage on runs.id = lineage.continues_run_id
    ) select id from lineage`;
}
