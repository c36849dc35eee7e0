import { chat } from './chat';
import { type Conversation, type Dialect, freshId, Refused } from './dialect';

const FORBIDDEN = ['max_completion_tokens', 'stream_options', 'store'];

export const mistral: Dialect = {
  path: '/mistral/v1/chat/completions',
  framing: 'sse',
  parse,
  render: (answer, request) =>
    chat.render(
      { ...answer, calls: answer.calls.map((call) => ({ id: freshId('').slice(0, 9), ...call })) },
      request,
    ),
  error: ({ message, status, code }) => ({
    object: 'error',
    message,
    type: status < 500 ? 'invalid_request_error' : 'internal_server_error',
    code: code ?? null,
  }),
  overflow: (tokens, window) =>
    new Refused(
      `Prompt contains ${tokens} tokens, too large for model with ${window} maximum context length`,
    ),
};

function parse(body: unknown): Conversation {
  const conversation = chat.parse(body);
  const extra = FORBIDDEN.find((key) => Object.hasOwn(body as object, key));
  if (extra) throw new Refused(`body.${extra}: Extra inputs are not permitted`, 422);
  const { messages } = conversation;
  for (const [position, message] of messages.entries()) {
    if (message.role === 'user' && messages[position - 1]?.role === 'tool') {
      throw new Refused("Unexpected role 'user' after role 'tool'");
    }
    const bad = message.role === 'assistant' && message.calls.find(({ id }) => !/^[A-Za-z0-9]{9}$/.test(id));
    if (bad) throw new Refused(`Tool call id was ${bad.id} but must be a-z, A-Z, 0-9, with a length of 9.`);
  }
  if (messages.at(-1)?.role === 'assistant')
    throw new Refused('Expected last role User or Tool but got assistant');
  return conversation;
}
