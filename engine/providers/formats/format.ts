import { createHash } from 'node:crypto';
import type { ProviderConfig } from '../provider-config';
import type { Quirk } from '../quirks';
import type { Message, ModelReply, ModelRequest, Tool, ToolCall, Usage } from '../types';

export interface ModelTarget {
  provider: ProviderConfig;
  model: string;
  quirks: ReadonlySet<Quirk>;
}

export interface RawCall {
  name: string;
  /** JSON text, or whatever the server sent in its place. */
  arguments: unknown;
  /** Set when the server itself reports that the call is broken. */
  defect?: 'cut-off' | 'malformed';
}

/** A reply as the server gave it, before its calls and counts are checked. */
export interface RawReply {
  text: string;
  calls: RawCall[];
  stop: ModelReply['stop'];
  usage: Partial<Usage>;
  native?: unknown;
}

/** What one event adds to a reply. `hidden` is thinking, or part of a call. */
export type OnPiece = (piece: { text?: string; hidden?: string; calls?: number }) => void;

export interface WireFormat<Body extends object = object> {
  /**
   * A pure function. The conversation is the last field, so that an earlier request is a prefix of a later
   * request.
   */
  body(request: ModelRequest, target: ModelTarget): Body;
  /** Undefined when the events end before the server has said that the reply is whole. */
  read(events: AsyncIterable<object>, onPiece: OnPiece, sent: Body): Promise<RawReply | undefined>;
}

export type AssistantMessage = Extract<Message, { role: 'assistant' }>;

export const DEFAULT_OUTPUT_TOKENS = 8192;

/**
 * Call 12 is `call00012`, so that the model sees one number for it, which is the one to cite. It has nine letters and
 * digits, because Mistral's models accept no other id, on any server.
 */
function wireId(id: number): string {
  return String(id).padStart(9, 'call00000').slice(-9);
}

/** The call ids of one request. A call with signed reasoning keeps the server's id, if that id is usable. */
export class WireIds {
  private readonly byCall = new Map<number, string>();
  private readonly taken = new Set<string>();

  assign(call: ToolCall, original?: string): string {
    const usable =
      original && /^(?!(?=.{9}$)(?:c|ca|cal|call)?\d+$)[\w.:-]+$/.test(original) && !this.taken.has(original);
    const id = usable ? original : wireId(call.id);
    this.byCall.set(call.id, id);
    this.taken.add(id);
    return id;
  }

  of(callId: number): string {
    return this.byCall.get(callId) ?? wireId(callId);
  }
}

/**
 * Makes a tool name valid. An invalid name that a model invented stays in the history and would fail every
 * later request.
 */
export function wireName(name: string): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
}

/** Services refuse empty content. */
export function nonEmptyContent(text: string): string {
  return text.trim() ? text : '(empty)';
}

export function nativeOf<Content>({ native }: AssistantMessage, target: ModelTarget): Content | undefined {
  const isOwn = native?.provider === target.provider.name && native.model === target.model;
  if (!isOwn || target.quirks.has('no-native')) return undefined;
  // Keyed by format, since a provider may keep its name while its URL changes.
  return (native.content as Record<string, Content> | null)?.[target.provider.format];
}

/** Some chat templates require every user message to follow an assistant message. */
export function turnsOf({ messages }: ModelRequest, { quirks }: ModelTarget): Message[] {
  if (!quirks.has('alternating-roles')) return messages;
  const turns: Message[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    if (message.role === 'user' && last?.role === 'user') {
      turns.splice(-1, 1, { role: 'user', text: `${last.text}\n\n${message.text}` });
    } else if (message.role === 'user' && last?.role === 'tool') {
      turns.push({ role: 'assistant', text: 'I have the results.', calls: [] }, message);
    } else {
      turns.push(message);
    }
  }
  return turns;
}

export function sampling(
  request: ModelRequest,
  target: ModelTarget,
): { temperature?: number; top_p?: number } {
  if (target.quirks.has('no-sampling')) return {};
  return { temperature: request.temperature ?? target.provider.temperature, top_p: target.provider.topP };
}

export function functionTools(tools: Tool[]): { type: 'function'; function: Tool }[] | undefined {
  if (tools.length === 0) return undefined;
  return tools.map(({ name, description, parameters }) => ({
    type: 'function',
    function: { name, description, parameters },
  }));
}

/** Routes requests that start alike to the same cache at OpenAI. */
export function cacheKey({ system }: ModelRequest, { quirks }: ModelTarget): string | undefined {
  if (quirks.has('no-cache-hints')) return undefined;
  return createHash('sha256').update(system).digest('hex').slice(0, 32);
}
