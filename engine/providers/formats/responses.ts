import type {
  Response,
  ResponseCreateParams,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseStreamEvent,
} from 'openai/resources/responses/responses';
import { serverError } from '../failures';
import type { ModelRequest } from '../types';
import {
  type AssistantMessage,
  cacheKey,
  type ModelTarget,
  nativeOf,
  nonEmptyContent,
  type OnPiece,
  type RawReply,
  sampling,
  turnsOf,
  type WireFormat,
  WireIds,
  wireName,
} from './format';

/** OpenAI's Responses API, with nothing stored at OpenAI: reasoning travels with the transcript, encrypted. */
export const responses: WireFormat<ResponseCreateParams> = { body, read };

const MIN_OUTPUT_TOKENS = 16;

function body(request: ModelRequest, target: ModelTarget): ResponseCreateParams {
  const ids = new WireIds();
  return {
    model: target.model,
    stream: !target.quirks.has('no-streaming'),
    store: false,
    include: target.quirks.has('no-encrypted-reasoning') ? undefined : ['reasoning.encrypted_content'],
    ...sampling(request, target),
    max_output_tokens: request.maxOutputTokens && Math.max(request.maxOutputTokens, MIN_OUTPUT_TOKENS),
    prompt_cache_key: cacheKey(request, target),
    instructions: request.system || undefined,
    // Strict mode, the default here, would make every optional argument a required one.
    tools: request.tools.map(({ name, description, parameters }) => ({
      type: 'function',
      name,
      description,
      parameters,
      strict: false,
    })),
    input: turnsOf(request, target).flatMap((message): ResponseInputItem[] => {
      if (message.role === 'assistant') return assistantItems(message, target, ids);
      if (message.role === 'user') return [{ role: 'user', content: nonEmptyContent(message.text) }];
      return [
        {
          type: 'function_call_output',
          call_id: ids.of(message.callId),
          output: nonEmptyContent(message.text),
        },
      ];
    }),
  };
}

function assistantItems(message: AssistantMessage, target: ModelTarget, ids: WireIds): ResponseInputItem[] {
  const native = nativeOf<ResponseInputItem[]>(message, target);
  const calls = [...message.calls];
  if (native?.filter(({ type }) => type === 'function_call').length === calls.length) {
    return native.map((item) => {
      const call = item.type === 'function_call' && calls.shift();
      if (!call) return item;
      const replayed = { name: wireName(call.name), arguments: JSON.stringify(call.arguments) };
      return { ...item, ...replayed, call_id: ids.assign(call, item.call_id) };
    });
  }
  const items: ResponseInputItem[] = calls.map((call) => ({
    type: 'function_call',
    call_id: ids.assign(call),
    name: wireName(call.name),
    arguments: JSON.stringify(call.arguments),
  }));
  if (message.text.trim() || items.length === 0)
    items.unshift({ role: 'assistant', content: nonEmptyContent(message.text) });
  return items;
}

async function read(events: AsyncIterable<object>, onPiece: OnPiece): Promise<RawReply | undefined> {
  const streamed: ResponseOutputItem[] = [];
  let text = '';
  let itemHadDeltas = false;
  for await (const event of events as AsyncIterable<ResponseStreamEvent | Response>) {
    if ('output' in event) return draftOf(event, []);
    if (event.type === 'response.output_text.delta') {
      text += event.delta;
      onPiece({ text: event.delta });
    } else if ('delta' in event) {
      itemHadDeltas = true;
      onPiece({ hidden: event.delta });
    } else if (event.type === 'response.output_item.added' && event.item.type === 'function_call') {
      onPiece({ hidden: event.item.name, calls: 1 });
    } else if (event.type === 'response.output_item.done') {
      streamed.push(event.item);
      if (event.item.type === 'function_call' && !itemHadDeltas) onPiece({ hidden: event.item.arguments });
      itemHadDeltas = false;
    } else if ('response' in event && /^response\.(completed|incomplete|failed)$/.test(event.type)) {
      const draft = draftOf(event.response, streamed);
      return { ...draft, text: draft.text || text };
    }
  }
  return undefined;
}

function draftOf(response: Response, streamed: ResponseOutputItem[]): RawReply {
  const { status = 'completed', usage } = response;
  if (status !== 'completed' && status !== 'incomplete')
    throw serverError(response.error ?? `status ${status}`);
  const items = response.output?.length ? response.output : streamed;
  const parts = items.flatMap((item) => (item.type === 'message' ? item.content : []));
  const refused =
    response.incomplete_details?.reason === 'content_filter' || parts.some(({ type }) => type === 'refusal');
  const stop = status === 'incomplete' ? 'length' : 'done';
  // Reasoning is refused later if it is not encrypted, or if no item follows it.
  const reasoning = items.filter((item) => item.type === 'reasoning');
  const replayable = reasoning.every((item) => item.encrypted_content) && items.at(-1)?.type !== 'reasoning';
  return {
    text: parts.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join(''),
    calls: items
      .filter((item) => item.type === 'function_call')
      .map((item) => ({ ...item, defect: item.status === 'incomplete' ? 'cut-off' : undefined })),
    stop: refused ? 'refusal' : stop,
    usage: {
      inputTokens: usage?.input_tokens,
      cachedTokens: usage?.input_tokens_details?.cached_tokens,
      outputTokens: usage?.output_tokens,
    },
    native: reasoning.length > 0 && replayable && stop === 'done' ? items : undefined,
  };
}
