import { checkProvider } from '../../core/llm/check';
import { LAB_FORMATS, type LabRequest } from '../../lab/model';
import { labWith, modelsFor, setUp } from './support';

const capable = ({ messages, tools }: LabRequest) =>
  messages.length === 1
    ? { calls: [{ name: tools[0]!, arguments: { host: 'edge-7' } }] }
    : { text: '12 days.' };

test.each(LAB_FORMATS)('%s passes with a call and its result', async (format) => {
  const { lab, models } = await setUp(format, capable);
  expect(await checkProvider(models, 'lab')).toEqual({
    ok: true,
    detail: expect.stringContaining('191,808 tokens'),
  });
  expect(lab.requests[1]!.messages.at(-1)).toMatchObject({ role: 'tool', name: 'get-uptime' });
});

test.each([
  ['chat', { text: 'I cannot do that.' }, /made no tool call/, /--enable-auto-tool-choice.*--jinja/],
  [
    'ollama',
    { text: '{"name":"get-uptime","arguments":{}}' },
    /as text/,
    /^To get tool calls, choose a Model/,
  ],
  [
    'chat',
    { status: 400, error: '"auto" tool choice requires --enable-auto-tool-choice' },
    /400/,
    /--tool-call-parser/,
  ],
  ['chat', { status: 500, error: 'tools param requires --jinja flag' }, /500/, /llama.cpp/],
  ['ollama', { status: 400, error: 'gemma does not support tools' }, /400/, /supports tools/],
  ['chat', { calls: [{ name: 'get-uptime', arguments: '{host' }] }, /malformed/, /parser/],
  ['anthropic', { status: 503 }, /503/, /server is running/],
])('%s answering %j gets its usual cause', async (format, reply, detail, fix) => {
  const { models } = await setUp(format as any, reply);
  expect(await checkProvider(models, 'lab')).toEqual({
    ok: false,
    detail: expect.stringMatching(detail),
    fix: expect.stringMatching(fix),
  });
});

test("a fallback's answer does not pass for the provider's", async () => {
  const lab = await labWith((request) => (request.format === 'chat' ? { status: 503 } : capable(request)));
  const models = modelsFor(
    lab.configFor('chat', { Fallback: 'spare' }) + lab.configFor('ollama', {}, 'spare'),
  );
  expect(await checkProvider(models, 'lab')).toMatchObject({
    ok: false,
    detail: expect.stringContaining('is out'),
  });
});
