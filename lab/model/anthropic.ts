import { createHash, type Hash } from 'node:crypto';
import { z } from 'zod';
import {
  type Answer,
  type Conversation,
  type Dialect,
  idOf,
  pieces,
  Refused,
  type Rendered,
  reasonOf,
  textOfArguments,
  toolName,
} from './dialect';
import type { LabMessage, LabRequest } from './types';

const textBlock = z.object({
  type: z.literal('text'),
  text: z.string().regex(/\S/, 'text content blocks must be non-empty'),
});

const block = z.discriminatedUnion('type', [
  textBlock,
  z.object({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
  z.object({
    type: z.literal('tool_use'),
    id: z.string().regex(/^[\w-]+$/),
    name: toolName,
    input: z.record(z.string(), z.unknown()),
  }),
  z.object({ type: z.literal('tool_result'), tool_use_id: z.string(), content: z.string() }),
]);

/** Parsing drops `cache_control`, so moving a marker leaves signatures valid. */
const schema = z.object({
  model: z.string(),
  max_tokens: z.int().min(1),
  system: z.array(textBlock).default([]),
  tools: z
    .array(
      z.object({
        name: toolName,
        description: z.string(),
        input_schema: z.looseObject({ type: z.literal('object') }),
      }),
    )
    .default([]),
  messages: z.array(z.object({ role: z.enum(['user', 'assistant']), content: z.array(block).min(1) })).min(1),
});
type Body = z.infer<typeof schema>;

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

/** Behaves as the newest models do: always thinks, binds thinking to its prefix, and takes no sampling. */
export const anthropic: Dialect = {
  path: '/v1/messages',
  framing: 'named-sse',
  parse,
  render,
  error: ({ message, status, code }) => ({
    type: 'error',
    error: { type: code ?? ERROR_TYPES[status] ?? 'api_error', message },
  }),
  overflow: (tokens, window) => new Refused(`prompt is too long: ${tokens} tokens > ${window} maximum`),
};

function signature(prefix: Hash, thinking: string): string {
  return prefix.copy().update(thinking).digest('base64');
}

/** Checks every signature in the history, and returns the hash that the next one is made from. */
function verifiedPrefix({ model, system, tools, messages }: Body): Hash {
  const prefix = createHash('sha256').update(JSON.stringify([model, system, tools]));
  for (const [position, message] of messages.entries()) {
    for (const part of message.content) {
      if (part.type !== 'thinking' || part.signature === signature(prefix, part.thinking)) continue;
      throw new Refused(`messages.${position}: Invalid \`signature\` in \`thinking\` block`);
    }
    prefix.update(JSON.stringify(message));
  }
  return prefix;
}

function parse(raw: unknown): Conversation {
  const body = schema.parse(raw);
  const sampled = ['temperature', 'top_p', 'top_k'].find((key) => Object.hasOwn(raw as object, key));
  if (sampled) throw new Refused(`\`${sampled}\` is not supported for this model.`);
  if (body.messages.at(-1)?.role === 'assistant')
    throw new Refused('This model does not support assistant prefill.');
  verifiedPrefix(body);
  return {
    system: body.system.map(({ text }) => text).join('\n'),
    tools: body.tools.map(({ name }) => name),
    messages: body.messages.flatMap(({ role, content }): LabMessage[] => {
      if (role === 'user') return content.flatMap(userMessages);
      const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('');
      const uses = content.filter((part) => part.type === 'tool_use');
      return [{ role, text, calls: uses.map(({ id, name, input }) => ({ id, name, arguments: input })) }];
    }),
  };
}

function userMessages(part: z.infer<typeof block>): LabMessage[] {
  if (part.type === 'text') return [{ role: 'user', text: part.text }];
  if (part.type === 'tool_result')
    return [{ role: 'tool', callId: part.tool_use_id, name: '', text: part.content }];
  throw new Refused(`${part.type} blocks can only be in assistant messages`);
}

/** A block whole, as it is announced, and the deltas that fill it. */
interface Streamed {
  whole: object;
  start: object;
  deltas: object[];
}

function blocksOf({ text, thinking = '', calls, bent }: Answer, prefix: Hash): Streamed[] {
  const signed = signature(prefix, thinking);
  const thought = {
    whole: { type: 'thinking', thinking, signature: signed },
    start: { type: 'thinking', thinking: '', signature: '' },
    deltas: [
      ...pieces(thinking).map((piece) => ({ type: 'thinking_delta', thinking: piece })),
      { type: 'signature_delta', signature: signed },
    ],
  };
  const said = {
    whole: { type: 'text', text },
    start: { type: 'text', text: '' },
    deltas: pieces(text).map((piece) => ({ type: 'text_delta', text: piece })),
  };
  const used = calls.map((call) => {
    const whole = {
      type: 'tool_use',
      id: idOf(call, 'toolu_'),
      name: call.name,
      input: call.arguments ?? {},
    };
    if (bent('object-arguments')) return { whole, start: whole, deltas: [] };
    const deltas = ['', ...pieces(textOfArguments(call))].map((piece) => ({
      type: 'input_json_delta',
      partial_json: piece,
    }));
    return { whole, start: { ...whole, input: {} }, deltas };
  });
  return [thought, ...(text ? [said] : []), ...used];
}

function render(answer: Answer, { model, body }: LabRequest): Rendered {
  const blocks = blocksOf(answer, verifiedPrefix(schema.parse(body)));
  const reason = reasonOf(answer, {
    done: 'end_turn',
    calls: 'tool_use',
    length: 'max_tokens',
    refusal: 'refusal',
  });
  const usage = answer.usage && {
    input_tokens: answer.usage.inputTokens - answer.usage.cachedTokens - (answer.usage.cacheWriteTokens ?? 0),
    cache_read_input_tokens: answer.usage.cachedTokens,
    cache_creation_input_tokens: answer.usage.cacheWriteTokens ?? 0,
    output_tokens: answer.usage.outputTokens,
  };
  const message = {
    id: 'msg_lab',
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    stop_reason: null,
  };
  const place = (index: number): object =>
    answer.bent('no-index') ? {} : { index: answer.bent('same-index') ? 0 : index };
  return {
    content: [
      { type: 'message_start', message: { ...message, usage: usage && { ...usage, output_tokens: 1 } } },
      { type: 'ping' },
      ...blocks.flatMap(({ start, deltas }, index) => [
        { type: 'content_block_start', ...place(index), content_block: start },
        ...deltas.map((delta) => ({ type: 'content_block_delta', ...place(index), delta })),
        { type: 'content_block_stop', ...place(index) },
      ]),
    ],
    ending: [
      {
        type: 'message_delta',
        delta: { stop_reason: reason },
        usage: usage && { output_tokens: usage.output_tokens },
      },
      ...(answer.bent('no-terminator') ? [] : [{ type: 'message_stop' }]),
    ],
    whole: { ...message, content: blocks.map(({ whole }) => whole), stop_reason: reason, usage },
  };
}
