import { z } from 'zod';
import { type Actor, hasRight, type ObjectRight } from '../access/actor';
import { pathAllows } from '../access/visibility';
import { Refusal } from '../common/errors';
import { nearestName } from '../common/nearest';
import { id } from '../common/schemas';
import { pluralize, shorten } from '../common/text';
import type { Platform } from '../platforms';
import type { Db } from '../store/db';
import { allOf, type Sql, sql } from '../store/sql';

export const ROOT_ID = 1;

export const objectClass = z.enum(['container', 'node', 'interface']);
export type ObjectClass = z.output<typeof objectClass>;

/** An id, name, alias or address. */
export const objectRef = z.union([z.string().min(1).max(255), id]);
export const byObject = z.object({ object: objectRef.describe('A node or container') });
export type ObjectRef = z.output<typeof objectRef>;

export interface SshSettings {
  port?: number;
  jumpHostId?: number;
  legacyAlgorithms?: boolean;
  consoleServer?: boolean;
}

/**
 * An object for internal use. Never return it from the API: `path` has ancestors that the actor may not see.
 */
export interface EstateObject {
  id: number;
  class: ObjectClass;
  name: string;
  parentId: number | null;
  path: number[];
  aliases: string[];
  tags: string[];
  address: string | null;
  /** Null for a node until it is given or detected. */
  platform: Platform | null;
  ssh: SshSettings;
  managed: boolean;
  /** The object's own credential, or else that of the nearest container that has one. */
  credentialId: number | null;
}

export interface EstateNode extends EstateObject {
  class: 'node';
  address: string;
}

const MAX_CANDIDATES = 10;
const MAX_COMPARED = 20_000;

/** Whether the actor has the right on the whole tree. */
export function holdsRoot(actor: Actor, right: ObjectRight): boolean {
  return hasRight(actor, 'administer') || actor.grants[right].includes(ROOT_ID);
}

/**
 * The credential that applies at a path. Each step is looked up by its key, because after an import the planner would
 * scan the whole table for each node.
 */
export function credentialAt(path: Sql): Sql {
  return sql`(
    select holder.credential_id from unnest(${path}) with ordinality as step(id, depth),
      lateral (select credential_id from objects above where above.id = step.id offset 0) holder
    where holder.credential_id is not null order by depth desc limit 1)`;
}

const COLUMNS = sql`objects.id, class, name, parent_id, path, aliases, tags, address, platform, ssh, managed,
  ${credentialAt(sql`objects.path`)} as credential_id`;

export async function findObject(
  db: Db,
  actor: Actor,
  ref: ObjectRef,
  right: ObjectRight = 'read',
): Promise<EstateObject> {
  const [object] = await resolve(db, actor, [ref], right);
  return object as EstateObject;
}

/** Each object once, in the order given. */
export function findObjects(
  db: Db,
  actor: Actor,
  ids: number[],
  right: ObjectRight,
): Promise<EstateObject[]> {
  return resolve(db, actor, [...new Set(ids)], right);
}

export async function findNode(
  db: Db,
  actor: Actor,
  ref: ObjectRef,
  right: ObjectRight = 'read',
): Promise<EstateNode> {
  const [node] = await resolve(db, actor, [ref], right, ['node']);
  return node as EstateNode;
}

/** In the order given. */
export async function findNodes(db: Db, actor: Actor, refs: ObjectRef[]): Promise<EstateNode[]> {
  return (await resolve(db, actor, refs, 'read', ['node'])) as EstateNode[];
}

export interface NodeSelector {
  container?: ObjectRef;
  /** On the node or on a container above it that the actor can see. */
  tag?: string;
  platform?: Platform;
  /** A container stands for the nodes below it. */
  names?: ObjectRef[];
}

/**
 * The visible nodes that meet every criterion, by name. An unknown container or name is refused.
 * An archived node is selected only by name.
 */
export async function selectNodes(db: Db, actor: Actor, selector: NodeSelector): Promise<EstateNode[]> {
  const { container, tag, platform, names } = selector;
  const [scope] = container === undefined ? [] : await resolve(db, actor, [container], 'read', ['container']);
  const named = names && (await resolve(db, actor, names, 'read', ['node', 'container']));
  const idsOf = (kind: ObjectClass): number[] =>
    (named ?? []).filter((object) => object.class === kind).map((object) => object.id);
  return db.all<EstateNode>`
    select ${COLUMNS} from objects /* A node's address is not null. */
    where class = 'node' and ${allOf(
      pathAllows(actor, sql`path`),
      scope && inSubtree(scope.id),
      tag && taggedWith(actor, tag),
      platform && sql`platform = ${platform}`,
      named
        ? sql`id = any(${idsOf('node')}) or (archived_at is null and path && ${idsOf('container')}::integer[])`
        : sql`archived_at is null`,
    )}
    order by lower(name)`;
}

