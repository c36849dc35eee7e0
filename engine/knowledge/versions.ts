import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { objectAllows } from '../../core/access/visibility';
import { Refusal } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { nodesMentionedIn } from '../../core/estate/mentions';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import type { Context } from '../gate/operation';
import { type Document, documentFormat, getDocument, MAX_DOCUMENT_LENGTH } from './documents';
import { indexDocument } from './search';
import { isWiderThan } from './trust';

const MAX_DOCUMENTS_PER_USER = 10_000;
const RUN_VERSIONS_KEPT = 100;
const TOO_LONG = `a document holds ${pluralize(MAX_DOCUMENT_LENGTH, 'character')} at most`;

export const documentContent = z.object({
  title: z.string().trim().min(1).max(255),
  text: z.string().max(MAX_DOCUMENT_LENGTH, TOO_LONG).regex(/\S/, 'it is empty'),
  format: documentFormat.optional().describe('Markdown, unless it was plain text before'),
});
export type DocumentContent = z.output<typeof documentContent>;

export interface Saved {
  id: number;
  version: number;
}

/** Fields that are not given keep their values. */
interface Version extends DocumentContent, Partial<Pick<Document, 'sight' | 'shared' | 'source'>> {
  origin: Document['origin'];
  runId?: number;
}

/**
 * Removes escape codes and odd whitespace from pasted text, which would hide words from search and secrets
 * from redaction.
 */
function plain(text: string): string {
  return stripVTControlCharacters(text).normalize().replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
}

export async function redacted(
  { redact }: Context,
  { title, text, format }: DocumentContent,
): Promise<DocumentContent> {
  const content = { title: await redact(plain(title)), text: await redact(plain(text)), format };
  if (content.text.length > MAX_DOCUMENT_LENGTH)
    throw new Refusal('too-large', `text: ${TOO_LONG}, placeholders for secrets included`);
  return content;
}

/** Refuses if `version`, the one that the writer started from, is no longer the current one. */
export async function editableDocument(
  { db, actor }: Context,
  id: number,
  version?: number,
): Promise<Document> {
  const document = await getDocument(db, actor, id);
  if (!document.mayEdit)
    throw new Refusal('forbidden', `Only its owner or an admin can change document ${id}`);
  if (version !== undefined && version !== document.version) {
    throw new Refusal(
      'conflict',
      `version: document ${id} is at version ${document.version}, not ${version}. Read it again.`,
    );
  }
  return document;
}

export async function lockDocument(context: Context, id: number, version?: number): Promise<Document> {
  await context.db.run`select from documents where id = ${id} for no key update`;
  return editableDocument(context, id, version);
}

async function addDocument({ db, actor }: Context): Promise<number> {
  const [id] = await db.column<number>`
    insert into documents (owner_id) select ${actor.id}
    where (select count(*) from documents where owner_id = ${actor.id}) < ${MAX_DOCUMENTS_PER_USER} returning id`;
  if (id) return id;
  throw new Refusal('too-large', `A user can have ${pluralize(MAX_DOCUMENTS_PER_USER, 'document')} at most`);
}

function headingOf(title: string, source?: string | null): string {
  return `${title} ${source ?? ''}`;
}

/** Notes that the file of a locked document has moved. Its text is the same, so this is no new version. */
export async function moveDocument(tx: Db, { id, title, text }: Document, source: string): Promise<void> {
  await tx.run`update documents set source = ${source} where id = ${id}`;
  await indexDocument(tx, id, headingOf(title, source), text);
}

/** Adds a version to `old`, which must be locked, or else starts a document. The content must already be redacted. */
export async function saveDocumentVersion(
  context: Context,
  old: Document | undefined,
  next: Version,
): Promise<Saved> {
  const { db, actor } = context;
  const { title, text, origin, runId, source = old?.source } = next;
  const {
    format = old?.format ?? 'markdown',
    sight = old?.sight ?? [],
    shared = old?.shared ?? false,
  } = next;
  const heading = headingOf(title, source);
  // Only a person's save makes a text trusted. A run may have copied what a more limited token wrote.
  const narrowedTo =
    origin === 'run' && old && isWiderThan(actor, old.narrowedTo) ? old.narrowedTo : actor.narrowedTo;
  // Count only nodes that the author can see, or guessing names would reveal which nodes exist.
  const named = sql`array(
    select node from unnest(${await nodesMentionedIn(db, `${heading}\n${text}`)}::integer[]) as node
    where ${objectAllows(actor, sql`node`)})`;

  const saved = await db.one<Saved>`
    update documents set version = version + 1, source = ${source}
    where id = ${old?.id ?? (await addDocument(context))} returning id, version`;
  await db.run`
    insert into document_versions (document_id, version, title, text, length, format, origin, author_id, run_id, sight, named, shared,
      narrowed_to)
    values (${saved.id}, ${saved.version}, ${title}, ${text}, ${text.length}, ${format}, ${origin}, ${actor.id}, ${runId},
      ${sight}, ${named}, ${shared}, ${narrowedTo})`;
  // Old versions by runs are pruned, because a task may rewrite its report forever. Versions by people are
  // kept.
  await db.run`
    delete from document_versions
    where document_id = ${saved.id} and origin = 'run' and version <= ${saved.version - RUN_VERSIONS_KEPT}`;
  await indexDocument(db, saved.id, heading, text);
  return saved;
}
