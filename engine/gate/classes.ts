import { z } from 'zod';
import { type Sql, sql } from '../../core/store/sql';

/** Effects as people see them. A `read` goes by the command policy's name for it. */
export const commandClass = z.enum(['read-only', 'note', 'write', 'dangerous']);

export function classOf(effect: Sql): Sql {
  return sql`case ${effect} when 'read' then 'read-only' else ${effect} end`;
}
