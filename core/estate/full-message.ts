import type { Actor } from '../access/actor';
import { type Sql, sql } from '../store/sql';
import { canReadScope } from './read-scope';

/**
 * Access to an event or an alarm depends on its one object, but a model's text may quote other objects. Such a text is
 * stored beside a `message` that is safe for every reader.
 */
export interface FullMessage {
  /** It must already be redacted. */
  fullMessage?: string | null;
  /** A reader of the full message must be able to read all of these subtrees. */
  fullMessageScope?: number[] | null;
}

/** An expression on `events` or `alarms`: the message that this actor may read. */
export function messageFor(actor: Actor): Sql {
  return sql`case when full_message is not null and ${canReadScope(actor, sql`full_message_scope`)}
    then full_message else message end`;
}
