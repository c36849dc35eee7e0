import { z } from 'zod';
import { byObject, findObject } from '../../core/estate/objects';
import { type Assessment, type Context, defineFunction } from '../gate/operation';
import {
  findMemory,
  forgetMemory,
  memoriesOn,
  memoryKey,
  memoryValue,
  memoryView,
  saveMemory,
} from './memories';
import { recordSourcesRead } from './trust';

const entry = byObject.extend({ key: memoryKey.shape.key });
const aiData = memoryView.pick({ value: true, author: true, updatedAt: true });

export const noteOnObject = {
  usually: 'note' as const,
  async assess({ db, actor }: Context, { object }: Partial<z.output<typeof byObject>>): Promise<Assessment> {
    if (object === undefined) return { effect: 'note' };
    const { id, name } = await findObject(db, actor, object);
    return { effect: 'note', targets: [{ id, name }] };
  },
};

/** The memories that are kept on objects, under NetXMS's names. */
export const aiDataFunctions = [
  defineFunction({
    name: 'list-object-ai-data-keys',
    replacedBy: 'recall-memories',
    description: 'The keys of the notes kept on an object.',
    route: { method: 'GET', path: '/v1/objects/:object/ai-data' },
    right: 'signed-in',
    effect: 'read',
    notEvidence: true,
    input: byObject,
    output: z.object({ keys: z.array(z.string()) }),
    async handler(context, { object }) {
      const memories = await memoriesOn(context, object);
      await recordSourcesRead(context, 'Memory', memories);
      return { keys: memories.map(({ key }) => key) };
    },
  }),
  defineFunction({
    name: 'get-object-ai-data',
    replacedBy: 'recall-memories',
    description: 'Read a note kept on an object.',
    route: { method: 'GET', path: '/v1/objects/:object/ai-data/:key' },
    right: 'signed-in',
    effect: 'read',
    notEvidence: true,
    input: entry,
    output: aiData,
    async handler(context, input) {
      const memory = await findMemory(context, input);
      await recordSourcesRead(context, 'Memory', [memory]);
      return aiData.parse(memory);
    },
  }),
  defineFunction({
    name: 'set-object-ai-data',
    replacedBy: 'save-memory',
    description: 'Keep a note, such as a baseline, on an object for later runs.',
    output: z.object({ stored: z.string() }),
    route: { method: 'PUT', path: '/v1/objects/:object/ai-data/:key' },
    right: 'use-assistant',
    effect: noteOnObject,
    input: entry.extend({ value: memoryValue }),
    handler: async (context, input) => ({ stored: (await saveMemory(context, input)).key }),
  }),
  defineFunction({
    name: 'remove-object-ai-data',
    replacedBy: 'forget-memory',
    description: 'Remove a note from an object.',
    output: z.object({ removed: z.string() }),
    route: { method: 'DELETE', path: '/v1/objects/:object/ai-data/:key' },
    right: 'use-assistant',
    effect: noteOnObject,
    input: entry,
    handler: forgetMemory,
  }),
];
