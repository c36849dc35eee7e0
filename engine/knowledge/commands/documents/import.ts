import { basename, join, resolve } from 'node:path';
import { type ApiClient, type ConnectionOptions, formatTable, printResult } from '../../../../cli/client';
import { ApiError, type ReplyOf } from '../../../../client';
import { messageOf } from '../../../../core/common/errors';
import { isDocument } from '../../file-formats';
import { filesBelow, readDocumentFile } from './files';

export interface ImportOptions {
  as?: string;
  shared?: boolean;
}

interface Line {
  source: string;
  outcome: ReplyOf<'import-document'>['outcome'] | 'skipped' | 'failed' | 'gone';
  id?: number;
  note?: string;
}

/** A file that fails does not stop the others. Nothing is deleted, as a folder may be incomplete. */
export async function importFolder(
  client: ApiClient,
  options: ImportOptions & ConnectionOptions,
  folder: string,
): Promise<void> {
  // macOS spells accents in file names differently.
  const name = (options.as ?? basename(resolve(folder))).normalize();
  const files = (await filesBelow(folder)).map((file) => ({
    ...file,
    source: `${name}/${file.path}`.normalize(),
  }));
  const present = new Set(files.map(({ source }) => source.toLowerCase()));
  const known = await client.list('list-documents', { folder: name });
  let orphans = known.filter(({ source }) => !present.has(String(source).toLowerCase()));

  const lines: Line[] = [];
  const seen = new Set<string>();
  for (const { path, isFile, source } of files) {
    if (!isFile || !isDocument(path)) {
      lines.push({
        source,
        outcome: 'skipped',
        note: isFile ? 'Not Markdown, text, HTML or .docx' : 'Not a regular file',
      });
    } else if (seen.has(source.toLowerCase())) {
      lines.push({ source, outcome: 'failed', note: 'Its name differs from another only in letter case' });
    } else {
      seen.add(source.toLowerCase());
      const fields = { source, shared: options.shared, orphanIds: orphans.map(({ id }) => id) };
      const line = await importFile(client, join(folder, path), fields);
      orphans = orphans.filter(({ id }) => id !== line.id);
      lines.push(line);
    }
  }
  for (const { id, source } of orphans)
    lines.push({ source: String(source), outcome: 'gone', id, note: 'The document is kept' });

  printResult(options, lines, reportOf(lines));
  if (lines.some(({ outcome }) => outcome === 'failed')) process.exitCode = 1;
}

async function importFile(client: ApiClient, file: string, fields: { source: string }): Promise<Line> {
  const { source } = fields;
  const failed = (error: unknown): Line => ({ source, outcome: 'failed', note: messageOf(error) });
  const content = await readDocumentFile(file).catch(failed);
  if ('outcome' in content) return content;
  if (content.text === '') return { source, outcome: 'skipped', note: 'Empty' };
  try {
    return {
      source,
      ...(await client.call('import-document', {
        ...fields,
        ...content,
      })),
    };
  } catch (error) {
    if (error instanceof ApiError && error.status < 500) return failed(error);
    throw error;
  }
}

function reportOf(lines: Line[]): string {
  const totals = [...new Set(lines.map(({ outcome }) => outcome))].map(
    (outcome) => `${lines.filter((line) => line.outcome === outcome).length} ${outcome}`,
  );
  const news = lines.filter(({ outcome }) => outcome !== 'unchanged');
  const table = news.length > 0 ? `${formatTable(news, ['outcome', 'id', 'source', 'note'])}\n\n` : '';
  return `${table}${totals.join(', ') || 'The folder has no files'}.`;
}
