import type { CompletionUsage } from 'openai/resources/completions';
import { serverError } from '../failures';
import { DONE } from '../transport';
import { CallAssembler, type CallDelta, pieceOf, type StreamedCall } from './chat-calls';
import type { OnPiece, RawReply } from './format';

interface ReasoningDetail {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
}

/** What DeepSeek, Kimi, OpenRouter and Gemini want back with a turn that made calls. */
export interface ChatNative {
  reasoning: { reasoning_content?: string; reasoning_details?: ReasoningDetail[] };
  calls: { id?: string; extra?: unknown }[];
}

interface Delta {
  content?: string | { type?: string; text?: string }[] | null;
  refusal?: string | null;
  tool_calls?: CallDelta[] | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: ReasoningDetail[] | null;
}

/** The fields that DeepSeek, LiteLLM and OpenRouter add. */
interface CacheUsage {
  prompt_cache_hit_tokens?: number;
  cache_creation_input_tokens?: number;
  prompt_tokens_details?: { cache_write_tokens?: number };
}

interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; error?: unknown }[] | null;
  usage?: (Partial<CompletionUsage> & CacheUsage) | null;
}

const STOPS: Record<string, RawReply['stop']> = {
  length: 'length',
  model_length: 'length',
  max_tokens: 'length',
  content_filter: 'refusal',
};
const BROKEN_OFF = ['error', 'abort', 'network_error', 'insufficient_system_resource'];

export async function readChat(
  events: AsyncIterable<object>,
  onPiece: OnPiece,
): Promise<RawReply | undefined> {
  const draft: RawReply = { text: '', calls: [], stop: 'done', usage: {} };
  const reasoning: ChatNative['reasoning'] = {};
  const assembler = new CallAssembler();
  let wholeCalls: StreamedCall[] | undefined;
  let started = false;
  let finished = false;

  for await (const chunk of events as AsyncIterable<Chunk>) {
    if (chunk === DONE) {
      finished = started;
      break;
    }
    if (chunk.usage) draft.usage = usageOf(chunk.usage);
    const choice = chunk.choices?.[0];
    if (!choice) continue;
    const reason = choice.finish_reason?.toLowerCase() ?? '';
    if (choice.error || BROKEN_OFF.includes(reason))
      throw serverError(choice.error ?? `finish_reason ${reason}`);

    // A `message` after the first chunk only repeats what the deltas said.
    const whole = started || (choice.delta && !reason) ? undefined : choice.message;
    const delta = whole ?? choice.delta ?? {};
    const text = textOf(delta);
    draft.text += text;
    const pieces = delta.tool_calls?.map(pieceOf) ?? [];
    const known = assembler.count;
    if (whole) wholeCalls = pieces;
    else for (const piece of pieces) assembler.add(piece);
    const thinking = delta.reasoning_content ?? delta.reasoning ?? '';
    const hidden = thinking + pieces.map((piece) => piece.name + piece.arguments).join('');
    onPiece({ text, hidden, calls: wholeCalls?.length ?? assembler.count - known });
    addReasoning(reasoning, delta);
    draft.stop = delta.refusal ? 'refusal' : (STOPS[reason] ?? draft.stop);
    started = true;
    finished ||= Boolean(reason || whole);
  }
  if (!finished) return undefined;

  const calls = wholeCalls ?? assembler.finish();
  const hasNative =
    calls.some(({ extra }) => extra) || (calls.length > 0 && Object.keys(reasoning).length > 0);
  const native: ChatNative = { reasoning, calls: calls.map(({ id, extra }) => ({ id, extra })) };
  return { ...draft, calls, native: hasNative ? native : undefined };
}

function textOf({ content, refusal }: Delta): string {
  if (!Array.isArray(content)) return content || refusal || '';
  return content
    .map((part) => (/thinking|reasoning/.test(part.type ?? '') ? '' : (part.text ?? '')))
    .join('');
}

function usageOf(usage: NonNullable<Chunk['usage']>): RawReply['usage'] {
  return {
    inputTokens: usage.prompt_tokens,
    cachedTokens: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens,
    cacheWriteTokens: usage.prompt_tokens_details?.cache_write_tokens ?? usage.cache_creation_input_tokens,
    // Gemini counts thinking only in the total.
    outputTokens: Math.max(
      usage.completion_tokens ?? 0,
      Number(usage.total_tokens) - Number(usage.prompt_tokens) || 0,
    ),
  };
}

function addReasoning(reasoning: ChatNative['reasoning'], delta: Delta): void {
  if (delta.reasoning_content) {
    reasoning.reasoning_content = (reasoning.reasoning_content ?? '') + delta.reasoning_content;
  }
  for (const detail of delta.reasoning_details ?? []) {
    reasoning.reasoning_details ??= [];
    const last = reasoning.reasoning_details.at(-1);
    const field = detail.type === 'reasoning.summary' ? 'summary' : 'text';
    if (
      last &&
      last.type === detail.type &&
      last.index === detail.index &&
      last.type !== 'reasoning.encrypted'
    ) {
      Object.assign(last, detail, { [field]: (last[field] ?? '') + (detail[field] ?? '') });
    } else {
      reasoning.reasoning_details.push(detail);
    }
  }
}
