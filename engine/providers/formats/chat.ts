import type {
  ChatCompletionCreateParams,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import { isOpenAi } from '../presets';
import type { ModelRequest } from '../types';
import { type ChatNative, readChat } from './chat-reply';
import {
  type AssistantMessage,
  cacheKey,
  functionTools,
  type ModelTarget,
  nativeOf,
  nonEmptyContent,
  sampling,
  turnsOf,
  type WireFormat,
  WireIds,
  wireName,
} from './format';

/** Chat Completions, as OpenAI, Azure, OpenRouter, LiteLLM, vLLM and llama.cpp speak it. */
export const chat: WireFormat<ChatCompletionCreateParams> = { body, read: readChat };

/** Gemini refuses a call without its signature. Google documents this value for calls that another model made. */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

function body(request: ModelRequest, target: ModelTarget): ChatCompletionCreateParams {
  const { provider, model, quirks } = target;
  const stream = !quirks.has('no-streaming');
  const usesNewLimit =
    (isOpenAi(provider.url) || provider.type === 'azure') !== quirks.has('other-output-limit');
  // Claude caches only when asked to; OpenRouter's other models do so by themselves.
  const asksToCache = provider.type === 'openrouter' && model.includes('anthropic/');
  return {
    model,
    stream,
    stream_options: stream && !quirks.has('no-stream-options') ? { include_usage: true } : undefined,
    ...sampling(request, target),
    [usesNewLimit ? 'max_completion_tokens' : 'max_tokens']: request.maxOutputTokens,
    reasoning_effort: quirks.has('no-reasoning-with-tools') ? 'none' : undefined,
    prompt_cache_key: isOpenAi(provider.url) ? cacheKey(request, target) : undefined,
    ...(asksToCache && !quirks.has('no-cache-hints') && { cache_control: { type: 'ephemeral' } }),
    tools: functionTools(request.tools),
    messages: messagesOf(request, target),
  };
}

function messagesOf(request: ModelRequest, target: ModelTarget): ChatCompletionMessageParam[] {
  const { system } = request;
  const ids = new WireIds();
  const wire: ChatCompletionMessageParam[] = system.trim() ? [{ role: 'system', content: system }] : [];
  for (const message of turnsOf(request, target)) {
    if (message.role === 'assistant') {
      wire.push(assistantTurn(message, target, ids));
    } else if (message.role === 'tool') {
      wire.push({
        role: 'tool',
        tool_call_id: ids.of(message.callId),
        content: nonEmptyContent(message.text),
      });
    } else {
      wire.push({ role: 'user', content: nonEmptyContent(message.text) });
    }
  }
  return wire;
}

function assistantTurn(
  message: AssistantMessage,
  target: ModelTarget,
  ids: WireIds,
): ChatCompletionMessageParam {
  if (message.calls.length === 0) return { role: 'assistant', content: nonEmptyContent(message.text) };
  const native = nativeOf<ChatNative>(message, target);
  const isGemini = target.provider.type === 'gemini';
  return {
    role: 'assistant',
    content: message.text.trim() ? message.text : null,
    ...native?.reasoning,
    tool_calls: message.calls.map((call, position) => ({
      id: ids.assign(call, native?.calls[position]?.id),
      type: 'function',
      function: { name: wireName(call.name), arguments: JSON.stringify(call.arguments) },
      extra_content: native?.calls[position]?.extra ?? (isGemini && position === 0 ? UNSIGNED : undefined),
    })),
  };
}
