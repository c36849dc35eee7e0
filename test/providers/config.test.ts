import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { Refusal } from '../../core/common/errors';
import { loadConfig, parseConfig } from '../../engine/providers/config';

const plain = (value: unknown) => JSON.parse(JSON.stringify(value));
const provider = (keys: string, env = {}) => plain(parseConfig(`[AI/Provider/p]\n${keys}`, env).providers[0]);

const SERVER_FILE = `# Monitoring server
DBDriver = pgsql.ddr
DBPassword = \${NOT_SET}\`not run\`
DebugTags = ai.*:6, db.query:0
[WEBAPI]
URL = http://127.0.0.1:8000
a line that means nothing to us

[AI/Provider/gpt-5.6]
URL = http://127.0.0.1:8001/v1/chat/completions   # the gateway
Token = "a#b;c"
Slots = default, Analytical

*AI/Provider/local
Type = ollama
Slots = fast,guard
Fallback = GPT-5.6

[AI]
DefaultProvider = local
PromptInjectionGuard = no
`;

test("a monitoring server's whole file is read as it is", () => {
  expect(plain(parseConfig(SERVER_FILE, {}))).toMatchObject({
    providers: [
      {
        name: 'gpt-5.6',
        url: 'http://127.0.0.1:8001/v1/chat/completions',
        token: 'a#b;c',
        slots: ['analytical'],
      },
      { name: 'local', slots: ['default', 'fast', 'guard'], fallback: 'gpt-5.6' },
    ],
    promptInjectionGuard: false,
    debugTags: [
      { pattern: 'ai.*', level: 6 },
      { pattern: 'db.query', level: 0 },
    ],
    warnings: ['line 12: the default slot is already served by local'],
  });
});

test.each([
  ['CRLF and a BOM', `\uFEFF${SERVER_FILE.replaceAll('\n', '\r\n')}`],
  ['CR alone', SERVER_FILE.replaceAll('\n', '\r')],
  ['tabs and indentation', SERVER_FILE.replaceAll(' = ', '\t=\t').replaceAll('\n', ' \n  ')],
  ['lower-case names', SERVER_FILE.replace(/^\w+ =|AI(\/Provider)?/gm, (name) => name.toLowerCase())],
])('%s make no difference', (_, text) => {
  expect(plain(parseConfig(text, {}))).toEqual(plain(parseConfig(SERVER_FILE, {})));
});

test.each([
  ['', 'responses', 'https://api.openai.com/v1/responses', 'gpt-6-luna'],
  ['Type = Anthropic', 'anthropic', 'https://api.anthropic.com/v1/messages', 'claude-sonnet-5-5'],
  ['Type = mistral', 'mistral', 'https://api.mistral.ai/v1/chat/completions', 'mistral-large-latest'],
  ['Type = ollama', 'ollama', 'http://127.0.0.1:11434/api/chat', 'qwen3.5'],
  ['Type = local', 'ollama', 'http://127.0.0.1:11434/api/chat', 'qwen3.5'],
  ['Type = openrouter\nModel = m', 'chat', 'https://openrouter.ai/api/v1/chat/completions', 'm'],
  [
    'Type = gemini',
    'chat',
    'https://generativelanguage.googleapis.com/v1beta/openai/chat/completions',
    'gemini-3.8-flash',
  ],
  ['Type = litellm\nModel = m', 'chat', 'http://127.0.0.1:4000/v1/chat/completions', 'm'],
])('%j has its defaults', (keys, format, url, model) => {
  expect(provider(keys)).toMatchObject({
    format,
    url,
    model,
    verifySsl: true,
    timeoutMs: 180_000,
    slots: ['default'],
  });
});

test.each([
  ['openai', '', 'chat', '/v1/chat/completions'],
  ['openai', '/v1/', 'chat', '/v1/chat/completions'],
  ['openai', '/v1/responses', 'responses', '/v1/responses'],
  ['openai', '/gateway/ask?team=noc', 'chat', '/gateway/ask?team=noc'],
  ['anthropic', '/anthropic', 'anthropic', '/anthropic/v1/messages'],
  ['anthropic', '/v1', 'anthropic', '/v1/messages'],
  ['ollama', '/v1', 'ollama', '/api/chat'],
  ['azure', '/', 'responses', '/openai/v1/responses'],
  ['azure', '/openai/v1/chat/completions', 'chat', '/openai/v1/chat/completions'],
  [
    'azure',
    '/openai/deployments/d?api-version=1',
    'chat',
    '/openai/deployments/d/chat/completions?api-version=1',
  ],
  ['vllm', '/v1/chat/completions', 'chat', '/v1/chat/completions'],
  ['other', '', 'ollama', '/api/chat'],
])('type %s at %j speaks %s on that same host', (type, path, format, endpoint) => {
  expect(provider(`Type = ${type}\nModel = m\nURL = http://127.0.0.9:81${path}`)).toMatchObject({
    format,
    url: `http://127.0.0.9:81${endpoint}`,
  });
});

test('-1 leaves sampling to the provider, and ContextSize keeps its two meanings', () => {
  expect(Object.keys(provider('Temperature = -1\nTopP = -1'))).not.toEqual(
    expect.arrayContaining(['temperature']),
  );
  expect(provider('Type = anthropic\nContextSize = 4096')).toMatchObject({
    maxOutputTokens: 4096,
    contextWindow: 200_000,
  });
  expect(provider('Type = ollama')).toMatchObject({ contextWindow: 32_768 });
});

test("a variable's value is taken as it is", () => {
  const keys = 'Token = ${KEY}\nModel = ${MODEL:-small}';
  expect(provider(keys, { KEY: '$&${X}#"\n' })).toMatchObject({ token: '$&${X}#"', model: 'small' });
});

