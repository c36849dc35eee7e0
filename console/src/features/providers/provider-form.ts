import type { InputOf, ItemOf, Slot } from '../../api/types';

export type StoredProvider = ItemOf<'list-stored-providers'>;
export type ProviderFields = Omit<InputOf<'update-provider'>, 'name'>;
export type Values = ReturnType<typeof valuesOf>;

export const TYPE_LABELS: Record<NonNullable<StoredProvider['type']>, string> = {
  anthropic: 'Anthropic',
  openai: 'OpenAI, or a compatible server',
  azure: 'Azure OpenAI',
  gemini: 'Gemini',
  mistral: 'Mistral',
  ollama: 'Ollama',
  openrouter: 'OpenRouter',
  litellm: 'LiteLLM',
};

export const SLOT_USES: Record<Slot, string> = {
  default: 'Every slot that has no provider',
  interactive: 'Chats',
  background: 'Tasks and operators',
  analytical: 'Incident analysis',
  delegation: 'Work that a run hands on',
  fast: 'Short, simple requests',
  guard: 'Checks for prompt injection',
};

export function valuesOf(provider: Partial<StoredProvider>) {
  const text = (value: string | number | null | undefined): string => String(value ?? '');
  return {
    name: text(provider.name),
    type: provider.type ?? 'openai',
    url: text(provider.url),
    model: text(provider.model),
    token: '',
    removeToken: false,
    slots: provider.slots ?? [],
    fallback: text(provider.fallback),
    proxy: text(provider.proxy),
    verifySsl: provider.verifySsl ?? true,
    temperature: text(provider.temperature),
    topP: text(provider.topP),
    contextSize: text(provider.contextSize),
    contextWindow: text(provider.contextWindow),
    timeout: text(provider.timeout),
    maxConcurrency: text(provider.maxConcurrency),
  };
}

/** An empty field becomes null, which removes its value. An empty token keeps the stored one. */
export function fieldsOf(values: Values): ProviderFields {
  const number = (text: string): number | null => (text === '' ? null : Number(text));
  return {
    type: values.type,
    url: values.url || null,
    model: values.model || null,
    token: values.removeToken ? null : values.token || undefined,
    slots: values.slots,
    fallback: values.fallback || null,
    proxy: values.proxy || null,
    verifySsl: values.verifySsl,
    temperature: number(values.temperature),
    topP: number(values.topP),
    contextSize: number(values.contextSize),
    contextWindow: number(values.contextWindow),
    timeout: number(values.timeout),
    maxConcurrency: number(values.maxConcurrency),
  };
}
