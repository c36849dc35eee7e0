import { PROXY_FORM, parseProxy, proxyFor } from '../../core/common/proxy';
import { badLine, type Environment } from './ini';
import {
  endpointOf,
  isOpenAi,
  needsToken,
  PRESETS,
  PROVIDER_TYPES,
  type ProviderEndpoint,
  type ProviderType,
} from './presets';
import type { ProviderKey } from './provider-keys';
import { type ConfigValues, closestMatch } from './section';
import { SLOTS, type Slot } from './types';

export interface ProviderConfig extends ProviderEndpoint {
  name: string;
  type: ProviderType;
  model: string;
  token: string | undefined;
  temperature: number | undefined;
  topP: number | undefined;
  verifySsl: boolean;
  proxy: URL | undefined;
  /** Used when the server reports no context size. Ollama is asked to use this size. */
  contextWindow: number;
  maxOutputTokens: number | undefined;
  timeoutMs: number;
  slots: Slot[];
  fallback: string | undefined;
  maxConcurrency: number | undefined;
  /** An admin added it. The others come from the config file or the environment. */
  stored?: true;
}

export type ProviderSection = ConfigValues<ProviderKey>;

const MAX_TOKENS = 100_000_000;

export function readProvider(name: string, section: ProviderSection, env: Environment): ProviderConfig {
  const type = readType(section);
  const endpoint = endpointOf(type, readUrl(section, type));
  const topP = readSampling(section, 'TopP');
  // In NetXMS, ContextSize is the output limit for Anthropic and the window for Ollama.
  const size = section.integer('ContextSize', 0, MAX_TOKENS) || undefined;
  const sizeIsOutput = endpoint.format === 'anthropic';
  const window = section.integer('ContextWindow', 1024, MAX_TOKENS) ?? (sizeIsOutput ? undefined : size);
  return {
    name,
    type,
    ...endpoint,
    model: readModel(section, type, endpoint.url),
    token: readToken(section, endpoint.url),
    temperature: readSampling(section, 'Temperature'),
    topP: topP && Math.min(topP, 1),
    verifySsl: section.flag('VerifySSL') ?? true,
    proxy: readProxy(section, endpoint.url, env),
    contextWindow: window ?? usualWindow(type, endpoint),
    maxOutputTokens: sizeIsOutput ? size : undefined,
    timeoutMs: (section.integer('Timeout', 0, 86_400) || 180) * 1000,
    slots: readSlots(section),
    fallback: section.text('Fallback'),
    maxConcurrency: section.integer('MaxConcurrency', 0, 1000) || undefined,
  };
}

function readType(section: ProviderSection): ProviderType {
  const written = section.text('Type')?.toLowerCase();
  if (!written && section.has('Type')) throw section.refuse('Type', 'Type is empty');
  if (!written && !section.has('URL') && isForAnotherVendor(section)) {
    throw section.refuse('Type', 'Type is missing, which means OpenAI, but the Token or Model is not theirs');
  }
  const type = PROVIDER_TYPES.find((candidate) => candidate === (written ?? 'openai'));
  if (type) return type;
  const complaint = `Type is not one of ${PROVIDER_TYPES.join(', ')}`;
  // NetXMS reads any other type as ollama. Without a URL, that would hand a cloud key to a local port.
  if (section.text('Token') && !section.has('URL')) throw section.refuse('Type', complaint);
  section.warn('Type', `${complaint}, so it is read as ollama unless the URL's path names another API`);
  return 'ollama';
}

function isForAnotherVendor(section: ProviderSection): boolean {
  const otherModels = /^(claude|mistral|llama|qwen|gemma|gemini|deepseek)|\//i;
  return /^sk-(ant|or)-/.test(section.text('Token') ?? '') || otherModels.test(section.text('Model') ?? '');
}

function readUrl(section: ProviderSection, type: ProviderType): URL {
  if (!section.has('URL')) {
    const stray = section.unknown.find(
      ({ key = '', raw }) => /url|uri|host|endpoint|base|server|address/i.test(key) || raw.includes('://'),
    );
    if (stray) throw badLine(stray.line, `${stray.key} is not a key. The server's address goes in URL`);
  }
  const text = section.has('URL') ? section.text('URL') : PRESETS[type].url;
  if (!text || !/^https?:\/\/[^\s/]\S*$/i.test(text) || !URL.canParse(text)) {
    throw section.refuse('URL', 'URL must be an address that starts with http:// or https://');
  }
  const url = new URL(text);
  if (url.username || url.password)
    throw section.refuse('URL', 'URL must hold no login. Put the key in Token');
  return url;
}

function readModel(section: ProviderSection, type: ProviderType, url: URL): string {
  const deployment = /\/openai\/deployments\/([^/]+)/.exec(url.pathname)?.[1];
  const model = section.text('Model') ?? deployment ?? PRESETS[type].model;
  if (!model) throw section.refuse('Model', `a provider of type ${type} needs a Model`);
  return model;
}

function readToken(section: ProviderSection, url: URL): string | undefined {
  const token = section.text('Token');
  if (token && !/^[!-~]+$/.test(token)) {
    throw section.refuse('Token', 'Token must be the key alone, with no spaces or characters outside ASCII');
  }
  if (!token && needsToken(url))
    section.warn('Token', `${url.host} needs a Token; until then nothing is sent`);
  return token;
}

/** The proxy that a provider's section names, or else the one that the environment gives for its URL. */
function readProxy(section: ProviderSection, target: URL, env: Environment): URL | undefined {
  if (!section.has('Proxy')) return proxyFor(target, env);
  const written = section.text('Proxy') ?? '';
  if (written.toLowerCase() === 'none') return undefined;
  const proxy = parseProxy(written);
  if (!proxy) throw section.refuse('Proxy', `Proxy ${PROXY_FORM}, or none`);
  return proxy;
}

function readSampling(section: ProviderSection, key: 'Temperature' | 'TopP'): number | undefined {
  const value = section.decimal(key) ?? -1;
  return value < 0 ? undefined : value;
}

function readSlots(section: ProviderSection): Slot[] {
  if (!section.has('Slots')) return ['default'];
  const written = new Set(
    section
      .text('Slots')
      ?.toLowerCase()
      .match(/[^\s,;]+/g),
  );
  for (const word of written) {
    if (SLOTS.some((slot) => slot === word)) continue;
    const complaint = `"${word}" is not one of the slots ${SLOTS.join(', ')}`;
    // A misspelt slot would be served by the default provider, which may be a cloud service.
    if (closestMatch(word, SLOTS)) throw section.refuse('Slots', complaint);
    section.warn('Slots', `${complaint} and is ignored`);
  }
  return SLOTS.filter((slot) => written.has(slot));
}

function usualWindow(type: ProviderType, { format, url }: ProviderEndpoint): number {
  if (format === 'anthropic') return 200_000;
  if (type === 'gemini') return 1_000_000;
  return type === 'azure' || isOpenAi(url) ? 128_000 : 32_768;
}
