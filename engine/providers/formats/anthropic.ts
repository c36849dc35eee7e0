import { createHash, type Hash } from 'node:crypto';
import type {
  ContentBlockParam,
  Message,
  MessageCreateParams,
  MessageDeltaUsage,
  MessageParam,
  RawContentBlockDelta,
  RawMessageStreamEvent,
  Tool,
} from '@anthropic-ai/sdk/resources/messages';
import type { ModelRequest } from '../types';
import {
  type AssistantMessage,
  DEFAULT_OUTPUT_TOKENS,
  type ModelTarget,
  nativeOf,
  nonEmptyContent,
  type OnPiece,
  type RawReply,
  sampling,
  type WireFormat,
  WireIds,
  wireName,
} from './format';

export const anthropic: WireFormat<MessageCreateParams> = { body, read };

/** A thinking block's signature covers everything before it. The block is refused if any of that changes. */
interface SignedTurn {
  prefix: string;
  blocks: ContentBlockParam[];
}

const STOPS: Record<string, RawReply['stop']> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'refusal',
  pause_turn: 'paused',
};

function body(request: ModelRequest, target: ModelTarget): MessageCreateParams {
  const cache = target.quirks.has('no-cache-hints') ? undefined : ({ type: 'ephemeral' } as const);
  const tools = request.tools.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: parameters as Tool.InputSchema,
  }));
  const head = {
    tools: tools.length > 0 ? tools : undefined,
    // This cache marker lets runs share the tools and prompt. The top-level marker caches each conversation.
    system: request.system.trim()
      ? [{ type: 'text' as const, text: request.system, cache_control: cache }]
      : undefined,
  };
  return {
    model: target.model,
    stream: !target.quirks.has('no-streaming'),
    max_tokens: request.maxOutputTokens ?? target.provider.maxOutputTokens ?? DEFAULT_OUTPUT_TOKENS,
    ...sampling(request, target),
    cache_control: cache,
    ...head,
    messages: messagesOf(request, target, hashOf(head)),
  };
}

function hashOf({ tools, system }: Pick<MessageCreateParams, 'tools' | 'system'>): Hash {
  return createHash('sha256').update(JSON.stringify([tools, system]));
}

function digestAfter(hash: Hash, messages: MessageParam[]): string {
  for (const message of messages) hash.update(JSON.stringify(message));
  return hash.copy().digest('base64');
}

function messagesOf({ messages }: ModelRequest, target: ModelTarget, hash: Hash): MessageParam[] {
  const ids = new WireIds();
  const wire: { role: 'user' | 'assistant'; content: ContentBlockParam[] }[] = [];
  let hashed = 0;
  for (const message of messages) {
    if (message.role === 'user') {
      wire.push({ role: 'user', content: [{ type: 'text', text: nonEmptyContent(message.text) }] });
    } else if (message.role === 'tool') {
      if (wire.at(-1)?.role !== 'user') wire.push({ role: 'user', content: [] });
      wire.at(-1)?.content.push({
        type: 'tool_result',
        tool_use_id: ids.of(message.callId),
        content: nonEmptyContent(message.text),
        is_error: message.isError,
      });
    } else {
      const signed = nativeOf<SignedTurn>(message, target);
      const stillValid = signed && signed.prefix === digestAfter(hash, wire.slice(hashed));
      if (signed) hashed = wire.length;
      wire.push({
        role: 'assistant',
        content: blocksOf(message, stillValid ? signed.blocks : undefined, ids),
      });
    }
  }
  return wire;
}

function blocksOf(
  message: AssistantMessage,
  signed: ContentBlockParam[] | undefined,
  ids: WireIds,
): ContentBlockParam[] {
  const calls = [...message.calls];
  if (signed?.filter(({ type }) => type === 'tool_use').length === calls.length) {
    return signed.map((block) => {
      const call = block.type === 'tool_use' && calls.shift();
      if (!call) return block;
      return { ...block, id: ids.assign(call, block.id), name: wireName(call.name), input: call.arguments };
    });
  }
  const blocks: ContentBlockParam[] = calls.map((call) => ({
    type: 'tool_use',
    id: ids.assign(call),
    name: wireName(call.name),
    input: call.arguments,
  }));
  if (message.text.trim() || blocks.length === 0)
    blocks.unshift({ type: 'text', text: nonEmptyContent(message.text) });
  return blocks;
}

