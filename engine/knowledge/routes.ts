import { z } from 'zod';
import { byId, id } from '../../core/common/schemas';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineOperation } from '../gate/operation';
import { attach, detach, holder, listAttached } from './attachments';
import { lockHolder, requireSeesHolder } from './document-holders';
import { documentRow, listVersions } from './documents';
import {
  createDocument,
  deleteDocument,
  documentEdit,
  editDocument,
  importDocument,
  importedFile,
  importOutcome,
  newDocument,
  restoreRequest,
  restoreVersion,
} from './editing';
import { deleteMemory, editMemory, getMemory, memoryValue, memoryView } from './memories';

const right = 'use-assistant';
const saved = z.object({ id, version: z.int() });
const attachment = holder.extend({ documentId: id });

const documents = [
  defineOperation({
    name: 'create-document',
    description: 'Write a document',
    route: { method: 'POST', path: '/v1/documents', status: 201 },
    right,
    input: newDocument,
    output: saved,
    handler: createDocument,
  }),
  defineOperation({
    name: 'import-document',
    description: "Create or update the document that holds a file's text",
    route: { method: 'POST', path: '/v1/documents/import' },
    right,
    input: importedFile,
    output: importOutcome,
    handler: importDocument,
  }),
  defineOperation({
    name: 'edit-document',
    description: 'Save a new version, with the fields that are given',
    route: { method: 'PATCH', path: '/v1/documents/:id' },
    right,
    input: documentEdit,
    output: saved,
    handler: editDocument,
  }),
  defineOperation({
    name: 'delete-document',
    description: 'Delete a document with all its versions',
    route: { method: 'DELETE', path: '/v1/documents/:id' },
    right,
    input: byId,
    output: z.void(),
    handler: (context, input) => deleteDocument(context, input.id),
  }),
  defineOperation({
    name: 'list-document-versions',
    description: "A document's versions, newest first",
    route: { method: 'GET', path: '/v1/documents/:id/versions' },
    right,
    input: pageRequest.extend(byId.shape),
    output: pageOf(documentRow),
    handler: ({ db, actor }, input) => listVersions(db, actor, input.id, input),
  }),
  defineOperation({
    name: 'restore-document',
    description: 'Restore an earlier version of a document as a new version',
    route: { method: 'POST', path: '/v1/documents/:id/restore' },
    right,
    input: restoreRequest,
    output: saved,
    handler: restoreVersion,
  }),
];

const attachments = [
  defineOperation({
    name: 'list-attachments',
    description:
      'The documents that the runs of a task, chat, operator or agent start with, or the runbooks of a node or container',
    route: { method: 'GET', path: '/v1/attachments/:kind/:id' },
    right,
    input: holder,
    output: pageOf(documentRow),
    async handler(context, input) {
      await requireSeesHolder(context, input);
      return { items: await listAttached(context.db, context.actor, [input]), next: null };
    },
  }),
  defineOperation({
    name: 'attach-document',
    description:
      'Give a document to the later runs of a task, chat, operator or agent, or to those about a node or container',
    route: { method: 'PUT', path: '/v1/attachments/:kind/:id/:documentId' },
    right,
    input: attachment,
    output: z.void(),
    async handler(context, input) {
      await lockHolder(context, input);
      await attach(context.db, context.actor, input, input.documentId);
    },
  }),
  defineOperation({
    name: 'detach-document',
    description: 'Stop giving a document to later runs',
    route: { method: 'DELETE', path: '/v1/attachments/:kind/:id/:documentId' },
    right,
    input: attachment,
    output: z.void(),
    async handler(context, input) {
      await lockHolder(context, input);
      await detach(context.db, input, input.documentId);
    },
  }),
];

const memories = [
  defineOperation({
    name: 'get-memory',
    description: 'A memory with its origin',
    route: { method: 'GET', path: '/v1/memories/:id' },
    right,
    input: byId,
    output: memoryView,
    handler: (context, input) => getMemory(context, input.id),
  }),
  defineOperation({
    name: 'edit-memory',
    description: 'Correct a memory or, with no value, confirm it. No run can change it afterwards',
    route: { method: 'PATCH', path: '/v1/memories/:id' },
    right,
    input: byId.extend({ value: memoryValue.min(1).optional() }),
    output: memoryView,
    handler: (context, input) => editMemory(context, input.id, input.value),
  }),
  defineOperation({
    name: 'delete-memory',
    description: 'Delete a memory',
    route: { method: 'DELETE', path: '/v1/memories/:id' },
    right,
    input: byId,
    output: z.void(),
    handler: (context, input) => deleteMemory(context, input.id),
  }),
];

export const operations = [...documents, ...attachments, ...memories];
