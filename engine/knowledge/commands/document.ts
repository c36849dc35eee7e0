import type { Command } from 'commander';
import {
  addAction,
  addItemAction,
  addList,
  addListing,
  type Column,
  positiveInteger,
  printList,
  printResult,
} from '../../../cli/client';
import type { ItemOf } from '../../../client';
import { readDocumentFile } from './documents/files';
import { type ImportOptions, importFolder } from './documents/import';

type Row = ItemOf<'list-documents'>;

const WHOLE = 200_000;
const SHARED = 'let everybody read it, even if it names nodes that they cannot see';
const COLUMNS: Column<Row>[] = ['id', 'version', 'origin', 'author', 'runId', 'savedAt', 'title'];

function defineReading(command: Command): void {
  addList(command, 'List documents, newest first', 'list-documents', COLUMNS)
    .option('--folder <name>', 'imported from this folder')
    .option('--run-id <id>', 'saved by this run');

  addAction<{ limit?: number }>(
    command,
    'search <words...>',
    'Search the text of documents',
    async (client, options, ...words) => {
      const query = { query: words.flat().join(' '), limit: options.limit };
      const { items } = await client.call('search-documents', query);
      printList(options, items, ['id', 'title', 'excerpt']);
    },
  ).option('--limit <n>', 'the most to show (default: 10)', positiveInteger);

  addAction(
    command,
    'show <id> [version]',
    "Print a document's text",
    async (client, options, id, version) => {
      const document = await client.call('read-document', { id, version, length: WHOLE });
      printResult(options, document, document.text);
    },
  );

  addListing(
    command,
    'history <id>',
    "List a document's versions",
    'list-document-versions',
    COLUMNS,
    async (_client, _options, id) => ({ id }),
  );
}

function defineWriting(command: Command): void {
  addAction<ImportOptions>(
    command,
    'import <folder>',
    'Add and update the documents in a folder',
    importFolder,
  )
    .option('--as <name>', "the name to import the folder under (default: the folder's own name)")
    .option('--shared', SHARED);

  addAction<{ id?: string; title?: string; shared?: boolean }>(
    command,
    'save <file>',
    'Save a file as a document',
    async (client, options, file) => {
      const { id, shared } = options;
      const { title, ...content } = await readDocumentFile(file);
      const saved = id
        ? await client.call('edit-document', { id, ...content, shared, title: options.title })
        : await client.call('create-document', { ...content, shared, title: options.title ?? title });
      printResult(options, saved, `Saved document ${saved.id}, version ${saved.version}.`);
    },
  )
    .option('--id <id>', 'as a new version of this document')
    .option('--title <text>', "(default: the file's heading or name)")
    .option('--shared', SHARED);

  addAction(
    command,
    'restore <id> <version>',
    'Restore an earlier version',
    async (client, options, id, version) => {
      const saved = await client.call('restore-document', { id, version: positiveInteger(version) });
      printResult(options, saved, `Version ${version} is back, as version ${saved.version}.`);
    },
  );

  addAction(
    command,
    'confirm <id> <version>',
    'Confirm a version that a token with limited rights wrote, so that runs trust it',
    async (client, options, id, version) => {
      const saved = await client.call('edit-document', { id, version: positiveInteger(version) });
      printResult(options, saved, `Confirmed, as version ${saved.version}.`);
    },
  );

  addItemAction(
    command,
    'delete <id>',
    'Delete a document with all its versions',
    'delete-document',
    (id) => `Deleted document ${id}.`,
  );
}

function defineAttaching(command: Command): void {
  const holders = 'a task, chat, operator, agent or object';

  addAction(
    command,
    'attach <id> <kind> <its-id>',
    `Attach a document to ${holders}`,
    async (client, options, id, kind, to) => {
      printResult(
        options,
        await client.call('attach-document', { kind, id: to, documentId: id }),
        `Attached document ${id} to ${kind} ${to}.`,
      );
    },
  );
  addAction(
    command,
    'detach <id> <kind> <its-id>',
    `Detach a document from ${holders}`,
    async (client, options, id, kind, from) => {
      printResult(
        options,
        await client.call('detach-document', { kind, id: from, documentId: id }),
        `Detached document ${id} from ${kind} ${from}.`,
      );
    },
  );
  addAction(
    command,
    'attached <kind> <its-id>',
    `List the documents of ${holders}`,
    async (client, options, kind, to) => {
      printList(options, (await client.call('list-attachments', { kind, id: to })).items, COLUMNS);
    },
  );
}

export function define(command: Command): void {
  command.description('Import, search and attach runbooks and other documents');
  defineReading(command);
  defineWriting(command);
  defineAttaching(command);
}
