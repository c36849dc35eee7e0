import { z } from 'zod';
import { type Sql, sql } from '../../core/store/sql';

/** Effects under the names that users see. `read` is shown as `read-only`, as in the command policy. */
export const commandClass = z.enum(['read-only', 'note', 'write', 'dangerous']);

export function classOf(effect: Sql): Sql {
  return sql`case ${effect} when 'read' then 'read-only' else ${effect} end`;
}
