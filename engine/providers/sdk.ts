import type { MessageCreateParams } from '@anthropic-ai/sdk/resources/messages';
import type { ChatCompletionCreateParams } from 'openai/resources/chat/completions';
import type { ResponseCreateParams } from 'openai/resources/responses/responses';
import type { ProviderConfig } from './provider-config';

/** `Timeout` is at most a day, and the provider enforces it. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/**
 * Makes one model call with the vendor's SDK, which is loaded on first use. The SDKs' stream helpers are not
 * used, because they complete arguments that were cut off.
 */
export async function callThroughSdk(
  { format, url, token }: ProviderConfig,
  body: object,
  fetch: typeof globalThis.fetch,
  signal: AbortSignal,
): Promise<AsyncIterable<unknown> | unknown[]> {
  if (format === 'ollama') {
    // Ollama's own package cannot cancel a request. Its stream is JSON lines, which OpenAI's can read.
    const { Stream } = await import('openai/streaming');
    const response = await fetch(url, { body: JSON.stringify(body), signal });
    return response.body ? Stream.fromReadableStream(response.body, new AbortController()) : [];
  }
  // Without a key, an SDK would look for one in the environment and in the home folder.
  const apiKey = token ?? 'unused';
  const options = { apiKey, baseURL: url.origin, fetch, maxRetries: 0, timeout: NO_TIMEOUT_MS };
  let reply: object;
  if (format === 'anthropic') {
    const { Anthropic } = await import('@anthropic-ai/sdk');
    const client = new Anthropic({
      ...options,
      logLevel: 'off',
      openTelemetry: false,
      streamIdleTimeout: null,
    });
    reply = await client.messages.create(body as MessageCreateParams, { signal });
  } else {
    const { OpenAI } = await import('openai');
    const client = new OpenAI({ ...options, logLevel: 'off' });
    reply = await (format === 'responses'
      ? client.responses.create(body as ResponseCreateParams, { signal })
      : client.chat.completions.create(body as ChatCompletionCreateParams, { signal }));
  }
  return Symbol.asyncIterator in Object(reply) ? (reply as AsyncIterable<unknown>) : [];
}
