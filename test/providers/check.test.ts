import { toolOf } from '../../engine/loop/tools';
import { checkProvider } from '../../engine/providers/check';
import { createRegistry } from '../../features';
import { LAB_FORMATS, type LabRequest } from '../../lab/model';
import { labWith, modelsFor, setUp } from './support';

const TOOLS = createRegistry().functions.map(toolOf);
const capable = ({ messages }: LabRequest) =>
  messages.length === 1
    ? { calls: [{ name: 'get-uptime', arguments: { host: 'edge-7' } }] }
    : { text: '12 days.' };

test.each(LAB_FORMATS)('%s passes with a call and its result', async (format) => {
  const { lab, models } = await setUp(format, capable);
  expect(await checkProvider(models, 'lab', TOOLS)).toEqual({
    ok: true,
    detail: expect.stringContaining('191,808 tokens'),
  });
  expect(lab.requests[1]!.messages.at(-1)).toMatchObject({ role: 'tool', name: 'get-uptime' });
  expect(lab.requests.slice(2).flatMap(({ tools }) => tools.slice(0, -1))).toEqual(
    TOOLS.map(({ name }) => name),
  );
});

test('a small window gets the tools in smaller sets', async () => {
  const { lab, models } = await setUp('chat', capable, {}, { contextWindow: 4000 });
  expect(await checkProvider(models, 'lab', TOOLS)).toMatchObject({ ok: true });
  expect(lab.requests.slice(2).flatMap(({ tools }) => tools.slice(0, -1))).toHaveLength(TOOLS.length);
});

test('a tool that the server rejects is named', async () => {
  const { models } = await setUp('chat', (request) =>
    request.tools.includes('save-document')
      ? { status: 400, error: 'failed to parse grammar' }
      : capable(request),
  );
  expect(await checkProvider(models, 'lab', TOOLS)).toMatchObject({
    ok: false,
    detail: expect.stringMatching(/save-document was not accepted.*grammar/),
  });
});

test('a template that drops the tools after a result fails', async () => {
  const { models } = await setUp('ollama', (request) => ({
    ...capable(request),
    usage: { inputTokens: request.messages.length === 1 ? 900 : 80, outputTokens: 9 },
  }));
  expect(await checkProvider(models, 'lab', TOOLS)).toMatchObject({
    ok: false,
    fix: expect.stringContaining('chat template'),
  });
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
  expect(await checkProvider(models, 'lab', TOOLS)).toEqual({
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
  expect(await checkProvider(models, 'lab', TOOLS)).toMatchObject({
    ok: false,
    detail: expect.stringContaining('answered 503'),
  });
});