test.each([
  ['Ulr = http://127.0.0.1:8000', 'line 2: Ulr is not a key. Did you mean URL?'],
  ['BaseURL = 127.0.0.1:8000', "line 2: BaseURL is not a key. The server's address goes in URL"],
  ['URL: http://127.0.0.1:8000/?a=b', 'line 2: expected "Key = value"'],
  ['URL =', 'line 2: URL must be'],
  ['URL = 127.0.0.1:8000', 'line 2: URL must be'],
  ['URL = http://me:secret@127.0.0.1', 'line 2: URL must hold no login'],
  ['URL = ${GATEWAY}', 'line 2: URL needs the variable GATEWAY'],
  ['Token = sk-ant-secret', 'line 1: Type is missing'],
  ['Model = claude-sonnet-5-5', 'line 1: Type is missing'],
  ['Type =', 'line 2: Type is empty'],
  ['Type = antropic\nToken = secret', 'line 2: Type is not one of'],
  ['Type = azure', 'line 1: URL must be'],
  ['Type = openrouter', 'needs a Model'],
  ['Token = Bearer secret', 'line 2: Token must be the key alone'],
  ['Token = "secret', 'line 2: Token needs a matching pair'],
  ['Token = `cat secret`', 'never run'],
  ['Token = secret\nToken = other', 'line 3: Token already has another value on line 2'],
  ['Slot = fast', 'Did you mean Slots?'],
  ['Slots = default,backgruond', 'line 2: "backgruond" is not one of the slots'],
  ['Slots = fast', 'no provider has the default slot'],
  ['Fallback = gone', 'line 2: Fallback must be'],
  ['Temperature = 0,7', 'line 2: Temperature must be a number'],
  ['ContextSize = 32k', 'line 2: ContextSize must be a whole number'],
  ['VerifySSL = maybe', 'line 2: VerifySSL must be true or false'],
  ['[AI]\nDefaultProvider = gone', 'line 3: there is no [AI/Provider/gone]'],
  ['[AI]\nDefaultProvder = p', 'Did you mean DefaultProvider?'],
  ['[AI/Providers/local]', "line 2: a provider's section is written"],
  ['[AI.Provider.local]', "line 2: a provider's section is written"],
])('%j is refused', (keys, message) => {
  expect(() => provider(keys)).toThrow(message);
  expect(() => provider(keys)).not.toThrow('secret');
});

test('an unknown key that cannot send data elsewhere is only a warning', () => {
  const { warnings } = parseConfig('[AI/Provider/p]\nType = ollama\nKeepAlive = 5m', {});
  expect(warnings).toEqual(['line 3: KeepAlive is not a key of [AI/Provider/p] and is ignored']);
});

test('any edit of a file gives a config or a refusal that names a line', () => {
  fc.assert(
    fc.property(fc.nat(SERVER_FILE.length), fc.nat(9), fc.string(), (at, removed, added) => {
      try {
        parseConfig(`\n#\n${SERVER_FILE.slice(0, at)}${added}${SERVER_FILE.slice(at + removed)}`, {});
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
        expect((error as Error).message).toMatch(/^line \d+: /);
      }
    }),
    { seed: 5, numRuns: 500 },
  );
});

test('a file is named in errors, and its providers take no key from the environment', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'nocturne-config-'));
  const file = join(folder, 'nocturne.conf');
  await expect(loadConfig(file, {})).rejects.toThrow(`${file}: `);
  await writeFile(file, '[AI/Provider/p]', 'utf16le');
  await expect(loadConfig(file, {})).rejects.toThrow('Save it as UTF-8');
  await writeFile(file, '[AI/Provider/p]');
  const config = await loadConfig(file, { OPENAI_API_KEY: 'a', ANTHROPIC_API_KEY: 'b' });
  await rm(folder, { recursive: true });
  expect(config).toMatchObject({
    source: file,
    providers: [{ token: undefined }],
    warnings: [expect.stringContaining('needs a Token')],
  });
});

describe('with no file', () => {
  test.each([
    [
      { ANTHROPIC_API_KEY: 'k', OPENAI_API_KEY: '' },
      'ANTHROPIC_API_KEY',
      'https://api.anthropic.com/v1/messages',
    ],
    [{ MISTRAL_API_KEY: 'k' }, 'MISTRAL_API_KEY', 'https://api.mistral.ai/v1/chat/completions'],
    [
      { OPENAI_API_KEY: 'k', OPENAI_BASE_URL: 'http://127.0.0.1:81/v1' },
      'OPENAI_API_KEY and OPENAI_BASE_URL',
      'http://127.0.0.1:81/v1/chat/completions',
    ],
    [{ OLLAMA_HOST: '0.0.0.0' }, 'OLLAMA_HOST', 'http://127.0.0.1:11434/api/chat'],
    [{ OLLAMA_HOST: ':81' }, 'OLLAMA_HOST', 'http://127.0.0.1:81/api/chat'],
    [{ OLLAMA_HOST: '[::1]' }, 'OLLAMA_HOST', 'http://[::1]:11434/api/chat'],
    [{ OLLAMA_HOST: 'https://127.0.0.9/' }, 'OLLAMA_HOST', 'https://127.0.0.9/api/chat'],
  ])('%j is enough', async (env, source, url) => {
    expect(plain(await loadConfig(undefined, env))).toMatchObject({
      source,
      providers: [{ url, slots: ['default'] }],
    });
  });

  test('several variables are refused by name, and none means no provider', async () => {
    await expect(loadConfig(undefined, { OPENAI_API_KEY: 'k', OLLAMA_HOST: 'h' })).rejects.toThrow(
      'OPENAI_API_KEY and OLLAMA_HOST are set',
    );
    expect((await loadConfig(undefined, {})).providers).toEqual([]);
  });
});
