import type { Message, ModelRequest } from '../types';
import {
  functionTools,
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

/** Ollama's own API, since its OpenAI-compatible one cannot set the context size. */
export const ollama: WireFormat = { body, read };

interface Chunk {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { function?: { name?: string; arguments?: unknown } }[] | null;
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

function body(request: ModelRequest, target: ModelTarget): object {
  const ids = new WireIds();
  return {
    model: target.model,
    stream: true,
    // Otherwise Ollama silently drops the start of a long conversation, the task included.
    truncate: false,
    shift: false,
    options: {
      num_ctx: target.provider.contextWindow,
      num_predict: request.maxOutputTokens,
      ...sampling(request, target),
    },
    tools: functionTools(request.tools),
    messages: [
      ...(request.system.trim() ? [{ role: 'system', content: request.system }] : []),
      ...request.messages.map((message) => wireMessage(message, target, ids)),
    ],
  };
}

function wireMessage(message: Message, target: ModelTarget, ids: WireIds): object {
  const content = nonEmptyContent(message.text);
  if (message.role === 'user') return { role: 'user', content };
  if (message.role === 'tool') {
    return { role: 'tool', tool_call_id: ids.of(message.callId), tool_name: wireName(message.name), content };
  }
  if (message.calls.length === 0) return { role: 'assistant', content };
  return {
    role: 'assistant',
    content: message.text,
    thinking: nativeOf<string>(message, target),
    tool_calls: message.calls.map((call) => ({
      id: ids.assign(call),
      function: { name: wireName(call.name), arguments: call.arguments },
    })),
  };
}

async function read(events: AsyncIterable<object>, onPiece: OnPiece): Promise<RawReply | undefined> {
  const calls: RawReply['calls'] = [];
  let text = '';
  let thinking = '';
  for await (const { message, ...chunk } of events as AsyncIterable<Chunk>) {
    text += message?.content ?? '';
    thinking += message?.thinking ?? '';
    onPiece({ text: message?.content, hidden: message?.thinking });
    for (const call of message?.tool_calls ?? []) {
      calls.push({ name: call.function?.name ?? '', arguments: call.function?.arguments });
      onPiece({ hidden: JSON.stringify(call.function), calls: 1 });
    }
    if (!chunk.done) continue;
    return {
      text,
      calls,
      stop: chunk.done_reason === 'length' ? 'length' : 'done',
      usage: { inputTokens: chunk.prompt_eval_count, outputTokens: chunk.eval_count },
      native: thinking && calls.length > 0 ? thinking : undefined,
    };
  }
  return undefined;
}
