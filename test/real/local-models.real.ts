import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkProvider } from '../../engine/providers/check';
import { PRESETS } from '../../engine/providers/presets';
import { portableSchema } from '../../engine/providers/schema';
import type { Tool } from '../../engine/providers/types';
import { ask, closedAfterTest, continued, modelsFor, user } from '../providers/support';
import { cached, fromConda, INSTALL_MS, run } from './install';
import { installLlamaCpp, postJson, startLlamaCpp, startOllama, TOOLS } from './model-servers';
import { writeTinyModel } from './tiny-model';

jest.setTimeout(240_000);

const CALL = { name: 'get-uptime', arguments: { host: 'edge-7' } };
const JSON_CALL = `<tool_call>\n${JSON.stringify(CALL)}\n</tool_call>`;
const XML_CALL =
  'Yes.\n</think>\n\n<tool_call>\n<function=get-uptime>\n<parameter=host>\nedge-7\n</parameter>\n</function>\n</tool_call>';

const PASSED = { ok: true, detail: expect.any(String) };

const toolNamed = (wanted: string) => TOOLS.find(({ name }) => name === wanted)!;
const asFunctions = (tools: Tool[]) => tools.map((tool) => ({ type: 'function', function: tool }));

/** What an MCP server may send. */
const OUTSIDE_TOOL = {
  name: 'outside',
  description: 'From elsewhere',
  parameters: {
    type: 'object',
    properties: {
      anything: true,
      tree: { $ref: '#/$defs/tree' },
      code: { type: 'string', pattern: '\\d\\p{L}' },
    },
    $defs: { tree: { type: ['array', 'null'], items: { $ref: '#/$defs/tree' }, maxItems: 5000 } },
  },
};
const ALL_TOOLS = [...TOOLS, OUTSIDE_TOOL];

