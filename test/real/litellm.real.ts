import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../embedded/ports';
import { checkProvider } from '../../engine/providers/check';
import { type LabModel, type LabScript, startLabModel } from '../../lab/model';
import { ask, continued, modelsFor, run, user } from '../providers/support';
import { fromPyPI, INSTALL_MS } from './install';
import { TOOLS } from './model-servers';
import { startServer } from './server';

const KEY = 'sk-lab-key';
const LOCAL = [
  'MODEL_COST_MAP',
  'ANTHROPIC_BETA_HEADERS',
  'AUTOROUTER_PRESETS',
  'BLOG_POSTS',
  'POLICY_TEMPLATES',
];
const PATHS = { chat: '/v1/chat/completions', responses: '/v1/responses', anthropic: '/v1/messages' };

const folder = mkdtempSync(join(tmpdir(), 'nocturne-litellm-'));
let script: LabScript;
let lab: LabModel;
let proxy: Awaited<ReturnType<typeof startServer>>;
let url: string;

beforeAll(async () => {
  const bin = await fromPyPI('litellm', ['litellm[proxy]==1.108.22']);
  lab = await startLabModel((request) => script(request));
  const upstream = (name: string, model: string, base: string) => ({
    model_name: name,
    litellm_params: { model, api_base: base, api_key: 'unused' },
    model_info: { max_input_tokens: 100_000 },
  });
  const config = {
    model_list: [
      upstream('chat', 'hosted_vllm/scripted', `${lab.url}/v1`),
      upstream('anthropic', 'anthropic/scripted', lab.url),
    ],
    litellm_settings: { drop_params: true },
    router_settings: { num_retries: 0, disable_cooldowns: true },
    general_settings: { master_key: KEY },
  };
  writeFileSync(join(folder, 'config.yaml'), JSON.stringify(config));
  const port = await freePort();
  url = `http://127.0.0.1:${port}`;
  const args = ['--config', join(folder, 'config.yaml'), '--host', '127.0.0.1', '--port', String(port)];
  // Otherwise it fetches these lists from the internet as it starts.
  const local = LOCAL.map((name) => [`LITELLM_LOCAL_${name}`, 'True']);
  const env = { HOME: folder, HF_HUB_OFFLINE: '1', ...Object.fromEntries(local) };
  proxy = await startServer(port, join(bin, 'litellm'), args, { env });
}, INSTALL_MS);

afterAll(async () => {
  await Promise.all([proxy?.stop(), lab?.close()]);
  rmSync(folder, { recursive: true, force: true });
});

// The two ends speak different formats, so LiteLLM must understand all that Nocturne sends, and writes every reply itself.
describe.each([
  ['chat', 'anthropic'],
  ['responses', 'anthropic'],
  ['anthropic', 'chat'],
] as const)('%s, translated to %s', (format, upstream) => {
  const modelsWith = (token = KEY) =>
    modelsFor(
      `[AI/Provider/p]\nType = litellm\nURL = ${url}${PATHS[format]}\nModel = ${upstream}\nToken = ${token}`,
    );

  test('text, two calls, their results and usage pass both ways', async () => {
    const models = modelsWith();
    const calls = [run('uptime'), run('echo "Café 🙂"')];
    const usage = { inputTokens: 900, outputTokens: 40 };
    script = () => ({ text: 'Looking at both now.', calls, usage });
    const onText = jest.fn();
    const reply = await ask(models, {}, { onText });
    expect(reply).toMatchObject({ text: 'Looking at both now.', calls, stop: 'done', usage });
    expect(onText.mock.calls.length).toBeGreaterThan(1);

    script = () => ({ text: 'It is up.' });
    expect((await ask(models, { messages: continued([user('Up?')], reply) })).text).toBe('It is up.');
    expect(lab.requests.at(-1)).toMatchObject({
      format: upstream,
      system: 'You look after servers.',
      tools: ['run'],
      messages: [user('Up?'), { role: 'assistant', calls }, { text: 'result 10' }, { text: 'result 11' }],
    });
  });

  test('every tool passes', async () => {
    script = () => ({ calls: [{ name: 'get-uptime', arguments: { host: 'edge-7' } }] });
    const before = lab.requests.length;
    expect(await checkProvider(modelsWith(), 'p', TOOLS)).toMatchObject({
      ok: true,
      detail: expect.stringContaining('91,808 tokens'),
    });
    expect(lab.requests.slice(before + 2).flatMap(({ tools }) => tools.slice(0, -1))).toEqual(
      TOOLS.map(({ name }) => name),
    );
  });

  test('a call that the token limit cut is not run', async () => {
    script = () => ({
      calls: [{ name: 'run', arguments: '{"command":"no interface Vlan1' }],
      stop: 'length',
    });
    expect((await ask(modelsWith())).calls).toEqual([{ name: 'run', arguments: {}, defect: 'cut-off' }]);
  });

  test.each([
    [{ status: 429 }, 'outage'],
    [{ status: 401 }, 'refused'],
    [{ overflow: true }, 'overflow'],
    [{ text: 'All is', streamError: 'Overloaded' }, 'outage'],
    [{ text: 'All is', cut: 'reset' as const }, 'outage'],
  ])('%j behind it is %s', async (fault, kind) => {
    script = () => fault;
    await expect(ask(modelsWith())).rejects.toMatchObject({ kind });
  });

  test('a wrong key is refused', async () => {
    await expect(ask(modelsWith('sk-wrong'))).rejects.toMatchObject({ kind: 'refused' });
  });
});
