import { z } from 'zod';
import { chat } from './chat';
import {
  type Answer,
  argumentsText,
  type Conversation,
  type Dialect,
  freshId,
  idOf,
  pieces,
  Refused,
  type Rendered,
  textOfArguments,
  toolName,
} from './dialect';
import type { LabMessage, LabRequest } from './types';

const parts = z
  .array(z.object({ text: z.string() }))
  .transform((all) => all.map(({ text }) => text).join(''));

const schema = z.object({
  instructions: z.string().default(''),
  max_output_tokens: z.int().min(16).optional(),
  tools: z.array(z.object({ type: z.literal('function'), name: toolName })).default([]),
  input: z
    .array(
      z.discriminatedUnion('type', [
        z.object({
          type: z.literal('message').optional(),
          role: z.enum(['user', 'assistant']),
          content: z.string().min(1).or(parts),
        }),
        z.object({ type: z.literal('reasoning'), id: z.string(), encrypted_content: z.string().nullish() }),
        z.object({
          type: z.literal('function_call'),
          call_id: z.string().min(1),
          name: toolName,
          arguments: argumentsText,
        }),
        z.object({ type: z.literal('function_call_output'), call_id: z.string(), output: z.string() }),
      ]),
    )
    .min(1),
});

export const responses: Dialect = {
  path: '/v1/responses',
  framing: 'named-sse',
  parse,
  render,
  error: chat.error,
  overflow: () =>
    new Refused('Your input exceeds the context window of this model.', 400, 'context_length_exceeded'),
};

function encrypted(id: string): string {
  return Buffer.from(id).toString('base64');
}

function parse(body: unknown): Conversation {
  const { instructions, tools, input } = schema.parse(body);
  const messages: LabMessage[] = [];
  for (const item of input) {
    if (item.type === 'reasoning') {
      if (item.encrypted_content === encrypted(item.id)) continue;
      throw new Refused(`The encrypted content for item ${item.id} could not be verified.`);
    }
    if (item.type === 'function_call_output') {
      messages.push({ role: 'tool', callId: item.call_id, name: '', text: item.output });
    } else if (item.type === 'function_call') {
      const call = { id: item.call_id, name: item.name, arguments: item.arguments };
      const last = messages.at(-1);
      if (last?.role === 'assistant') last.calls.push(call);
      else messages.push({ role: 'assistant', text: '', calls: [call] });
    } else {
      const text = item.content;
      messages.push(item.role === 'user' ? { role: 'user', text } : { role: 'assistant', text, calls: [] });
    }
  }
  return { system: instructions, messages, tools: tools.map(({ name }) => name) };
}

function render(answer: Answer, { model, body }: LabRequest): Rendered {
  const { text, usage, stop } = answer;
  const id = freshId('rs_');
  const reasoning = {
    type: 'reasoning',
    id,
    summary: [],
    encrypted_content: body.include ? encrypted(id) : null,
  };
  const message = {
    type: 'message',
    id: freshId('msg_'),
    role: 'assistant',
    content: [{ type: 'output_text', text, annotations: [] }],
  };
  const calls = answer.calls.map((call) => ({
    type: 'function_call',
    id: freshId('fc_'),
    call_id: idOf(call, 'call_'),
    name: call.name,
    arguments: answer.bent('object-arguments') ? call.arguments : textOfArguments(call),
  }));
  const output = [reasoning, ...(text ? [message] : []), ...calls];
  const response = {
    id: freshId('resp_'),
    object: 'response',
    model,
    status: stop ? 'incomplete' : 'completed',
    error: null,
    incomplete_details: stop ? { reason: stop === 'length' ? 'max_output_tokens' : 'content_filter' } : null,
    output,
    usage: usage && {
      input_tokens: usage.inputTokens,
      input_tokens_details: { cached_tokens: usage.cachedTokens },
      output_tokens: usage.outputTokens,
    },
  };
  const deltas = (item: object): object[] =>
    item === message ? pieces(text).map((delta) => ({ type: 'response.output_text.delta', delta })) : [];
  return {
    content: [
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
      ...output.flatMap((item, index) => [
        { type: 'response.output_item.added', output_index: index, item: { type: item.type, id: item.id } },
        ...deltas(item),
        { type: 'response.output_item.done', output_index: index, item },
      ]),
    ],
    ending: [{ type: `response.${response.status}`, response }],
    whole: response,
  };
}
