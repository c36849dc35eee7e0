import type { Actor, RightsLimit } from '../../core/access/actor';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import type { CallContext } from '../gate/operation';

/** Text that a run reads, with the rights limit of the token that wrote it. */
export interface TextSource {
  /** Such as "Document 7". */
  name: string;
  narrowedTo: RightsLimit;
}

/**
 * Whether the reader has a right that the writer's token lacked. The text could trick the reader into using
 * it.
 */
export function isWiderThan(reader: Actor, writer: RightsLimit): boolean {
  if (!writer || writer.includes('administer')) return false;
  return reader.rights.some((right) => !writer.includes(right));
}

/** `isWiderThan` as a condition on a `narrowed_to` column. */
export function narrowerThan(reader: Actor): Sql {
  return sql`coalesce(not (narrowed_to @> ${reader.rights}::text[] or 'administer' = any(narrowed_to)), false)`;
}

/** Why the reader cannot trust the sources, if a narrower token wrote any of them. */
export function whyUntrusted(reader: Actor, sources: TextSource[]): string | null {
  const source = sources.find(({ narrowedTo }) => isWiderThan(reader, narrowedTo));
  if (!source) return null;
  return `${source.name} was written with a token that has fewer rights than this run (${source.narrowedTo?.join(', ')}).`;
}

/** Marks the run as suspect if it cannot trust the sources. That warns approvers and suspends Go Nuts. */
export async function flagIfNarrower(
  db: Db,
  runId: number,
  reader: Actor,
  sources: TextSource[],
): Promise<void> {
  const note = whyUntrusted(reader, sources);
  if (note) await db.run`update runs set suspect = ${note} where id = ${runId} and suspect is null`;
}

/** Call this in a function that returns documents or memories, to flag the run if it cannot trust them. */
export async function recordSourcesRead(
  { db, actor, call }: CallContext,
  kind: 'Document' | 'Memory',
  items: { id: number; narrowedTo: RightsLimit }[],
): Promise<void> {
  const sources = items.map(({ id, narrowedTo }) => ({ name: `${kind} ${id}`, narrowedTo }));
  if (call) await flagIfNarrower(db, call.runId, actor, sources);
}
