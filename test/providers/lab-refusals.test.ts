import { labWith } from './support';

const question = { role: 'user', content: 'Up?' };
const calling = (id: string, name = 'run', text = '{}') => ({
  role: 'assistant',
  tool_calls: [{ id, type: 'function', function: { name, arguments: text } }],
});
const result = (id: string) => ({ role: 'tool', tool_call_id: id, content: 'up' });
const said = (text: string) => ({ role: 'user', content: [{ type: 'text', text }] });
const forged = { role: 'assistant', content: [{ type: 'thinking', thinking: '', signature: 'x' }] };
const CHAT = '/v1/chat/completions';

test.each([
  [CHAT, { messages: [question, calling('a'), question] }, 'followed by its result'],
  [CHAT, { messages: [question, result('a')] }, 'answers no call'],
  [CHAT, { messages: [question, calling('a'), result('a'), calling('a'), result('a')] }, 'unique'],
  [CHAT, { messages: [question, calling('a', 'run', '{"x'), result('a')] }, 'JSON object'],
  [CHAT, { messages: [question, calling('a', 'ssh.run'), result('a')] }, 'function.name'],
  [CHAT, { messages: [question, { role: 'assistant', content: '' }, question] }, 'either content'],
  [CHAT, { messages: [{ role: 'user', content: '\ud83d' }] }, 'surrogate'],
  [`/mistral${CHAT}`, { messages: [question, calling('call_1'), result('call_1')] }, 'length of 9'],
  [
    `/mistral${CHAT}`,
    { messages: [question, calling('abcdefghi'), result('abcdefghi'), question] },
    'Unexpected role',
  ],
  [`/mistral${CHAT}`, { messages: [question], max_completion_tokens: 5 }, 'Extra inputs'],
  ['/v1/responses', { input: [question, { type: 'reasoning', id: 'rs_1' }] }, 'encrypted content'],
  ['/v1/messages', { max_tokens: 9, messages: [said(' ')] }, 'non-empty'],
  ['/v1/messages', { max_tokens: 9, messages: [said('Up?')], top_p: 1 }, 'top_p'],
  ['/v1/messages', { max_tokens: 9, messages: [said('Up?'), forged, said('Well?')] }, 'signature'],
  ['/api/chat', { messages: [question, { ...calling('a'), content: '' }, result('a')] }, 'arguments'],
])('%s refuses a request that breaks a rule (%#)', async (path, body, words) => {
  const lab = await labWith({ text: 'ok' });
  const headers = { 'anthropic-version': '2023-06-01' };
  const response = await fetch(lab.url + path, {
    method: 'POST',
    headers,
    body: JSON.stringify({ model: 'm', ...body }),
  });

  expect([400, 422]).toContain(response.status);
  expect(await response.text()).toContain(words);
  expect(lab.requests).toEqual([]);
});
