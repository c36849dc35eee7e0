import { z } from 'zod';
import { type Actor, hasRight, RIGHTS } from '../../core/access/actor';
import { OPERATOR_ACCOUNTS } from '../../core/access/load-actor';
import { requireFound } from '../../core/common/errors';
import { byId, id, timestamp } from '../../core/common/schemas';
import { sliceWhole } from '../../core/common/text';
import { isAuthorOrCanReadScope } from '../../core/estate/read-scope';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, type PageRequest, pageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';

export const MAX_DOCUMENT_LENGTH = 200_000;

/** Short enough to reach a model whole, and not as a preview. */
const PAGE_LENGTH = 6000;

export const documentFormat = z.enum(['markdown', 'text']);

export const documentRow = z.object({
  id,
  title: z.string(),
  version: z.int(),
  length: z.int().describe('In characters'),
  source: z.string().nullable().describe('The file that it was imported from'),
  origin: z.enum(['person', 'import', 'run']).describe('What wrote this version'),
  author: z.string().nullable(),
  runId: id.nullable(),
  narrowedTo: z
    .array(z.enum(RIGHTS))
    .nullable()
    .describe(
      'The rights of the narrowed token that wrote it. A run with more rights treats the text as suspect',
    ),
  savedAt: timestamp,
});
export type DocumentRow = z.output<typeof documentRow>;

export const documentPage = documentRow.extend({
  format: documentFormat,
  latestVersion: z.int(),
  restricted: z.boolean().describe('Only users who can read the objects that it may quote can see it'),
  shared: z.boolean().describe('A person has shared it with everybody'),
  mayEdit: z.boolean(),
  text: z.string(),
  nextOffset: z.int().nullable().describe('The offset of the next page, or null at the end'),
});
export type DocumentPage = z.output<typeof documentPage>;

/** One version of a document, whole. */
export interface Document extends Omit<DocumentPage, 'nextOffset'> {
  ownerId: number | null;
  /** The read scope: the roots of the subtrees that the text may quote. A reader needs access to all. */
  sight: number[];
}

export const ROW_COLUMNS = sql`documents.id, saved.title, saved.version, saved.length, source, saved.origin,
  (select name from principals where id = saved.author_id) as author, saved.run_id, saved.narrowed_to, saved.saved_at`;

/** A mention of a deleted node no longer restricts who may read the version. */
function mayRead(actor: Actor, version: Sql): Sql {
  const guards = sql`${version}.sight || array(select node.id from objects node where node.id = any(${version}.named))`;
  return sql`(${version}.shared or ${isAuthorOrCanReadScope(actor, sql`${version}.author_id`, guards)})`;
}

/** The `documents` that the actor may read, each with its current version as `saved`. */
export function readableDocuments(actor: Actor): Sql {
  return sql`documents join document_versions saved
    on (saved.document_id, saved.version) = (documents.id, documents.version) and ${mayRead(actor, sql`saved`)}`;
}

/** Like `readableDocuments`, but with every version that the actor may read. */
function readableVersions(actor: Actor): Sql {
  return sql`(select documents.* from ${readableDocuments(actor)}) documents
    join document_versions saved on saved.document_id = documents.id and ${mayRead(actor, sql`saved`)}`;
}

/** Editing is restricted, because a document can instruct the runs that read it with their own rights. */
function mayEdit(actor: Actor): Sql {
  return sql`(${hasRight(actor, 'administer')} or owner_id = ${actor.id}
    or (${hasRight(actor, 'manage-operators')} and owner_id in ${OPERATOR_ACCOUNTS})) is true`;
}

export const documentFilter = pageRequest.extend({
  limit: pageRequest.shape.limit.default(30),
  folder: z.string().max(1000).optional().describe('Those imported from this folder'),
  runId: id.optional().describe('Those that this run saved'),
});

export async function listDocuments(
  db: Db,
  actor: Actor,
  filter: z.output<typeof documentFilter>,
): Promise<Page<DocumentRow>> {
  const { folder, runId } = filter;
  const condition = allOf(
    folder && sql`starts_with(lower(source), lower(${folder}) || '/')`,
    runId && sql`documents.id in (select document_id from document_versions where run_id = ${runId})`,
  );
  const rows = await db.all<DocumentRow>`
    select ${ROW_COLUMNS} from ${readableDocuments(actor)} where ${condition} ${newestFirst(sql`documents.id`, filter)}`;
  return toPage(rows, filter);
}

export async function listVersions(
  db: Db,
  actor: Actor,
  documentId: number,
  page: PageRequest,
): Promise<Page<DocumentRow>> {
  await getDocument(db, actor, documentId);
  const rows = await db.all<DocumentRow>`
    select ${ROW_COLUMNS} from ${readableVersions(actor)}
    where documents.id = ${documentId} ${newestFirst(sql`saved.version`, page)}`;
  const items = rows.slice(0, page.limit);
  return { items, next: rows.length > page.limit ? (items.at(-1)?.version ?? null) : null };
}

/** The current version, unless another is named. */
export async function getDocument(
  db: Db,
  actor: Actor,
  documentId: number,
  version?: number,
): Promise<Document> {
  const document = await db.first<Document>`
    select ${ROW_COLUMNS}, format, documents.version as latest_version, ${mayEdit(actor)} as may_edit,
      not shared and sight || named <> '{}' as restricted, text, owner_id, sight, shared
    from ${readableVersions(actor)}
    where documents.id = ${documentId} and saved.version = coalesce(${version}, documents.version)`;
  return requireFound(
    document,
    version ? `Version ${version} of document ${documentId}` : `Document ${documentId}`,
  );
}

export const readRequest = byId.extend({
  offset: z.int().min(0).default(0).describe('In characters'),
  length: z.int().min(2).max(MAX_DOCUMENT_LENGTH).default(PAGE_LENGTH),
  version: id.optional().describe('An earlier one'),
});

export async function readDocument(
  db: Db,
  actor: Actor,
  { id: documentId, offset, length, version }: z.output<typeof readRequest>,
): Promise<DocumentPage> {
  const document = await getDocument(db, actor, documentId, version);
  const end = offset + length;
  return documentPage.parse({
    ...document,
    text: sliceWhole(document.text, offset, end),
    nextOffset: end < document.length ? end : null,
  });
}
