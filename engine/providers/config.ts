import { readFile, stat } from 'node:fs/promises';
import { messageOf, Refusal } from '../../core/common/errors';
import type { DebugTag } from '../../core/common/log';
import { PROXY_VARIABLES } from '../../core/common/proxy';
import { decodeText } from '../../core/common/utf8';
import { badLine, type Environment, entryValue, type IniSection, parseIni } from './ini';
import { type ProviderConfig, type ProviderSection, readProvider } from './provider-config';
import { PROVIDER_KEYS } from './provider-keys';
import { isNamed } from './routing';
import { ConfigSection, closestMatch } from './section';
import { SLOTS } from './types';

export interface Config {
  /** Each slot is listed by one provider at most, and `default` by exactly one. */
  providers: ProviderConfig[];
  promptInjectionGuard: boolean;
  debugTags: DebugTag[];
  /** Where the providers came from, as a phrase for the start-up message. */
  source: string;
  warnings: string[];
}

const MAX_FILE_BYTES = 1024 * 1024;

/** A key that is set together with a base URL belongs to that server, and must not go to the vendor. */
const VARIABLES = [
  { variable: 'ANTHROPIC_API_KEY', type: 'anthropic', urlVariable: 'ANTHROPIC_BASE_URL' },
  { variable: 'OPENAI_API_KEY', type: 'openai', urlVariable: 'OPENAI_BASE_URL' },
  { variable: 'MISTRAL_API_KEY', type: 'mistral' },
  { variable: 'OLLAMA_HOST', type: 'ollama' },
];

export const HOW_TO_ADD_A_PROVIDER =
  'Start Nocturne with --config FILE, where the file has an [AI/Provider/<name>] section, ' +
  `or with no file and one of ${VARIABLES.map(({ variable }) => variable).join(', ')} set`;

export async function loadConfig(file: string | undefined, env: Environment): Promise<Config> {
  if (file === undefined) return fromVariables(env);
  try {
    if ((await stat(file)).size > MAX_FILE_BYTES) throw new Error('it is larger than 1 MiB');
    const config = parseConfig(decodeText(await readFile(file)), env);
    return { ...config, source: file, warnings: config.warnings.map((warning) => `${file}: ${warning}`) };
  } catch (error) {
    throw new Refusal('invalid', `${file}: ${messageOf(error)}`);
  }
}

/** `loadConfig` for text that is already at hand, such as a lab model's section. */
export function parseConfig(text: string, env: Environment): Config {
  if (text.trimStart().startsWith('<')) throw new Refusal('invalid', 'it is XML. Only the INI form is read');
  const warnings: string[] = [];
  const sections = parseIni(text);
  const named = (name: string): IniSection | undefined =>
    sections.find(({ path }) => path.join('/').toLowerCase() === name);
  const empty = { path: [], line: 1, entries: [] };
  const ai = new ConfigSection(
    named('ai') ?? empty,
    ['DefaultProvider', 'PromptInjectionGuard'],
    env,
    warnings,
  );

  const declared = sections.filter(isProvider).map((ini) => {
    const section = new ConfigSection(ini, PROVIDER_KEYS, env, warnings);
    return { section, provider: readProvider(ini.path.slice(2).join('/'), section, env) };
  });
  resolveFallbacks(declared);
  const providers = declared.map(({ provider }) => provider);
  const defaultName = ai.text('DefaultProvider');
  const preferred = defaultName ? providers.find(isNamed(defaultName)) : undefined;
  if (defaultName && !preferred)
    throw ai.refuse('DefaultProvider', `there is no [AI/Provider/${defaultName}]`);
  assignSlots(declared, preferred);
  if (providers.length === 0) warnings.push('there is no [AI/Provider/<name>] section');

  return {
    providers,
    promptInjectionGuard: ai.flag('PromptInjectionGuard') ?? true,
    debugTags: [named(''), named('server')].flatMap((section) => readDebugTags(section ?? empty, env)),
    source: 'the given text',
    warnings,
  };
}

interface Declared {
  section: ProviderSection;
  provider: ProviderConfig;
}

/**
 * Refuses a misspelt provider header, because skipping the section would give its slots to another provider.
 */
