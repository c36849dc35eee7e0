import { z } from 'zod';
import {
  type Answer,
  type Conversation,
  type Dialect,
  functionTools,
  idOf,
  pieces,
  Refused,
  type Rendered,
  reasonOf,
} from './dialect';
import type { LabMessage, LabRequest } from './types';

const call = z.object({
  id: z.string(),
  function: z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()) }),
});

const schema = z.object({
  tools: functionTools,
  messages: z.array(
    z.object({
      role: z.enum(['system', 'user', 'assistant', 'tool']),
      content: z.string(),
      tool_calls: z.array(call).default([]),
      tool_call_id: z.string().default(''),
    }),
  ),
});

export const ollama: Dialect = {
  path: '/api/chat',
  framing: 'lines',
  parse,
  render,
  error: ({ message }) => ({ error: message }),
  overflow: () => new Refused('the input length exceeds the context length'),
};

function parse(body: unknown): Conversation {
  const { tools, messages } = schema.parse(body);
  return {
    tools,
    system: messages.find(({ role }) => role === 'system')?.content ?? '',
    messages: messages.flatMap(({ role, content: text, tool_calls, tool_call_id }): LabMessage[] => {
      if (role === 'system') return [];
      if (role === 'user') return [{ role, text }];
      if (role === 'tool') return [{ role, callId: tool_call_id, name: '', text }];
      return [{ role, text, calls: tool_calls.map(({ id, function: called }) => ({ id, ...called })) }];
    }),
  };
}

function render(answer: Answer, { model }: LabRequest): Rendered {
  const { text, thinking, usage } = answer;
  const line = (fields: object): object => ({
    model,
    message: { role: 'assistant', content: '', ...fields },
    done: false,
  });
  const calls = answer.calls.map((each) => ({
    id: idOf(each, 'call_'),
    function: { name: each.name, arguments: each.arguments ?? {} },
  }));
  const end = {
    done: true,
    done_reason: reasonOf(answer, { done: 'stop', calls: 'stop', length: 'length', refusal: 'stop' }),
    prompt_eval_count: usage?.inputTokens,
    eval_count: usage?.outputTokens,
  };
  return {
    content: [
      ...pieces(thinking ?? '').map((piece) => line({ thinking: piece })),
      ...pieces(text).map((piece) => line({ content: piece })),
      ...calls.map((each) => line({ tool_calls: [each] })),
    ],
    ending: [{ ...line({}), ...end }],
    whole: { ...line({ content: text, thinking, tool_calls: calls }), ...end },
  };
}
