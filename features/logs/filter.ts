import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { pathAllows } from '../../core/access/visibility';
import { Refusal } from '../../core/common/errors';
import { dateOf, moment } from '../../core/common/moment';
import { findObject, holdsRoot, inSubtree, objectRef, ROOT_ID } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import { allOf, joined, type Sql, sql } from '../../core/store/sql';
import { LEVELS, level, logName } from './line';
import { parseSearch, searchText } from './search-text';
import { querySeconds } from './settings';
import { SEARCHED } from './store';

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
interface Scope {
  nodeIds: string;
  objectIds: string;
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
            coalesce(array_agg(id), '{}')::text as object_ids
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

/** The SQL condition on a line. */
export function lineMatches(selection: Selection): Sql {
  const { log, since, until, scope, minSeverity, host, facility, app, code, text = '' } = selection;
  const equals = (column: Sql, value?: string): Sql | undefined =>
    value === undefined ? undefined : sql`${folded(column, value)} = ${folded(sql`${value}::text`, value)}`;
  const holds = (part: string): Sql =>
    sql`strpos(${folded(SEARCHED, part)}, ${folded(sql`${part}::text`, part)}) > 0`;
  return allOf(
    scope && sql`object_id = any(${log === 'events' ? scope.objectIds : scope.nodeIds}::integer[])`,
    minSeverity && sql`severity <= ${LEVELS.indexOf(minSeverity)}`,
    log && sql`log = ${log}`,
    sql`time between ${since} and ${until}`,
    equals(sql`host`, host),
    equals(sql`facility`, facility),
    equals(sql`app`, app),
    equals(sql`code`, code),
    ...parseSearch(text).map(
      ({ choices, excluded }) => sql`(${joined(choices.map(holds), ' or ')}) <> ${excluded}`,
    ),
  );
}

/** The SQL condition on a block. Every block that has a matching line meets it. */
export function blockMayMatch(selection: Selection): Sql {
  const { log, since, until, scope, minSeverity, host, app, code, text = '' } = selection;
  const holds = (phrase: string): Sql =>
    allOf(...phrase.split(' ').map((word) => sql`strpos(alike, lower(${word})) > 0`));
  const wanted = parseSearch(text).filter(({ excluded }) => !excluded);
  const inOneLine = [
    ...[host, app, code].filter((value): value is string => !!value).map(holds),
    ...wanted.map(({ choices }) => joined(choices.map(holds), ' or ')),
  ];
  return allOf(
    sql`latest >= ${since} and earliest <= ${until}`,
    log && sql`${log} = any(logs)`,
    minSeverity && sql`worst <= ${LEVELS.indexOf(minSeverity)}`,
    scope && sql`exists (select from unnest(object_ids) as id where id = any(${scope.nodeIds}::integer[]))`,
    inOneLine.length > 0 && sql`exists (select from unnest(words) as alike where ${allOf(...inOneLine)})`,
  );
}

/** Converts to lower case. For ASCII text, the C collation does this several times faster. */
function folded(text: Sql, sought: string): Sql {
  return /^\p{ASCII}*$/u.test(sought) ? sql`lower(${text} collate "C")` : sql`lower(${text})`;
}