/** A condition on `objects`: it is this object or lies below it. */
export function inSubtree(objectId: number): Sql {
  return sql`objects.path @> array[${objectId}::integer]`;
}

/** A condition on `objects`: it has the tag, or a visible container above it has. */
export function taggedWith(actor: Actor, tag: string): Sql {
  const hasTag = (tags: Sql): Sql =>
    sql`exists (select from unnest(${tags}) as tag where lower(tag) = lower(${tag}))`;
  return sql`${hasTag(sql`objects.tags`)} or objects.path && array(
    select id from objects above
    where above.class = 'container' and ${pathAllows(actor, sql`above.path`)} and ${hasTag(sql`above.tags`)})`;
}

type Match = EstateObject & { position: number; allowed: boolean };

/**
 * One object for each reference. An id or a name beats an alias, then an address, then an interface or an object of
 * the second class.
 */
async function resolve(
  db: Db,
  actor: Actor,
  refs: ObjectRef[],
  right: ObjectRight,
  classes?: ObjectClass[],
): Promise<EstateObject[]> {
  const texts = refs.map((ref) => (typeof ref === 'string' ? ref.trim() : null));
  const ids = refs.map((ref) =>
    /^\d+$/.test(String(ref)) ? (id.safeParse(Number(ref)).data ?? null) : null,
  );
  const matches = await (refs.length === 1 ? db.prepared : db).all<Match>`
    select position - 1 as position, best.*
    from unnest(${texts}::text[], ${ids}::integer[]) with ordinality as ref(text, id, position), lateral (
      select ${COLUMNS}, ${pathAllows(actor, sql`path`, right)} as allowed
      from (
        select * from objects where id = ref.id or lookup_keys(name, aliases, address) @> array[lower(ref.text)]
        offset 0 -- or the planner may start from all that the actor can see, for each reference
      ) objects
      where ${allOf(pathAllows(actor, sql`path`), classes && sql`class = any(${classes}::text[])`)}
      order by case
        when objects.id = ref.id then 0
        when class = 'interface' or class = ${classes?.[1] ?? null} then 3
        when lower(name) = lower(ref.text) then 0
        when lower(address) = lower(ref.text) then 2
        else 1 end
      fetch first 1 row with ties) best
    order by best.id`;

  const candidates = refs.map((): Match[] => []);
  for (const match of matches) candidates[match.position]?.push(match);
  const what = (ref: ObjectRef): string => `The ${classes?.[0] ?? 'object'} "${shorten(String(ref), 100)}"`;
  const missing = refs.find((_, index) => candidates[index]?.length === 0);
  if (missing !== undefined) {
    const meant = await similarName(db, actor, String(missing), classes);
    throw new Refusal(
      'not-found',
      `${what(missing)} was not found${meant ? `. Did you mean ${meant}?` : ''}`,
    );
  }
  return refs.map((ref, index) => {
    const { position: _, allowed, ...object } = theOnly(candidates[index] ?? [], what(ref));
    if (!allowed)
      throw new Refusal('forbidden', `${actor.name} lacks the right "${right}" on ${object.name}`);
    return object;
  });
}

/** Only what the actor can see is suggested. An id or an address has no spelling to correct. */
async function similarName(
  db: Db,
  actor: Actor,
  given: string,
  classes: ObjectClass[] = ['node', 'container'],
): Promise<string | undefined> {
  if (/^[\d.]+$|:/.test(given)) return undefined;
  const names = await db.column<string>`
    select name from objects
    where class = any(${classes}::text[]) and archived_at is null and ${pathAllows(actor, sql`path`)}
    order by id limit ${MAX_COMPARED}`;
  return nearestName(given, names);
}

function theOnly(candidates: Match[], what: string): Match {
  if (candidates.length === 1) return candidates[0] as Match;
  const listed = candidates.slice(0, MAX_CANDIDATES).map((one) => `${one.class} ${one.name} (id ${one.id})`);
  throw new Refusal(
    'invalid',
    `${what} is ambiguous. Give the id of one of ${pluralize(candidates.length, 'match', 'matches')}: ${listed.join(', ')}`,
  );
}
