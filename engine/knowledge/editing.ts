import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { byId, id } from '../../core/common/schemas';
import type { Context } from '../gate/operation';
import { getDocument, readableDocuments } from './documents';
import {
  documentContent,
  lockDocument,
  moveDocument,
  redacted,
  type Saved,
  saveDocumentVersion,
} from './versions';

export const newDocument = documentContent.extend({
  shared: z
    .boolean()
    .optional()
    .describe('Lets everybody read it, even if it mentions restricted nodes or a run wrote it'),
});

export const documentEdit = newDocument.partial().extend({
  id,
  version: id
    .optional()
    .describe('The version that you edited. The edit is refused if there is a newer version'),
});

export const restoreRequest = byId.extend({ version: id });

export async function createDocument(context: Context, input: z.output<typeof newDocument>): Promise<Saved> {
  const content = await redacted(context, input);
  return saveDocumentVersion(context, undefined, { ...content, origin: 'person', shared: input.shared });
}

export async function editDocument(context: Context, edit: z.output<typeof documentEdit>): Promise<Saved> {
  const old = await lockDocument(context, edit.id, edit.version);
  const content = await redacted(context, { ...old, ...edit });
  return saveDocumentVersion(context, old, { ...content, origin: 'person', shared: edit.shared });
}

/** Saves an old version's text as a new version, with the old version's read restrictions. */
export async function restoreVersion(
  context: Context,
  request: z.output<typeof restoreRequest>,
): Promise<Saved> {
  const current = await lockDocument(context, request.id);
  const { title, text, format, sight, shared } = await getDocument(
    context.db,
    context.actor,
    request.id,
    request.version,
  );
  return saveDocumentVersion(context, current, { title, text, format, sight, shared, origin: 'person' });
}

export async function deleteDocument(context: Context, documentId: number): Promise<void> {
  await lockDocument(context, documentId);
  await context.db.run`delete from documents where id = ${documentId}`;
}

export const importedFile = newDocument.extend({
  source: z.string().trim().min(1).max(500).describe('Its path, by which the next import finds it'),
  orphanIds: z
    .array(id)
    .max(10_000)
    .default([])
    .describe(
      'Documents whose files are gone. If one has the same text, it is treated as moved to this path',
    ),
});

export const importOutcome = z.object({ id, outcome: z.enum(['created', 'updated', 'moved', 'unchanged']) });

/**
 * A file is compared with its last import, so an edit made in Nocturne is kept until the file itself changes.
 */
export async function importDocument(
  context: Context,
  file: z.output<typeof importedFile>,
): Promise<z.output<typeof importOutcome>> {
  const { db, actor } = context;
  const source = await context.redact(file.source);
  const content = await redacted(context, file);
  await db.serialize(`import ${source.toLowerCase()}`);
  const known = await db.first<{ id: number; samePath: boolean; sameText: boolean; shared: boolean }>`
    select documents.id, lower(source) = lower(${source}) as same_path, imported.text = ${content.text} as same_text, saved.shared
    from ${readableDocuments(actor)}, lateral (
      select text from document_versions where document_id = documents.id and origin = 'import'
      order by version desc limit 1) imported
    where lower(source) = lower(${source}) or (documents.id = any(${file.orphanIds}) and imported.text = ${content.text})
    order by same_path desc, owner_id = ${actor.id} desc, documents.id limit 1`;
  const { shared } = file;
  const imported = { ...content, source, shared, sight: [], origin: 'import' as const };
  if (!known) return { id: (await saveDocumentVersion(context, undefined, imported)).id, outcome: 'created' };
  const sameReaders = shared === undefined || shared === known.shared;
  if (known.samePath && known.sameText && sameReaders) return { id: known.id, outcome: 'unchanged' };

  const old = await lockDocument(context, known.id);
  if (known.sameText && sameReaders) await moveDocument(db, old, source);
  else if (!known.sameText || old.origin === 'import') await saveDocumentVersion(context, old, imported);
  else
    throw new Refusal(
      'conflict',
      `Document ${old.id} has been edited since it was imported. Read it, and share it there.`,
    );
  return { id: known.id, outcome: known.samePath ? 'updated' : 'moved' };
}
