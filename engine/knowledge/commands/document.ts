import type { Command } from 'commander';
import {
  addAction,
  addList,
  addListing,
  type Column,
  itemPath,
  positiveInteger,
  printList,
  printResult,
} from '../../../cli/client';
import type { ApiReply } from '../../../cli/views/common';
import type { documentPage, documentRow } from '../documents';
import type { searchHit } from '../search';
import type { Saved } from '../versions';
import { readDocumentFile } from './documents/files';
import { type ImportOptions, importFolder } from './documents/import';

type Row = ApiReply<typeof documentRow>;

const PATH = '/v1/documents';
const WHOLE = 200_000;
const SHARED = 'open to everybody, whichever nodes it names';
const COLUMNS: Column<Row>[] = ['id', 'version', 'origin', 'author', 'runId', 'savedAt', 'title'];

function defineReading(command: Command): void {
  addList<Row>(command, 'List documents, newest first', PATH, COLUMNS)
    .option('--folder <name>', 'imported from this folder')
    .option('--run-id <id>', 'saved by this run');

  addAction<{ limit?: number }>(
    command,
    'search <words...>',
    'Search their text',
    async (client, options, ...words) => {
      const query = { query: words.flat().join(' '), limit: options.limit };
      const { items } = await client.get<{ items: ApiReply<typeof searchHit>[] }>(`${PATH}/search`, query);
      printList(options, items, ['id', 'title', 'excerpt']);
    },
  ).option('--limit <n>', 'the most to show (default: 10)', positiveInteger);

  addAction(
    command,
    'show <id> [version]',
    "Print a document's text",
    async (client, options, id, version) => {
      const document = await client.get<ApiReply<typeof documentPage>>(itemPath(PATH, id), {
        version,
        length: WHOLE,
      });
      printResult(options, document, document.text);
    },
  );

  addListing<Row>(
    command,
    'history <id>',
    "List a document's versions",
    COLUMNS,
    async (_client, _options, id) => [`${itemPath(PATH, id)}/versions`],
  );
}

function defineWriting(command: Command): void {
  addAction<ImportOptions>(
    command,
    'import <folder>',
    'Add and update the documents in a folder',
    importFolder,
  )
    .option('--as <name>', "what the folder is known by (default: the folder's own name)")
    .option('--shared', SHARED);

  addAction<{ id?: string; title?: string; shared?: boolean }>(
    command,
    'save <file>',
    'Save a file as a document',
    async (client, options, file) => {
      const { id, shared } = options;
      const { title, ...content } = await readDocumentFile(file);
      const saved = id
        ? await client.patch<Saved>(itemPath(PATH, id), { ...content, shared, title: options.title })
        : await client.post<Saved>(PATH, { ...content, shared, title: options.title ?? title });
      printResult(options, saved, `Saved document ${saved.id}, version ${saved.version}.`);
    },
  )
    .option('--id <id>', 'as a new version of this document')
    .option('--title <text>', "(default: the file's heading or name)")
    .option('--shared', SHARED);

  addAction(
    command,
    'restore <id> <version>',
    'Bring an earlier version back',
    async (client, options, id, version) => {
      const saved = await client.post<Saved>(`${itemPath(PATH, id)}/restore`, {
        version: positiveInteger(version),
      });
      printResult(options, saved, `Version ${version} is back, as version ${saved.version}.`);
    },
  );

  addAction(
    command,
    'confirm <id> <version>',
    'Vouch for a version that a narrowed token wrote, so that runs trust it',
    async (client, options, id, version) => {
      const saved = await client.patch<Saved>(itemPath(PATH, id), { version: positiveInteger(version) });
      printResult(options, saved, `Confirmed, as version ${saved.version}.`);
    },
  );

  addAction(
    command,
    'delete <id>',
    'Delete a document with all its versions',
    async (client, options, id) => {
      printResult(options, await client.delete(itemPath(PATH, id)), `Deleted document ${id}.`);
    },
  );
}

function defineAttaching(command: Command): void {
  const pathOf = (...parts: string[]): string => parts.reduce(itemPath, '/v1/attachments');
  const holders = 'a task, chat, operator or agent';

  addAction(
    command,
    'attach <id> <kind> <its-id>',
    `Give it to the runs of ${holders}`,
    async (client, options, id, kind, to) => {
      printResult(
        options,
        await client.put(pathOf(kind, to, id), {}),
        `Attached document ${id} to ${kind} ${to}.`,
      );
    },
  );
  addAction(
    command,
    'detach <id> <kind> <its-id>',
    `Take it from ${holders}`,
    async (client, options, id, kind, from) => {
      printResult(
        options,
        await client.delete(pathOf(kind, from, id)),
        `Detached document ${id} from ${kind} ${from}.`,
      );
    },
  );
  addAction(
    command,
    'attached <kind> <its-id>',
    `List the documents of ${holders}`,
    async (client, options, kind, to) => {
      printList(options, (await client.get<{ items: Row[] }>(pathOf(kind, to))).items, COLUMNS);
    },
  );
}

export function define(command: Command): void {
  command.description('Import, search and attach runbooks and other documents');
  defineReading(command);
  defineWriting(command);
  defineAttaching(command);
}