function isProvider({ path, line }: IniSection): boolean {
  const header = path.join('/').toLowerCase();
  if (/^ai\/provider\/./.test(header)) return true;
  const [first = '', second = ''] = header.split(/[^a-z\d]+/);
  if (first === 'provider' || (/^a[il1]$/.test(first) && closestMatch(second, ['provider']))) {
    throw badLine(line, "a provider's section is written [AI/Provider/<name>]");
  }
  return false;
}

function resolveFallbacks(declared: Declared[]): void {
  const providers = declared.map(({ provider }) => provider);
  for (const { provider, section } of declared) {
    if (!provider.fallback) continue;
    const fallback = providers.find(isNamed(provider.fallback));
    if (!fallback || fallback === provider) {
      throw section.refuse('Fallback', 'Fallback must be the name of one other provider in this file');
    }
    provider.fallback = fallback.name;
  }
}

function assignSlots(declared: Declared[], preferred: ProviderConfig | undefined): void {
  if (preferred && !preferred.slots.includes('default')) preferred.slots.unshift('default');
  for (const slot of SLOTS) {
    const claims = declared.filter(({ provider }) => provider.slots.includes(slot));
    const owner = (slot === 'default' && preferred) || claims[0]?.provider;
    if (!owner && slot === 'default' && declared[0]) {
      throw declared[0].section.refuse(
        'Slots',
        'no provider has the default slot, and DefaultProvider is not set',
      );
    }
    for (const { provider, section } of claims.filter((claim) => claim.provider !== owner)) {
      provider.slots = provider.slots.filter((other) => other !== slot);
      if (section.has('Slots')) section.warn('Slots', `the ${slot} slot is already served by ${owner?.name}`);
    }
  }
}

function readDebugTags({ entries }: IniSection, env: Environment): DebugTag[] {
  return entries
    .filter(({ key }) => key?.toLowerCase() === 'debugtags')
    .flatMap((entry) =>
      entryValue(entry, env)
        .split(',')
        .filter((item) => item.trim())
        .map((item) => {
          const [, pattern, level] = /^([^\s:]+)\s*:\s*(-?\d+)$/.exec(item.trim()) ?? [];
          if (!pattern) throw badLine(entry.line, 'DebugTags is a list such as ai.*:6,ai.provider:8');
          return { pattern: pattern.toLowerCase(), level: Math.max(0, Number(level)) };
        }),
    );
}

function fromVariables(env: Environment): Config {
  const set = VARIABLES.filter(({ variable }) => env[variable]?.trim());
  if (set.length > 1) {
    const names = set.map(({ variable }) => variable).join(' and ');
    throw new Refusal('invalid', `${names} are set. Keep one, or choose with --config FILE`);
  }
  const bare = { promptInjectionGuard: true, debugTags: [], warnings: [] };
  if (!set[0]) return { ...bare, providers: [], source: 'no config file and no provider variable' };

  const { variable, type, urlVariable } = set[0];
  const baseUrl = urlVariable && env[urlVariable]?.trim();
  const source = baseUrl ? `${variable} and ${urlVariable}` : variable;
  const values =
    type === 'ollama'
      ? { Type: type, URL: ollamaUrl(env[variable]?.trim() ?? '') }
      : { Type: type, Token: env[variable], ...(baseUrl ? { URL: baseUrl } : {}) };
  const lines = Object.keys(values).map((key) => `${key} = \${${key}}`);
  const proxying = Object.fromEntries(PROXY_VARIABLES.map((name) => [name, env[name]]));
  try {
    const { providers } = parseConfig([`[AI/Provider/${type}]`, ...lines].join('\n'), {
      ...values,
      ...proxying,
    });
    return { ...bare, providers, source };
  } catch (error) {
    throw new Refusal('invalid', messageOf(error).replace(/^line \d+/, source));
  }
}

/** OLLAMA_HOST is also the address that Ollama listens on, so it may lack a scheme, a port or a host. */
function ollamaUrl(host: string): string {
  const local = host.replace(/^(?<scheme>https?:\/\/)?(0\.0\.0\.0|\[::\]|(?=:\d))/, '$<scheme>127.0.0.1');
  if (local.includes('://')) return local;
  return /:\d+(\/|$)/.test(local) ? `http://${local}` : `http://${local.replace(/\/|$/, ':11434/')}`;
}
