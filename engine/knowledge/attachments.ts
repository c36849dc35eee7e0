import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { joined, type Sql, sql } from '../../core/store/sql';
import { type DocumentRow, getDocument, ROW_COLUMNS, readableDocuments } from './documents';

export const MAX_ATTACHMENTS = 10;

/** What a document can be attached to. On a container, it applies to every node below. */
export const holder = z.object({ kind: z.enum(['task', 'chat', 'operator', 'agent', 'object']), id });
export type Holder = z.output<typeof holder>;

const COLUMNS: Record<Holder['kind'], Sql> = {
  task: sql`task_id`,
  chat: sql`chat_id`,
  operator: sql`operator_id`,
  agent: sql`agent_id`,
  object: sql`object_id`,
};

/** The ids of the documents that are attached to any of the holders. */
export function attachedTo(holders: Holder[]): Sql {
  const conditions = holders.map((one) => sql`${COLUMNS[one.kind]} = ${one.id}`);
  return sql`select distinct document_id from attachments where ${joined([sql`false`, ...conditions], ' or ')}`;
}

export function listAttached(db: Db, actor: Actor, holders: Holder[]): Promise<DocumentRow[]> {
  return db.all<DocumentRow>`
    select ${ROW_COLUMNS} from ${readableDocuments(actor)}
    where documents.id in (${attachedTo(holders)}) order by documents.id`;
}

/** The caller must have locked the holder, and checked that the actor may change its instructions. */
export async function attach(tx: Db, actor: Actor, to: Holder, documentId: number): Promise<void> {
  await getDocument(tx, actor, documentId);
  await tx.run`
    insert into attachments (document_id, ${COLUMNS[to.kind]}) values (${documentId}, ${to.id}) on conflict do nothing`;
  if ((await tx.column`${attachedTo([to])}`).length > MAX_ATTACHMENTS)
    throw new Refusal('too-large', `The ${to.kind} can have ${MAX_ATTACHMENTS} documents at most`);
}

export async function detach(tx: Db, from: Holder, documentId: number): Promise<void> {
  await tx.run`delete from attachments where document_id = ${documentId} and ${COLUMNS[from.kind]} = ${from.id}`;
}
