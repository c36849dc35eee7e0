import type { Actor } from '../../core/access/actor';
import { objectAllows } from '../../core/access/visibility';
import { Refusal, requireFound } from '../../core/common/errors';
import { holdsRoot, ROOT_ID } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { allOf, type Sql, sql } from '../../core/store/sql';
import type { Target } from '../../engine/gate/operation';
import type { SourceKind } from './source-input';
import { isNamed, type Source, selectSources } from './sources';

/**
 * A condition on `sources`. A query to Prometheus or an HTTP resource could be about anything, so it needs the right to
 * read the source's whole container. A query to a synced source is about one node, so that node's rights decide.
 */
function mayQuery(actor: Actor): Sql {
  const throughNode = sql`exists (
    select from source_nodes where source_id = sources.id and ${objectAllows(actor, sql`node_id`)})`;
  return sql`case
    when kind in ('netxms', 'netbox', 'librenms') then ${holdsRoot(actor, 'read') ? sql`true` : throughNode}
    when kind in ('prometheus', 'http') then ${objectAllows(actor, sql`container_id`)} end`;
}

export function queryableSources(db: Db, actor: Actor, condition = sql`true`): Promise<Source[]> {
  return selectSources(db, sql`${mayQuery(actor)} and ${condition} order by name`);
}

/** Without a name, returns the only source of that kind. */
export async function findQueryable(db: Db, actor: Actor, kind: SourceKind, name?: string): Promise<Source> {
  const sources = await queryableSources(db, actor, allOf(sql`kind = ${kind}`, name && isNamed(name)));
  if (sources.length > 1) {
    throw new Refusal('invalid', `source: name one of ${sources.map((source) => source.name).join(', ')}`);
  }
  return requireFound(
    sources[0],
    name ? `The ${kind} source "${name}"` : `A ${kind} source that you may query`,
  );
}

/** A call's result is shown only to those who may read its target. */
export function containerTarget({ containerId, container }: Source): Target {
  return { id: containerId ?? ROOT_ID, name: container ?? 'Infrastructure' };
}
