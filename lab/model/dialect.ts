import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { isRecord, tryJson } from '../../core/common/json';
import type { Bend, LabCall, LabMessage, LabReply, LabRequest } from './types';

/** A request that the real service would not take. */
export class Refused extends Error {
  constructor(
    message: string,
    readonly status = 400,
    readonly code?: string,
  ) {
    super(message);
  }
}

export type Conversation = Pick<LabRequest, 'system' | 'messages' | 'tools'>;

export interface Answer extends LabReply {
  text: string;
  calls: LabCall[];
  usage: {
    inputTokens: number;
    outputTokens: number;
    cachedTokens: number;
    cacheWriteTokens?: number;
  } | null;
  bent(bend: Bend): boolean;
}

export interface Rendered {
  /** The events that carry text and calls, and those that say the reply is whole. */
  content: object[];
  ending: object[];
  whole: object;
}

/** How one service reads requests and words its replies. */
export interface Dialect {
  path: string;
  framing: 'sse' | 'named-sse' | 'lines';
  /** Throws Refused, or a ZodError for a body of the wrong shape. */
  parse(body: unknown): Conversation;
  render(answer: Answer, request: LabRequest): Rendered;
  error(refused: Refused): object;
  overflow(tokens: number, window: number): Refused;
}

export const toolName = z.string().regex(/^[\w-]{1,64}$/);

export const argumentsText = z
  .string()
  .transform(tryJson)
  .pipe(z.custom<Record<string, unknown>>(isRecord, 'arguments must be a JSON object'));

export const functionTools = z
  .array(z.object({ type: z.literal('function'), function: z.object({ name: toolName }) }))
  .min(1)
  .max(128)
  .transform((tools) => tools.map((tool) => tool.function.name))
  .default([]);

/** Refuses calls and results that do not pair up, and gives each result its call's name. */
export function paired(messages: LabMessage[]): LabMessage[] {
  const seen = new Set<string>();
  const open = new Map<string, string>();
  const refuseOpen = (): void => {
    if (open.size > 0)
      throw new Refused(`Each tool call must be followed by its result: ${[...open.keys()]}`);
  };
  const named = messages.map((message) => {
    if (message.role === 'tool') {
      const name = open.get(message.callId);
      if (!name) throw new Refused(`The tool result ${message.callId} answers no call of the message before`);
      open.delete(message.callId);
      return { ...message, name };
    }
    refuseOpen();
    for (const { id, name } of message.role === 'assistant' ? message.calls : []) {
      if (seen.has(id)) throw new Refused(`Tool call ids must be unique: ${id}`);
      seen.add(id);
      open.set(id, name);
    }
    return message;
  });
  refuseOpen();
  return named;
}

/** Cuts text into the deltas of a stream, sometimes through the middle of a surrogate pair. */
export function pieces(text: string): string[] {
  const size = Math.max(7, Math.ceil(text.length / 200));
  return text.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [];
}

export function freshId(prefix: string): string {
  return prefix + randomBytes(12).toString('hex');
}

export function idOf(call: LabCall, prefix: string): string | null {
  return call.id === undefined ? freshId(prefix) : call.id;
}

export function textOfArguments({ arguments: given = {} }: LabCall): string {
  return typeof given === 'string' ? given : JSON.stringify(given);
}

/** The format's word for why the reply ended, unless the script gives its own. */
export function reasonOf(
  answer: Answer,
  words: Record<'done' | 'calls' | 'length' | 'refusal', string>,
): string | null {
  if (answer.finishReason !== undefined) return answer.finishReason;
  return words[answer.stop ?? (answer.calls.length > 0 ? 'calls' : 'done')];
}