const folder = mkdtempSync(join(tmpdir(), 'nocturne-models-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

let models = 0;
function modelThatSays(reply: string) {
  const file = join(folder, `${models++}.gguf`);
  writeTinyModel(file, reply, JSON.stringify(TOOLS));
  return file;
}

describe('llama.cpp', () => {
  let templates: string;
  // Hugging Face's TRL package carries the chat templates that these models were published with.
  beforeAll(async () => {
    await installLlamaCpp();
    const pip = join(await fromConda('python', ['python=3.12', 'pip']), 'pip');
    const packages = ['trl==1.21.0'];
    const target = await cached('trl', packages, (into) =>
      run(pip, ['install', '--quiet', '--no-deps', '--no-compile', '--target', into, ...packages]),
    );
    templates = join(target, 'trl/chat_templates');
  }, INSTALL_MS);

  async function serve(template: string, reply: string, path = '') {
    const args = [
      '--chat-template-file',
      join(templates, `${template}.jinja`),
      '--threads',
      '1',
      '--predict',
      '9',
    ];
    const { url } = closedAfterTest(await startLlamaCpp(modelThatSays(reply), args));
    return { url, models: modelsFor(`[AI/Provider/p]\nURL = ${url}${path}\nModel = tiny`) };
  }

  test.each([
    ['qwen3', JSON_CALL],
    ['qwen3_5_think', XML_CALL],
    ['gemma4', '<|tool_call>call:get-uptime{host:<|"|>edge-7<|"|>}<tool_call|>'],
  ])('with the template %s takes every tool, and shows the tools after a result', async (template, call) => {
    const { models } = await serve(template, call);
    expect(await checkProvider(models, 'p', ALL_TOOLS)).toEqual(PASSED);
  });

  test('refuses a schema as Zod writes it, and takes its small form', async () => {
    const { url, models } = await serve('qwen3', 'All is well.');
    const tools = [toolNamed('save-document'), OUTSIDE_TOOL];
    const raw = await postJson(`${url}/v1/chat/completions`, {
      messages: [{ role: 'user', content: 'Hello' }],
      tools: asFunctions(tools),
    });
    expect(raw.error).toBeDefined();
    await expect(ask(models, { tools })).resolves.toMatchObject({ text: 'All is well.' });
  });

  test.each([['/v1/responses'], ['/v1/messages']])(
    'makes a call and takes its result at %s',
    async (path) => {
      const { models } = await serve('qwen3', JSON_CALL, path);
      expect(await checkProvider(models, 'p', TOOLS.slice(0, 8))).toEqual(PASSED);
    },
  );

  test("gets turns that Mistral's template takes, after a stopped turn and after a result", async () => {
    const { models } = await serve('mistral_nemo', 'All is well.');
    const afterResult = continued([user('Up?')], { text: '', calls: [CALL] } as any);
    for (const before of [[user('Up?'), user('Well?')], afterResult])
      expect((await ask(models, { messages: [...before, user('And now?')] })).text).toBe('All is well.');
  });

  test('reports a prompt that does not fit as an overflow', async () => {
    const { models } = await serve('qwen3', 'All is well.');
    expect(await models.inputLimit({ slot: 'default' })).toBe(24_576);
    await expect(ask(models, { messages: [user('7 '.repeat(40_000))] })).rejects.toMatchObject({
      kind: 'overflow',
    });
  });
});

describe('Ollama', () => {
  const DEFAULT = PRESETS.ollama.model!;
  const LIMITS = 'PARAMETER num_predict 9\nPARAMETER num_thread 1';
  /** Like llama3.2's, it shows the tools only while the last message is the user's. */
  const FORGETFUL = `{{ range $index, $_ := .Messages }}{{ .Role }}: {{ .Content }}
{{ if and (eq .Role "user") (eq (len (slice $.Messages $index)) 1) }}{{ range $.Tools }}{{ . }}{{ end }}{{ end }}
{{ if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}
</tool_call>{{ end }}{{ end }}`;

  let ollama: Awaited<ReturnType<typeof startOllama>>;
  const modelsWith = (keys = '') => modelsFor(`[AI/Provider/p]\nType = ollama\nURL = ${ollama.url}\n${keys}`);
  beforeAll(async () => {
    ollama = await startOllama(folder);
    // The default model's template and parser are part of Ollama itself.
    const builtIn = `RENDERER ${DEFAULT}\nPARSER ${DEFAULT}`;
    await ollama.create(DEFAULT, `FROM ${modelThatSays(XML_CALL)}\n${builtIn}\n${LIMITS}`);
    await ollama.create(
      'forgetful',
      `FROM ${modelThatSays(JSON_CALL)}\nTEMPLATE """${FORGETFUL}"""\n${LIMITS}`,
    );
  }, INSTALL_MS);
  afterAll(() => ollama?.close());

  test("takes every tool with the default model's template", async () => {
    expect(await checkProvider(modelsWith(), 'p', ALL_TOOLS)).toEqual(PASSED);
  });

  test('still shows a tool after a result, with each choice in its schema', async () => {
    const tool = toolNamed('create-server-action');
    const { _debug_info: debug } = await postJson(`${ollama.url}/api/chat`, {
      model: DEFAULT,
      _debug_render_only: true,
      tools: asFunctions([{ ...tool, parameters: portableSchema(tool.parameters) }]),
      messages: [
        { role: 'user', content: 'Up?' },
        { role: 'assistant', content: '', tool_calls: [{ function: CALL }] },
        { role: 'tool', content: '12 days' },
      ],
    });
    expect(debug.rendered_template).toMatch(/create-server-action.*"enum": ?\["notify"\].*12 days/s);
  });

  test('a template that drops the tools after a result fails the check', async () => {
    expect(await checkProvider(modelsWith('Model = forgetful'), 'p', TOOLS)).toMatchObject({
      ok: false,
      detail: expect.stringContaining('is not shown its tools'),
    });
  });

  test('a prompt that does not fit is an overflow, and a missing model is refused', async () => {
    await expect(ask(modelsWith(), { messages: [user('7 '.repeat(40_000))] })).rejects.toMatchObject({
      kind: 'overflow',
    });
    await expect(ask(modelsWith('Model = missing'))).rejects.toMatchObject({
      kind: 'refused',
      message: expect.stringContaining('ollama pull'),
    });
  });
});
