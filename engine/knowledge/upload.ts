import type { Router } from 'express';
import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { readBody } from '../../core/http/text-body';
import { recordAudit } from '../gate/audit';
import type { Context } from '../gate/operation';
import type { RouteTools } from '../raw-routes';
import { documentRow, getDocument, MAX_DOCUMENT_LENGTH } from './documents';
import { importDocument, importOutcome } from './editing';
import { type FileContent, isDocument, readFileBytes } from './file-formats';

/** A Word file may be larger, because most of it is pictures. */
const MAX_TEXT_BYTES = 4 * 2 ** 20;

export const uploadOptions = z.object({
  name: z
    .string()
    .trim()
    .max(255)
    .regex(/^[^/\p{Cc}]+$/u, 'must be the name of a file, without its folder')
    .describe("The file's name. Its end says what kind of file it is"),
  replace: z
    .boolean()
    .default(false)
    .describe('Save it as a new version of your earlier upload of this name'),
});

export const uploaded = importOutcome.extend({ document: documentRow }).omit({ id: true });

async function contentOf(name: string, bytes: Buffer): Promise<FileContent> {
  if (!isDocument(name))
    throw new Refusal('invalid', `${name} is not Markdown, text, HTML or .docx. Save it as one of those.`);
  if (bytes.length > MAX_TEXT_BYTES && !/\.docx$/i.test(name))
    throw new Refusal('too-large', `${name} is larger than 4 MiB`);
  const content = await readFileBytes(bytes, name);
  if (content.text === '') throw new Refusal('invalid', `${name} has no text`);
  if (content.text.length > MAX_DOCUMENT_LENGTH) {
    const most = pluralize(MAX_DOCUMENT_LENGTH, 'character');
    throw new Refusal('too-large', `${name} has more than ${most}. Split it into several files.`);
  }
  return content;
}

/** Each user's uploads are a folder of their own. Two runbooks may share a file name, so replacing must be asked for. */
function saveUpload(
  context: Context,
  content: FileContent,
  { name, replace }: z.output<typeof uploadOptions>,
): Promise<z.output<typeof uploaded>> {
  const { actor } = context;
  const source = `uploads/${actor.name}/${name.normalize()}`;
  return context.db.transaction(async (db) => {
    const { id, outcome } = await importDocument({ ...context, db }, { ...content, source, orphanIds: [] });
    if (outcome === 'updated' && !replace)
      throw new Refusal(
        'conflict',
        `You have uploaded a different ${name} before. Replace it, or rename this file.`,
      );
    await recordAudit(db, {
      userId: actor.id,
      operation: 'upload-document',
      result: 'done',
      details: { id, outcome },
    });
    return { outcome, document: documentRow.parse(await getDocument(db, actor, id)) };
  });
}

export function mount(router: Router, tools: RouteTools): void {
  tools.document({
    name: 'upload-document',
    description: 'Makes a document of a Markdown, text, HTML or Word (.docx) file, sent as the body.',
    route: { method: 'POST', path: '/v1/documents/upload' },
    right: 'use-assistant',
    consumes: ['application/octet-stream'],
    input: uploadOptions,
    output: uploaded,
  });
  router.post('/v1/documents/upload', async (request, response) => {
    const context = await tools.authenticate(request, response, 'use-assistant');
    const options = tools.urlInput(request, uploadOptions);
    if (request.is('multipart')) throw new Refusal('invalid', 'Send the file itself as the body, not a form');
    const content = await contentOf(options.name, await readBody(request, response));
    response.json(await saveUpload(context, content, options));
  });
}
