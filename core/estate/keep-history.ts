import type { Db } from '../store/db';
import { type Sql, sql } from '../store/sql';
import { setAlarmState } from './alarms';
import { MAX_MESSAGE_LENGTH } from './events';
import { sourceName } from './sources';

/** Objects that are about to be deleted. Their history moves to the object above them, whose readers could read it. */
export interface Deletion {
  objectIds: number[];
  parentId: number;
}

/** A text of a row that is joined to its `objects`, with the name that the row is about to lose. */
export function withDeletedName(text: Sql, maxLength: number): Sql {
  return sql`left(${sourceName(sql`objects.id`)} || ' (deleted): ' || ${text}, ${maxLength})`;
}

/** Ends the objects' active alarms, and moves their alarms and events up the tree. */
export async function keepAlarmsAndEvents(
  tx: Db,
  { objectIds, parentId }: Deletion,
  actor: { id: number; name: string },
): Promise<void> {
  await setAlarmState(tx, sql`active and object_id = any(${objectIds})`, 'terminated', actor);
  for (const table of [sql`alarms`, sql`events`]) {
    await tx.run`
      update ${table} set object_id = ${parentId}, message = ${withDeletedName(sql`message`, MAX_MESSAGE_LENGTH)},
        full_message = ${withDeletedName(sql`full_message`, MAX_MESSAGE_LENGTH)}
      from objects where objects.id = object_id and object_id = any(${objectIds})`;
  }
}
