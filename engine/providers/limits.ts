import { LRUCache } from 'lru-cache';
import { isRecord } from '../../core/common/json';
import { besideEndpoint, isOpenAi, needsToken } from './presets';
import type { ProviderConfig } from './provider-config';
import type { Transport } from './transport';

export interface ModelLimits {
  window?: number;
  output?: number;
}

const ASK_TIMEOUT_MS = 2000;
const KEEP_MS = 10 * 60_000;
const KEEP_SILENCE_MS = 60_000;

/**
 * Asks the server for its models' limits. Only the first lookup is awaited. Later lookups refresh in the
 * background.
 */
export function serverLimits(
  provider: ProviderConfig,
  transport: Transport,
): (model: string) => Promise<ModelLimits> {
  const cache = new LRUCache<string, ModelLimits>({
    max: 100,
    ttl: KEEP_MS,
    allowStale: true,
    ignoreFetchAbort: true,
    fetchMethod: async (model, known, { options }) => {
      const reported = await ask(provider, transport, model);
      if (reported.window) return reported;
      options.ttl = KEEP_SILENCE_MS;
      return known ?? reported;
    },
  });
  return async (model) => (await cache.fetch(model)) ?? {};
}

async function ask(provider: ProviderConfig, transport: Transport, model: string): Promise<ModelLimits> {
  const { format, type, url, token } = provider;
  if (type === 'azure' || isOpenAi(url) || (!token && needsToken(url))) return {};
  const signal = AbortSignal.timeout(ASK_TIMEOUT_MS);
  const get = async (route: string, body?: object): Promise<Record<string, unknown>> => {
    const address = besideEndpoint(provider, route);
    return fields(address && (await transport.json(address, body, signal).catch(() => undefined)));
  };

  if (type === 'litellm') {
    const entry = listed(await get('/model/info')).find((item) => item.model_name === model);
    return { window: count(fields(entry?.model_info).max_input_tokens) };
  }
  if (format === 'ollama') {
    const info = fields((await get('/show', { model })).model_info);
    const trained = count(info[`${info['general.architecture']}.context_length`]);
    return { window: trained && Math.min(trained, provider.contextWindow) };
  }
  if (format === 'anthropic') {
    const info = await get(`/models/${encodeURIComponent(model)}`);
    return { window: count(info.max_input_tokens), output: count(info.max_tokens) };
  }
  const models = listed(await get('/models'));
  const entry = models.find(({ id }) => id === model) ?? (models.length === 1 ? models[0] : undefined) ?? {};
  if (entry.owned_by === 'llamacpp') {
    // llama.cpp's model list gives the context size from training, not the size that the server runs with.
    const props = await get(url.pathname.endsWith('/v1/chat/completions') ? '/../props' : '/props');
    return { window: count(fields(props.default_generation_settings).n_ctx) };
  }
  // The field names of the context size in vLLM, OpenRouter, Mistral and Groq.
  const reported = [
    entry.max_model_len,
    entry.context_length,
    entry.max_context_length,
    entry.context_window,
  ];
  return { window: reported.map(count).find(Boolean) };
}

function fields(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

function listed({ data }: Record<string, unknown>): Record<string, unknown>[] {
  return Array.isArray(data) ? data.filter(isRecord) : [];
}

function count(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isInteger(value) && value > 0 ? value : undefined;
}
