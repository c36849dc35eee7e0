import { z } from 'zod';
import {
  type Answer,
  argumentsText,
  type Conversation,
  type Dialect,
  functionTools,
  idOf,
  pieces,
  Refused,
  type Rendered,
  reasonOf,
  textOfArguments,
  toolName,
} from './dialect';
import type { LabCall, LabMessage, LabRequest } from './types';

const call = z.object({
  id: z.string().min(1).max(40),
  function: z.object({ name: toolName, arguments: argumentsText }),
});

const textParts = z
  .array(z.object({ type: z.literal('text'), text: z.string() }))
  .transform((parts) => parts.map(({ text }) => text).join(''));
const content = z.union([z.string(), textParts]);

const schema = z.object({
  tools: functionTools,
  messages: z
    .array(
      z.discriminatedUnion('role', [
        z.object({ role: z.enum(['system', 'user']), content: content.pipe(z.string().min(1)) }),
        z.object({ role: z.literal('tool'), tool_call_id: z.string(), content }),
        z
          .object({
            role: z.literal('assistant'),
            content: content.nullish(),
            tool_calls: z.array(call).min(1).optional(),
          })
          .refine((turn) => turn.content || turn.tool_calls, 'must have either content or tool_calls'),
      ]),
    )
    .min(1),
});

export const chat: Dialect = {
  path: '/v1/chat/completions',
  framing: 'sse',
  parse,
  render,
  error: ({ message, status, code }) => ({
    error: {
      message,
      type: status < 500 ? 'invalid_request_error' : 'server_error',
      param: null,
      code: code ?? null,
    },
  }),
  overflow: (tokens, window) =>
    new Refused(
      `This model's maximum context length is ${window} tokens. However, your messages resulted in ${tokens} tokens.`,
      400,
      'context_length_exceeded',
    ),
};

function parse(body: unknown): Conversation {
  const { tools, messages } = schema.parse(body);
  return {
    tools,
    system: messages.find(({ role }) => role === 'system')?.content ?? '',
    messages: messages.flatMap((message): LabMessage[] => {
      const text = message.content ?? '';
      if (message.role === 'tool') return [{ role: 'tool', callId: message.tool_call_id, name: '', text }];
      if (message.role !== 'assistant') return message.role === 'user' ? [{ role: 'user', text }] : [];
      const calls = (message.tool_calls ?? []).map(({ id, function: called }) => ({ id, ...called }));
      return [{ role: 'assistant', text, calls }];
    }),
  };
}

function render(answer: Answer, { model, body, format }: LabRequest): Rendered {
  const { text, thinking, calls, bent } = answer;
  const reason = reasonOf(answer, {
    done: 'stop',
    calls: 'tool_calls',
    length: 'length',
    refusal: 'content_filter',
  });
  const head = { id: 'chatcmpl-lab', object: 'chat.completion.chunk', model };
  const chunk = (delta: object, finish: string | null = null): object => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason: finish }],
  });
  const contentOf = (piece: string): unknown =>
    bent('content-parts') ? [{ type: 'text', text: piece }] : piece;
  const usage = answer.usage && {
    prompt_tokens: answer.usage.inputTokens,
    completion_tokens: answer.usage.outputTokens,
    prompt_tokens_details: {
      cached_tokens: answer.usage.cachedTokens,
      cache_write_tokens: answer.usage.cacheWriteTokens,
    },
  };
  const ending = [{ ...chunk({}, reason), ...(format === 'mistral' && { usage }) }];
  if (usage && body.stream_options) ending.push({ ...head, ...{ choices: [] }, usage });
  const message = {
    role: 'assistant',
    content: contentOf(text),
    reasoning_content: thinking,
    tool_calls: calls.map((each) => wholeCall(each, answer)),
  };
  return {
    content: [
      chunk({ role: 'assistant', content: '' }),
      ...pieces(thinking ?? '').map((piece) => chunk({ reasoning_content: piece })),
      ...pieces(text).map((piece) => chunk({ content: contentOf(piece) })),
      ...calls
        .flatMap((each, index) => callDeltas(each, index, answer))
        .map((delta) => chunk({ tool_calls: [delta] })),
    ],
    ending,
    whole: {
      ...head,
      object: 'chat.completion',
      choices: [{ index: 0, message, finish_reason: reason }],
      usage,
    },
  };
}

function wholeCall(each: LabCall, { bent }: Answer): { id: string | null; type: string; function: object } {
  const given = bent('object-arguments') ? each.arguments : textOfArguments(each);
  return { id: idOf(each, 'call_'), type: 'function', function: { name: each.name, arguments: given } };
}

function callDeltas(each: LabCall, position: number, answer: Answer): object[] {
  const whole = wholeCall(each, answer);
  const place = answer.bent('no-index') ? {} : { index: answer.bent('same-index') ? 0 : position };
  if (answer.bent('object-arguments')) return [{ ...place, ...whole }];
  const opening = (piece: string): object => ({
    ...place,
    ...whole,
    function: { name: each.name, arguments: piece },
  });
  const following = (piece: string): object => ({ ...place, function: { arguments: piece } });
  return [
    opening(''),
    ...pieces(textOfArguments(each)).map(answer.bent('repeated-name') ? opening : following),
  ];
}
