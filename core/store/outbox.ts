import type { SignalName, WorkflowAddress, WorkflowName } from '../../temporal/names';
import { publish } from './bus';
import type { Db } from './db';

export const OUTBOX_TOPIC = 'outbox';

/** A signal with the id that it carries, or a request to cancel the workflow. */
export interface WorkflowMessage {
  name: SignalName | 'cancel';
  aboutId?: number | null;
}

export type OutboxEntry = WorkflowAddress & WorkflowMessage;

/** Sends a message to workflows once the surrounding transaction commits, even if the process dies first. */
export async function sendToWorkflows(
  db: Db,
  workflow: WorkflowName,
  subjectIds: number[],
  { name, aboutId }: WorkflowMessage,
): Promise<void> {
  if (subjectIds.length === 0) return;
  await db.prepared.defer`
    insert into outbox (workflow, subject_id, name, about_id)
    select ${workflow}, unnest(${subjectIds}::integer[]), ${name}, ${aboutId}::bigint`;
  await publish(db, OUTBOX_TOPIC);
}

/** Tells workflows to read Postgres again, and starts those that are not running. */
export function wake(db: Db, workflow: WorkflowName, ...subjectIds: number[]): Promise<void> {
  return sendToWorkflows(db, workflow, subjectIds, { name: 'wake' });
}

export async function wakeAll(db: Db, addresses: WorkflowAddress[]): Promise<void> {
  for (const workflow of new Set(addresses.map((address) => address.workflow))) {
    const ofKind = addresses.filter((address) => address.workflow === workflow);
    await wake(db, workflow, ...ofKind.map(({ subjectId }) => subjectId));
  }
}

/** Hands the oldest entries to `deliver` and returns how many there were. If it throws, they all stay. */
export function deliverOutbox(db: Db, deliver: (entry: OutboxEntry) => Promise<void>): Promise<number> {
  return db.transaction(async (tx) => {
    const due = await tx.prepared.all<OutboxEntry>`
      with taken as (
        delete from outbox where id in (select id from outbox order by id limit 32 for update skip locked)
        returning workflow, subject_id, name, about_id
      )
      select distinct * from taken`;
    await Promise.all(due.map(deliver));
    return due.length;
  });
}
