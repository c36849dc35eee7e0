import type { JsonSchema } from '../../core/common/schemas';

export const SLOTS = [
  'default',
  'interactive',
  'background',
  'analytical',
  'delegation',
  'fast',
  'guard',
] as const;
export type Slot = (typeof SLOTS)[number];

export interface Tool {
  name: string;
  description: string;
  parameters: JsonSchema;
}

/** A call as the model asked for it. */
export interface RequestedCall {
  name: string;
  /** Empty when `defect` is set: broken arguments are never repaired. */
  arguments: Record<string, unknown>;
  defect?: 'cut-off' | 'malformed';
}

/** `id` is ours: servers repeat theirs or leave them out. Adapters derive wire ids from it. */
export interface ToolCall extends RequestedCall {
  id: number;
}

/**
 * Content that a provider needs back unchanged, such as signed thinking. It is only sent to the same provider
 * and model.
 */
interface NativeReply {
  provider: string;
  model: string;
  content: unknown;
}

export type Message =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls: ToolCall[]; native?: NativeReply }
  | { role: 'tool'; callId: number; name: string; text: string; isError: boolean };

/** Every call in `messages` is followed by its result, and the last message is not the assistant's. */
export interface ModelRequest {
  system: string;
  messages: Message[];
  tools: Tool[];
  temperature?: number;
  maxOutputTokens?: number;
}

export interface Usage {
  /** The whole prompt, cached or not. */
  inputTokens: number;
  cachedTokens: number;
  /** The part of the input that was written to the cache, where the provider says so. */
  cacheWriteTokens?: number;
  outputTokens: number;
}

export interface ModelReply {
  provider: string;
  model: string;
  text: string;
  calls: RequestedCall[];
  /** `paused` means that the provider wants the conversation sent again to continue the reply. */
  stop: 'done' | 'length' | 'refusal' | 'paused';
  usage: Usage;
  native?: NativeReply;
}

/** Who should answer: a slot, unless a provider (and perhaps another of its models) is named. */
export interface ModelChoice {
  slot: Slot;
  provider?: string;
  model?: string;
  /** For the request; the provider's own settings apply when they are left out. */
  temperature?: number;
  maxOutputTokens?: number;
}

export interface CallOptions {
  signal: AbortSignal;
  /** The reply's text so far. It starts again from the beginning when a fallback takes over. */
  onText?: (textSoFar: string) => void;
  /** Called with zeros as a request is sent, and again whenever the reply grows. */
  onProgress?: (progress: Progress) => void;
  /** Reports the chosen provider's failure, and does not try its fallback. */
  withoutFallback?: boolean;
}

/** What one provider has sent of its reply so far. */
export interface Progress {
  provider: string;
  model: string;
  /** The length of the text, the thinking, and the names and arguments of calls. */
  characters: number;
  calls: number;
}

/**
 * - `outage`: unreachable, overloaded, rate-limited or cut off. Worth waiting out.
 * - `overflow`: the request does not fit the context window.
 * - `refused`: a wrong key, model or URL, or no credit. Every request fails until a person fixes it.
 * - `rejected`: this request is at fault. It will fail the same way again.
 */
export type ModelFailureKind = 'outage' | 'overflow' | 'refused' | 'rejected';

/** The message names the provider, says what to fix, and holds no key. */
export class ModelFailure extends Error {
  override readonly name = 'ModelFailure';

  constructor(
    readonly kind: ModelFailureKind,
    readonly provider: string,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

export interface ProviderSummary {
  name: string;
  type: string;
  model: string;
  slots: Slot[];
  fallback: string | null;
  /** It comes from the config file or the environment. */
  readOnly: boolean;
}

export interface Models {
  /** One attempt on the chosen provider, then on its fallbacks. Throws ModelFailure, or the abort's reason. */
  complete(choice: ModelChoice, request: ModelRequest, options: CallOptions): Promise<ModelReply>;
  /** How many tokens a request may hold, with room left for the reply. */
  inputLimit(choice: ModelChoice): Promise<number>;
  /** Whether a provider serves the slot; `guard` falls back to `fast` only, the others to `default`. */
  serves(slot: Slot): boolean;
  /** The name of the provider that would be tried first. */
  providerOf(choice: ModelChoice): string | undefined;
  providers(): ProviderSummary[];
}