/** Does not use the SDK's accumulator, because that completes arguments that were cut off. */
async function read(
  events: AsyncIterable<object>,
  onPiece: OnPiece,
  sent: MessageCreateParams,
): Promise<RawReply | undefined> {
  const blocks: ContentBlockParam[] = [];
  const byIndex = new Map<number, ContentBlockParam>();
  const usage: Partial<MessageDeltaUsage> = {};
  let reason: string | null = null;
  for await (const event of events as AsyncIterable<RawMessageStreamEvent | Message>) {
    if (event.type === 'message')
      return draftOf(event.content as ContentBlockParam[], event.stop_reason, event.usage, sent);
    if (event.type === 'message_stop') return draftOf(blocks, reason, usage, sent);
    if (event.type === 'message_start') {
      Object.assign(usage, event.message.usage, { output_tokens: undefined });
    } else if (event.type === 'message_delta') {
      reason = event.delta.stop_reason ?? reason;
      Object.assign(
        usage,
        Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, count]) => count)),
      );
    } else if (event.type === 'content_block_start') {
      const block = event.content_block as ContentBlockParam;
      blocks.push(block);
      byIndex.set(event.index, block);
      if (block.type === 'tool_use') onPiece({ hidden: block.name, calls: 1 });
    } else if (event.type === 'content_block_delta') {
      extend(byIndex.get(event.index) ?? blocks.at(-1), event.delta, onPiece);
    }
  }
  return reason ? draftOf(blocks, reason, usage, sent) : undefined;
}

function extend(block: ContentBlockParam | undefined, delta: RawContentBlockDelta, onPiece: OnPiece): void {
  if (delta.type === 'text_delta' && block?.type === 'text') {
    block.text += delta.text;
    onPiece({ text: delta.text });
  } else if (delta.type === 'thinking_delta' && block?.type === 'thinking') {
    block.thinking += delta.thinking;
    onPiece({ hidden: delta.thinking });
  } else if (delta.type === 'signature_delta' && block?.type === 'thinking') {
    block.signature = delta.signature;
  } else if (delta.type === 'input_json_delta' && block?.type === 'tool_use') {
    if (delta.partial_json)
      block.input = (typeof block.input === 'string' ? block.input : '') + delta.partial_json;
    onPiece({ hidden: delta.partial_json });
  } else if (delta.type === 'text_delta' || delta.type === 'input_json_delta') {
    throw new Error('a piece of the reply belongs to no block');
  }
}

function draftOf(
  blocks: ContentBlockParam[],
  reason: string | null,
  usage: Partial<MessageDeltaUsage> | undefined,
  sent: MessageCreateParams,
): RawReply {
  const cachedTokens = usage?.cache_read_input_tokens ?? 0;
  const cacheWriteTokens = usage?.cache_creation_input_tokens ?? 0;
  const stop = STOPS[reason ?? ''] ?? 'done';
  const defect = reason === 'schema_enforcement_failed' ? 'malformed' : undefined;
  const kept = blocks.filter((block) => block.type !== 'text' || block.text.trim());
  const isSigned =
    kept.some(({ type }) => type.endsWith('thinking')) && !kept.at(-1)?.type.endsWith('thinking');
  return {
    text: blocks.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    calls: blocks
      .filter((block) => block.type === 'tool_use')
      .map(({ name, input }) => ({ name, arguments: input, defect })),
    stop,
    usage: {
      inputTokens: (usage?.input_tokens ?? 0) + cacheWriteTokens + cachedTokens,
      cachedTokens,
      cacheWriteTokens,
      outputTokens: usage?.output_tokens,
    },
    native: isSigned
      ? ({ prefix: digestAfter(hashOf(sent), sent.messages), blocks: kept } satisfies SignedTurn)
      : undefined,
  };
}
