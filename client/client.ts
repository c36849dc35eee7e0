import { EventSourceParserStream } from 'eventsource-parser/stream';
import { ApiError, reasonOf } from './errors';
import { fillPath, withQuery } from './paths';
import { ROUTES } from './routes';
import type { Args, EventOf, ItemOf, ListName, OperationName, ReplyOf, StreamName } from './types';

const LARGEST_PAGE = 1000;

export type ApiRequest = RequestInit & { headers: Record<string, string> };

/** Sends one request, as `fetch` does. It adds the server's address and the credentials. */
export type Send = (path: string, request: ApiRequest) => Promise<Response>;

export interface CallOptions {
  signal?: AbortSignal;
  headers?: Record<string, string>;
}

export interface ListOptions extends CallOptions {
  /** The most items to return. By default, all of them. */
  limit?: number;
}

export interface StreamOptions extends CallOptions {
  /** The id of the last event that an earlier connection delivered. */
  lastEventId?: string;
  /** Called whenever something arrives, including a keep-alive. */
  onActivity?(): void;
}

/** Calls the API's operations by name, in a browser or in Node. */
export class Client {
  /** The last change, if it got no answer. Repeating it sends the same key, so that it is not made twice. */
  private unanswered?: { change: string; key: string };

  constructor(private readonly send: Send) {}

  call<Name extends OperationName>(
    name: Name,
    ...[input, options]: Args<Name, CallOptions>
  ): Promise<ReplyOf<Name>> {
    return this.perform(name, input, options);
  }

  /** Reads page after page, until the list ends or has `limit` items. */
  async list<Name extends ListName>(
    name: Name,
    ...[input, { limit = Infinity, ...options } = {}]: Args<Name, ListOptions>
  ): Promise<ItemOf<Name>[]> {
    const items: ItemOf<Name>[] = [];
    let after: unknown;
    do {
      const query = { ...input, after, limit: Math.min(limit - items.length, LARGEST_PAGE) };
      const page = await this.perform<{ items: typeof items; next: unknown }>(name, query, options);
      items.push(...page.items);
      after = page.next;
    } while (after && items.length < limit);
    return items;
  }

  /** Reads a stream over one connection. Reconnecting is left to the caller. */
  async *events<Name extends StreamName>(
    name: Name,
    ...[input, { signal, headers, lastEventId, onActivity } = {}]: Args<Name, StreamOptions>
  ): AsyncGenerator<EventOf<Name>> {
    const { path, rest } = fillPath(name, input);
    const { body } = await this.request(withQuery(path, rest), {
      signal,
      headers: { ...headers, ...(lastEventId && { 'Last-Event-ID': lastEventId }) },
    });
    if (!body) return;
    const watcher = new TransformStream<string, string>({
      transform(text, next) {
        onActivity?.();
        next.enqueue(text);
      },
    });
    // Safari cannot iterate over a stream with `for await`.
    const reader = body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(watcher)
      .pipeThrough(new EventSourceParserStream())
      .getReader();
    try {
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        const { event, id } = read.value;
        const data = JSON.parse(read.value.data);
        if (event === 'error') throw new ApiError(data.status, data.reason);
        yield { event, data, id } as EventOf<Name>;
      }
    } finally {
      await reader.cancel().catch(() => {});
    }
  }

  /** For a body or a reply that is not JSON. It throws an ApiError unless the status is a success. */
  async request(path: string, request: Partial<ApiRequest> = {}): Promise<Response> {
    const response = await this.send(path, { headers: {}, ...request });
    if (response.ok) return response;
    const reason = (await reasonOf(response)) ?? `The server answered ${response.status}`;
    throw new ApiError(response.status, reason);
  }

  private async perform<Reply>(name: OperationName, input: unknown, options?: CallOptions): Promise<Reply> {
    const { method } = ROUTES[name];
    const { path, rest } = fillPath(name, input);
    if (method === 'GET') return this.exchange(withQuery(path, rest), options);

    const [url, body] = method === 'DELETE' ? [withQuery(path, rest)] : [path, JSON.stringify(rest)];
    const change = `${method} ${url} ${body}`;
    // Over plain HTTP, browsers have no randomUUID.
    const key =
      this.unanswered?.change === change
        ? this.unanswered.key
        : crypto.getRandomValues(new Uint32Array(4)).join('-');
    this.unanswered = undefined;
    const headers = { 'Content-Type': 'application/json', 'Idempotency-Key': key, ...options?.headers };
    try {
      return await this.exchange(url, { ...options, method, headers, body });
    } catch (error) {
      if (!(error instanceof ApiError) || error.isTransient) this.unanswered = { change, key };
      throw error;
    }
  }

  private async exchange<Reply>(path: string, request?: Partial<ApiRequest>): Promise<Reply> {
    const response = await this.request(path, request);
    const text = await response.text();
    if (text && !response.headers.get('Content-Type')?.includes('json')) {
      throw new Error(`${new URL(response.url).origin} did not answer in JSON. Is it a Nocturne server?`);
    }
    return text ? JSON.parse(text) : (undefined as Reply);
  }
}
