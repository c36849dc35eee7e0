import { createServer } from 'node:http';
import { LAB_FORMATS } from '../../lab/model';
import { listening, modelsFor, setUp } from './support';

const choice = { slot: 'default' } as const;

async function serving(routes: Record<string, object | 'hang'>, keys: string) {
  const asked: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    asked.push(url);
    if (routes[url] !== 'hang') response.writeHead(routes[url] ? 200 : 404).end(JSON.stringify(routes[url]));
  });
  return {
    asked,
    models: modelsFor(`[AI/Provider/p]\nURL = http://${await listening(server)}\nModel = m\n${keys}`),
  };
}

test.each(LAB_FORMATS)('%s: the server is believed over the config', async (format) => {
  const { models } = await setUp(format, {}, { ContextWindow: 99_000 }, { contextWindow: 16_000 });
  expect(await models.inputLimit(choice)).toBe(12_000);
});

test('Ollama gets no more than it is asked to load', async () => {
  const { models } = await setUp('ollama', {}, { ContextSize: 8000 });
  expect(await models.inputLimit(choice)).toBe(6000);
});

test.each([
  [
    'llama.cpp',
    '',
    {
      '/v1/models': { data: [{ id: 'a.gguf', owned_by: 'llamacpp', meta: { n_ctx_train: 131072 } }] },
      '/props': { default_generation_settings: { n_ctx: 8000 } },
    },
  ],
  [
    'OpenRouter',
    'Type = openrouter',
    {
      '/api/v1/models': {
        data: [
          { id: 'x', context_length: 1 },
          { id: 'm', context_length: 8000 },
        ],
      },
    },
  ],
  [
    'LiteLLM',
    'Type = litellm',
    { '/v1/model/info': { data: [{ model_name: 'm', model_info: { max_input_tokens: 8000 } }] } },
  ],
  ['the config, where the server has no list', 'ContextSize = 8000', {}],
  [
    'the config, where the list is nonsense',
    'ContextSize = 8000',
    { '/v1/models': { data: [null, { id: 'm', max_model_len: -1 }] } },
  ],
  ['the config, where the server never answers', 'ContextSize = 8000', { '/v1/models': 'hang' as const }],
])('the window comes from %s, and is asked for once', async (_, keys, routes) => {
  const { asked, models } = await serving(routes, keys);
  const limits = await Promise.all([models.inputLimit(choice), models.inputLimit(choice)]);

  expect([...limits, await models.inputLimit(choice)]).toEqual([6000, 6000, 6000]);
  expect(asked).toEqual([...new Set(asked)]);
});
