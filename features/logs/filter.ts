import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { pathAllows } from '../../core/access/visibility';
import { Refusal } from '../../core/common/errors';
import { dateOf, moment } from '../../core/common/moment';
import { findObject, holdsRoot, inSubtree, objectRef, ROOT_ID } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import { level, logName } from './line';
import { searchText } from './search-text';
import { querySeconds } from './settings';

const FEW_NODES = 3;

export const exactFilters = z.string().min(1).max(255).optional();

export const logFilter = z.object({
  log: logName.optional().describe('Without it, every log but events'),
  object: objectRef.optional().describe('A node, or a container for all below it'),
  since: moment.default('-24h').describe('"-30m", "-7d", or ISO 8601 with a zone'),
  until: moment.optional(),
  text: searchText.optional(),
  minSeverity: level.optional(),
  host: exactFilters.describe('The name in the line, for lines that matched no node'),
  facility: exactFilters.describe('A syslog facility or Windows channel'),
  app: exactFilters.describe('A program or Windows provider'),
  code: exactFilters.describe('A whole mnemonic, trap name, event name or Windows event id'),
});
export type LogFilter = z.output<typeof logFilter>;

/**
 * The ids are Postgres array literals, because every slice sends them again. Only events can belong to objects other
 * than nodes.
 */
export interface Scope {
  nodeIds: string;
  objectIds: string;
  /** The nodes, if there are so few that looking up each is faster than reading every line. */
  fewNodes: number[] | null;
}

/** A filter with its times and access rights resolved. */
export interface Selection extends Omit<LogFilter, 'object' | 'since' | 'until'> {
  since: Date;
  until: Date;
  /** The objects whose lines may be returned. If absent, all lines may be, including those that belong to no object. */
  scope?: Scope;
  /** Who reads. The message of an event may depend on it. */
  reader: Actor;
  /** When to stop reading, in milliseconds since 1970. */
  deadline: number;
}

export async function select(db: Db, actor: Actor, { object, ...filter }: LogFilter): Promise<Selection> {
  const now = Date.now();
  const since = dateOf(filter.since, now);
  const until = dateOf(filter.until ?? 'now', now);
  if (since >= until) {
    throw new Refusal('invalid', `since: ${since.toISOString()} is not before until, ${until.toISOString()}`);
  }
  const scopeId = object === undefined ? ROOT_ID : (await findObject(db, actor, object)).id;
  const scope =
    scopeId === ROOT_ID && holdsRoot(actor, 'read')
      ? undefined
      : await db.one<Scope>`
          select coalesce(array_agg(id) filter (where class = 'node'), '{}')::text as node_ids,
            coalesce(array_agg(id), '{}')::text as object_ids,
            case when count(*) filter (where class = 'node') <= ${FEW_NODES}
              then array_agg(id) filter (where class = 'node') end as few_nodes
          from objects where ${inSubtree(scopeId)} and ${pathAllows(actor, sql`path`)}`;
  return {
    ...filter,
    since,
    until,
    scope,
    reader: actor,
    deadline: now + (await readSetting(db, querySeconds)) * 1000,
  };
}
