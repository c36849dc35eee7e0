import { z } from 'zod';
import { aiData, getAiData, listAiDataKeys, removeAiData, setAiData } from '../../core/estate/ai-data';
import { byObject, findObject } from '../../core/estate/objects';
import {
  type Assessment,
  type AssistantFunction,
  type Context,
  defineFunction,
} from '../../core/gate/operation';

const entry = byObject.extend({ key: z.string().min(1).max(128) });

const noteOnObject = {
  async assess({ db, actor }: Context, { object }: z.output<typeof byObject>): Promise<Assessment> {
    const { id, name } = await findObject(db, actor, object);
    return { effect: 'note', targets: [{ id, name }] };
  },
};

// Keys are stored redacted, so they are looked up redacted too.
export const aiDataFunctions: AssistantFunction[] = [
  defineFunction({
    name: 'list-object-ai-data-keys',
    description: 'The keys of the notes kept on an object.',
    route: { method: 'GET', path: '/v1/objects/:object/ai-data' },
    right: 'signed-in',
    effect: 'read',
    input: byObject,
    output: z.object({ keys: z.array(z.string()) }),
    handler: async ({ db, actor }, { object }) => ({ keys: await listAiDataKeys(db, actor, object) }),
  }),
  defineFunction({
    name: 'get-object-ai-data',
    description: 'Read a note kept on an object.',
    route: { method: 'GET', path: '/v1/objects/:object/ai-data/:key' },
    right: 'signed-in',
    effect: 'read',
    input: entry,
    output: aiData,
    handler: async ({ db, actor, redact }, { object, key }) =>
      getAiData(db, actor, { object, key: await redact(key) }),
  }),
  defineFunction({
    name: 'set-object-ai-data',
    description: 'Keep a note, such as a baseline, on an object for later runs.',
    route: { method: 'PUT', path: '/v1/objects/:object/ai-data/:key' },
    right: 'use-assistant',
    effect: noteOnObject,
    input: entry.extend({ value: z.string().max(16_000) }),
    async handler({ db, actor, redact }, { object, key, value }) {
      const stored = { object, key: await redact(key), value: await redact(value) };
      await setAiData(db, actor, stored);
      return { stored: stored.key };
    },
  }),
  defineFunction({
    name: 'remove-object-ai-data',
    description: 'Remove a note from an object.',
    route: { method: 'DELETE', path: '/v1/objects/:object/ai-data/:key' },
    right: 'use-assistant',
    effect: noteOnObject,
    input: entry,
    async handler({ db, actor, redact }, { object, key }) {
      const removed = await redact(key);
      await removeAiData(db, actor, { object, key: removed });
      return { removed };
    },
  }),
];
