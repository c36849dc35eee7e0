export type FormatName = 'chat' | 'responses' | 'anthropic' | 'mistral' | 'ollama';

interface Preset {
  format: FormatName;
  url?: string;
  model?: string;
  /** The API's path on a host that was given without one. */
  root: string;
}

const presets = {
  openai: { format: 'chat', url: 'https://api.openai.com', root: '/v1', model: 'gpt-6-luna' },
  anthropic: {
    format: 'anthropic',
    url: 'https://api.anthropic.com',
    root: '/v1',
    model: 'claude-sonnet-5-5',
  },
  mistral: { format: 'mistral', url: 'https://api.mistral.ai', root: '/v1', model: 'mistral-large-latest' },
  ollama: { format: 'ollama', url: 'http://127.0.0.1:11434', root: '/api', model: 'qwen3.5' },
  openrouter: { format: 'chat', url: 'https://openrouter.ai', root: '/api/v1' },
  litellm: { format: 'chat', url: 'http://127.0.0.1:4000', root: '/v1' },
  gemini: {
    format: 'chat',
    url: 'https://generativelanguage.googleapis.com',
    root: '/v1beta/openai',
    model: 'gemini-3.8-flash',
  },
  azure: { format: 'responses', root: '/openai/v1' },
} satisfies Record<string, Preset>;

export type ProviderType = keyof typeof presets;
export const PRESETS: Record<ProviderType, Preset> = presets;
export const PROVIDER_TYPES = Object.keys(presets) as ProviderType[];

const ENDINGS: Record<FormatName, string> = {
  chat: '/chat/completions',
  mistral: '/chat/completions',
  responses: '/responses',
  anthropic: '/messages',
  ollama: '/chat',
};

const FORMAT_BY_PATH: [RegExp, FormatName][] = [
  [/\/chat\/completions$/, 'chat'],
  [/\/responses$/, 'responses'],
  [/\/v1\/messages$/, 'anthropic'],
  [/\/api\/chat$/, 'ollama'],
];

/** Paths that services document as a "base URL". Any other path is taken to be the endpoint itself. */
const BASE_PATH = /\/(v\d+[a-z\d]*|api|openai|anthropic|deployments\/[^/]+)$/;

export interface ProviderEndpoint {
  format: FormatName;
  url: URL;
}

/** Completes a host or base URL. Only the path ever changes. */
export function endpointOf(type: ProviderType, given: URL): ProviderEndpoint {
  const preset = PRESETS[type];
  const path = given.pathname.replace(/\/$/, '');
  const named = FORMAT_BY_PATH.find(([pattern]) => pattern.test(path))?.[1];
  if (named) return { format: named === 'chat' && type === 'mistral' ? type : named, url: at(given, path) };

  let format = preset.format;
  if (type === 'openai' && isOpenAi(given)) format = 'responses';
  // Azure has no Responses API below a deployment's path.
  if (type === 'azure' && path.includes('/deployments/')) format = 'chat';
  if (type === 'ollama' && path.endsWith('/v1')) {
    return { format, url: at(given, path.replace(/v1$/, 'api/chat')) };
  }
  if (path && !BASE_PATH.test(path)) return { format, url: given };
  const unversioned = format === 'anthropic' && !path.endsWith('/v1');
  const base = !path || unversioned ? path + preset.root : path;
  return { format, url: at(given, base + ENDINGS[format]) };
}

/** Another route of the same API, such as `/models`; undefined when the endpoint's path is unusual. */
export function besideEndpoint({ format, url }: ProviderEndpoint, route: string): URL | undefined {
  if (!url.pathname.endsWith(ENDINGS[format])) return undefined;
  return at(url, url.pathname.slice(0, -ENDINGS[format].length) + route);
}

export function isOpenAi(url: URL): boolean {
  return /(^|\.)api\.openai\.com$/.test(url.hostname);
}

/** Whether the URL is one of the public services in the presets, which all require a key. */
export function needsToken(url: URL): boolean {
  return url.protocol === 'https:' && Object.values(PRESETS).some((preset) => preset.url === url.origin);
}

function at(url: URL, pathname: string): URL {
  return Object.assign(new URL(url), { pathname });
}
