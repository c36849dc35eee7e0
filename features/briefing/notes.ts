import type { EstateNode } from '../../core/estate/objects';
import { sql } from '../../core/store/sql';
import type { CallContext } from '../../engine/gate/operation';
import { type DocumentRow, ROW_COLUMNS, readableDocuments } from '../../engine/knowledge/documents';
import { selectMemories } from '../../engine/knowledge/memories';
import { recordSourcesRead } from '../../engine/knowledge/trust';
import type { Section } from './sections';

const MAX_RUNBOOKS = 4;
const MAX_MEMORIES = 8;
const RUNBOOKS_ROOM = 800;

/** The nodes and the containers above them. */
function pathsOf(nodes: EstateNode[]): number[] {
  return nodes.flatMap(({ path }) => path);
}

/** Documents that are attached to the nodes or their containers, then those by people that name the nodes. */
export async function describeRunbooks(context: CallContext, nodes: EstateNode[]): Promise<Section> {
  const runbooks = await context.db.all<DocumentRow & { start: string }>`
    select ${ROW_COLUMNS}, left(saved.text, ${RUNBOOKS_ROOM}) as start from ${readableDocuments(context.actor)}
    left join (
      select document_id, max(cardinality(path)) as depth from attachments join objects on objects.id = object_id
      where object_id = any(${pathsOf(nodes)}) group by document_id) attached on attached.document_id = documents.id
    where depth is not null or (saved.origin <> 'run' and saved.named && ${nodes.map(({ id }) => id)}::integer[])
    order by depth desc nulls last, cardinality(saved.named), documents.id desc limit ${MAX_RUNBOOKS}`;
  await recordSourcesRead(context, 'Document', runbooks);
  return {
    heading: 'Runbooks (not evidence; read-document in the knowledge skill has the whole text)',
    items: runbooks.map(({ id, title, start }) => `Document ${id}, "${title}": ${start}`),
    room: RUNBOOKS_ROOM,
  };
}

/** A memory that only a model has vouched for is left out, so that one wrong guess is not handed to every later run. */
export async function describeMemories({ db, actor }: CallContext, nodes: EstateNode[]): Promise<Section> {
  const memories = await selectMemories(
    db,
    actor,
    sql`object_id = any(${pathsOf(nodes)}) and not suspect and (origin = 'person' or editor_id is not null)
      order by updated_at desc limit ${MAX_MEMORIES}`,
  );
  return {
    heading: 'Memories that a person confirmed (not evidence)',
    items: memories.map(({ object, key, value }) => `${object}, ${key}: ${value}`),
    room: 500,
  };
}
