import { FIRST_NODE, FIRST_SITE } from './fill';
import type { Pass } from './rows';

/** The parts of JSON Schema that decide on a value. */
export interface Schema {
  type?: string;
  format?: string;
  enum?: unknown[];
  anyOf?: Schema[];
  default?: unknown;
  maximum?: number;
  maxLength?: number;
}

export const DAY_MS = 86_400_000;

/** It is in no row, so a search for it reads all that it can. */
const ABSENT = 'zebra';
const SENTENCE = 'Check why the uplink of the rack drops packets at night. ';

let serial = 0;

export function newName({ scale }: Pass, maxLength = 64): string {
  return `w${++serial}`.padEnd(Math.min(12 * scale, maxLength), 'x');
}

export function prose({ scale }: Pass, sentences: number, maxLength = Infinity): string {
  return SENTENCE.repeat(sentences * scale).slice(0, maxLength);
}

/** The ids of the first nodes of the first site. */
export function nodesOfSite({ estate }: Pass, count: number): number[] {
  return Array.from({ length: count }, (_, index) => FIRST_NODE + (index * estate.nodes) / 100);
}

/** The user's own task, chat, run and call. At ten times the size, they have ten times the steps, turns and output. */
export function recordsOf({ user, scale }: Pass): Record<string, number> {
  const own = scale === 1 ? user.own : 100 + user.own;
  const run = 3 * own - 2;
  const document = scale === 1 ? 1 : 2;
  const { own: prompt } = user;
  return {
    tasks: own,
    chats: own,
    chat: own,
    runs: run,
    calls: run,
    documents: document,
    'saved-prompts': prompt,
  };
}

/** For a field of a read: the value that makes the most work. */
export function valueToRead(field: string, schema: Schema, pass: Pass): unknown {
  const { type, format, enum: choices, maximum = Infinity, maxLength } = schema.anyOf?.[0] ?? schema;
  if (choices) return choices.at(-1);
  if (type === 'boolean') return true;
  if (format?.startsWith('date')) {
    const time = new Date(Date.now() - 20 * DAY_MS).toISOString();
    return format === 'date' ? time.slice(0, 10) : time;
  }
  if (typeof schema.default === 'number') return Math.min(schema.default * pass.scale, maximum);
  const known: Record<string, unknown> = {
    node: FIRST_NODE,
    nodeId: FIRST_NODE,
    nodes: FIRST_NODE,
    ids: 1,
    object: FIRST_NODE,
    objectId: FIRST_NODE,
    scope: FIRST_SITE,
    container: FIRST_SITE,
    parentId: FIRST_SITE,
    runId: recordsOf(pass).runs,
    rootId: recordsOf(pass).runs,
    userId: pass.user.own + 1,
    since: type === 'integer' ? Math.round(Date.now() / 1000) - 3600 : '-30d',
    until: '-10m',
    time: '-12h',
    period: '30d',
    attribute: 'vendor',
    key: 'role',
  };
  return known[field] ?? (type === 'integer' ? 1 : ABSENT.repeat(pass.scale).slice(0, maxLength));
}

/** For a required field of a write. */
export function valueToWrite(field: string, schema: Schema, pass: Pass): unknown {
  if (schema.enum) return schema.enum[0];
  if (['name', 'username', 'key', 'source'].includes(field)) return newName(pass, schema.maxLength);
  if (['node', 'object', 'objectId'].includes(field)) return FIRST_NODE;
  if (schema.type === 'integer' || schema.type === 'number') return 1;
  if (schema.type === 'boolean') return false;
  return prose(pass, ['prompt', 'promptText', 'text'].includes(field) ? 10 : 1, schema.maxLength);
}
