import { z } from 'zod';
import { id } from '../../core/common/schemas';
import { pageOf } from '../../core/store/page';
import { defineFunction, type Skill } from '../gate/operation';
import { assessSave, saveFromRun, saveRequest } from './by-runs';
import {
  documentFilter,
  documentPage,
  documentRow,
  listDocuments,
  readDocument,
  readRequest,
} from './documents';
import {
  forgetMemory,
  listMemories,
  memoryFilter,
  memoryKey,
  memoryValue,
  memoryView,
  saveMemory,
} from './memories';
import { noteOnObject } from './object-memory-functions';
import { documentSearchRequest, searchDocuments, searchHit } from './search';
import { recordSourcesRead } from './trust';

const right = 'use-assistant';

const documents = [
  defineFunction({
    name: 'search-documents',
    description: 'Search the text of documents. The best come first, each with an excerpt.',
    route: { method: 'GET', path: '/v1/documents/search' },
    right,
    effect: 'read',
    notEvidence: true,
    input: documentSearchRequest,
    output: pageOf(searchHit),
    async handler(context, request) {
      const items = await searchDocuments(context.db, context.actor, request);
      await recordSourcesRead(context, 'Document', items);
      return { items, next: null };
    },
  }),
  defineFunction({
    name: 'list-documents',
    description: 'List documents, newest first.',
    route: { method: 'GET', path: '/v1/documents' },
    right,
    effect: 'read',
    notEvidence: true,
    input: documentFilter,
    output: pageOf(documentRow),
    async handler(context, filter) {
      const page = await listDocuments(context.db, context.actor, filter);
      await recordSourcesRead(context, 'Document', page.items);
      return page;
    },
  }),
  defineFunction({
    name: 'read-document',
    description: 'Read a document, a page at a time.',
    route: { method: 'GET', path: '/v1/documents/:id' },
    right,
    effect: 'read',
    notEvidence: true,
    input: readRequest,
    output: documentPage,
    async handler(context, request) {
      const page = await readDocument(context.db, context.actor, request);
      await recordSourcesRead(context, 'Document', [page]);
      return page;
    },
  }),
  defineFunction({
    name: 'save-document',
    description: 'Save a new document, or a new version of one.',
    right,
    effect: { usually: 'note', assess: assessSave },
    input: saveRequest,
    handler: saveFromRun,
  }),
];

const memories = [
  defineFunction({
    name: 'recall-memories',
    description: "Find memories, newest first: the user's own, and those on objects.",
    route: { method: 'GET', path: '/v1/memories' },
    right,
    effect: 'read',
    notEvidence: true,
    input: memoryFilter,
    output: pageOf(memoryView),
    handler: listMemories,
  }),
  defineFunction({
    name: 'save-memory',
    description: 'Remember a fact under a key, in place of what the key held.',
    route: { method: 'POST', path: '/v1/memories' },
    right,
    effect: noteOnObject,
    input: memoryKey.extend({ value: memoryValue.min(1) }),
    output: z.object({ id, key: z.string() }),
    handler: saveMemory,
  }),
  defineFunction({
    name: 'forget-memory',
    description: 'Remove a memory.',
    right,
    effect: noteOnObject,
    input: memoryKey,
    handler: forgetMemory,
  }),
];

export const skill = {
  name: 'knowledge',
  description: 'Runbooks, documents, and memories of nodes.',
  folder: __dirname,
  functions: [...documents, ...memories],
} satisfies Skill;
