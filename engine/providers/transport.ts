import { STATUS_CODES } from 'node:http';
import { retryAfterOf } from '../../core/common/http';
import { isRecord, tryJson } from '../../core/common/json';
import { createFetch } from '../../core/common/outbound';
import { bodyReportsError, serverError, WrongEndpoint } from './failures';
import type { ProviderConfig } from './provider-config';
import { callThroughSdk } from './sdk';

/** Stands for `data: [DONE]`, which the SDK does not pass on. */
export const DONE = Object.freeze({});

/** HTTP to one provider. It sends that provider's key and no other credentials. */
export class Transport {
  private readonly fetch: typeof fetch;

  constructor(private readonly provider: ProviderConfig) {
    const { proxy = 'none', verifySsl } = provider;
    this.fetch = createFetch({ timeoutMs: Infinity, proxy, verifyTls: verifySsl });
  }

  /** Makes a model call and yields the events of its reply. Throws if one of the events is an error. */
  async *events(body: object, signal: AbortSignal, onBytes: () => void): AsyncGenerator<object> {
    const received: Uint8Array[] = [];
    const recorder = new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, stream) {
        if (received.push(bytes) === 1 && isWebPage(Buffer.from(bytes).toString()))
          throw new WrongEndpoint('answered with a web page');
        onBytes();
        stream.enqueue(bytes);
      },
      // The SDKs drop a last event that no blank line follows.
      flush: (stream) => stream.enqueue(Buffer.from('\n\n')),
    });
    // The SDKs add headers from the environment, so only their body is sent. They also drop the text of many
    // servers' errors, so the original error is kept.
    let failure: unknown;
    const send: typeof fetch = async (_url, init) => {
      try {
        const response = await this.send(this.provider.url, String(init?.body), init?.signal);
        return new Response(response.body?.pipeThrough(recorder), response);
      } catch (error) {
        failure = error;
        throw error;
      }
    };

    let count = 0;
    try {
      for await (const event of await callThroughSdk(this.provider, body, send, signal)) {
        count++;
        yield* checked(event);
      }
    } catch (error) {
      signal.throwIfAborted();
      throw failure ?? (bodyReportsError(error) ? serverError(error.error) : error);
    }
    signal.throwIfAborted();

    const text = Buffer.concat(received).toString();
    // Older builds of llama.cpp give an error a field of its own, which the SDK skips.
    const [, error] = /^error: *(.+)/m.exec(text) ?? [];
    if (error) throw serverError(tryJson(error) ?? error);
    // Some gateways ignore `stream` and answer with one document.
    if (count === 0) yield* checked(tryJson(text));
    if (/^data: *\[DONE\]/m.test(text)) yield DONE;
  }

  async json(url: URL, body: object | undefined, signal: AbortSignal): Promise<unknown> {
    return (await this.send(url, body && JSON.stringify(body), signal)).json();
  }

  private async send(url: URL, json: string | undefined, signal?: AbortSignal | null): Promise<Response> {
    const response = await this.fetch(url, {
      method: json ? 'POST' : 'GET',
      headers: this.headers(),
      body: json && withoutLoneSurrogates(json),
      signal,
    });
    const { status, headers } = response;
    if (status < 300) return response;

    const text = await response.text().catch(() => '');
    if (status < 400) {
      const [target] = (headers.get('location') ?? 'another address').split('?');
      throw new WrongEndpoint(`redirects to ${target}, and redirects are not followed`);
    }
    const said = isWebPage(text) ? STATUS_CODES[status] : (tryJson(text) ?? text);
    throw serverError(said, status, retryAfterOf(Object.fromEntries(headers)));
  }

  private headers(): Record<string, string> {
    const { format, type, token } = this.provider;
    const headers: Record<string, string> = { 'content-type': 'application/json' };
    if (format === 'anthropic') headers['anthropic-version'] = '2023-06-01';
    if (!token) return headers;
    if (format === 'anthropic') return { ...headers, 'x-api-key': token };
    if (type === 'azure') return { ...headers, 'api-key': token };
    return { ...headers, authorization: `Bearer ${token}` };
  }
}

function* checked(value: unknown): Generator<object> {
  if (bodyReportsError(Array.isArray(value) ? value[0] : value)) throw serverError(value);
  if (isRecord(value)) yield value;
}

function isWebPage(text: string): boolean {
  return text.trimStart().startsWith('<');
}

/** Several services refuse a request with a lone surrogate. JSON.stringify escapes only lone surrogates. */
function withoutLoneSurrogates(json: string): string {
  if (!json.includes('\\ud')) return json;
  return json.replace(/(\\\\)|\\ud[89a-f]../g, (_, backslash) => backslash ?? '\uFFFD');
}
