import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { messageOf } from '../../core/common/errors';
import { escapeForTerminal } from './output';

const PAGE_SIZE = 1000;
const REJOIN_FOR_MS = 60_000;
const REJOIN_EVERY_MS = 500;
const GATEWAY_STATUSES = [502, 503, 504];
/** The ways in which a connection breaks once it is made. */
const BROKEN = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET'];

type Scalar = string | number | boolean;
export type QueryParams = Record<string, Scalar | Scalar[] | undefined>;

export interface ServerEvent<Data = unknown> {
  event: string;
  data: Data;
  id?: string;
}

/** The server said no. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    reason: string,
  ) {
    super(escapeForTerminal(reason));
  }
}

/** No answer came. Unless the connection was never made, the request may have been carried out all the same. */
class Unanswered extends Error {
  constructor(
    reason: string,
    readonly wasSent: boolean,
  ) {
    super(reason);
  }
}

export class ApiClient {
  constructor(
    readonly server: string,
    private readonly token?: string,
  ) {}

  get<Reply>(path: string, query?: QueryParams): Promise<Reply> {
    return this.call('GET', withQuery(path, query));
  }

  post<Reply>(path: string, body?: object): Promise<Reply> {
    return this.call('POST', path, body);
  }

  put<Reply>(path: string, body: object): Promise<Reply> {
    return this.call('PUT', path, body);
  }

  patch<Reply>(path: string, body: object): Promise<Reply> {
    return this.call('PATCH', path, body);
  }

  delete<Reply>(path: string): Promise<Reply> {
    return this.call('DELETE', path);
  }

  /** Follows `next` until the list ends or has `limit` items. */
  async list<Item>(path: string, query: QueryParams = {}, limit = Infinity): Promise<Item[]> {
    const items: Item[] = [];
    let after: number | string | null | undefined;
    do {
      const paging = { after: after ?? undefined, limit: Math.min(limit - items.length, PAGE_SIZE) };
      const page = await this.get<{ items: Item[]; next: typeof after }>(path, { ...query, ...paging });
      items.push(...page.items);
      after = page.next;
    } while (after && items.length < limit);
    return items;
  }

  /** Reads a stream to its end. When the connection breaks, as on a restart, it rejoins where it left off. */
  async *events<Data>(
    path: string,
    query?: QueryParams,
    signal?: AbortSignal,
  ): AsyncGenerator<ServerEvent<Data>> {
    let lastId: string | undefined;
    let brokeAt: number | undefined;
    let joined = false;
    for (;;) {
      try {
        const headers: Record<string, string> = lastId ? { 'Last-Event-ID': lastId } : {};
        const response = await this.send(withQuery(path, query), { headers, signal });
        joined = true;
        brokeAt = undefined;
        for await (const event of readEvents<Data>(response)) {
          lastId = event.id ?? lastId;
          yield event;
        }
        return;
      } catch (error) {
        brokeAt ??= Date.now();
        const refused = error instanceof ApiError && !GATEWAY_STATUSES.includes(error.status);
        if (!joined || refused || signal?.aborted || Date.now() - brokeAt > REJOIN_FOR_MS) throw error;
        await sleep(REJOIN_EVERY_MS, undefined, { signal });
      }
    }
  }

  /** For a body or a reply that is not JSON. Throws unless the status is a success. */
  async send(path: string, init: RequestInit & { headers?: Record<string, string> } = {}): Promise<Response> {
    const headers = { ...init.headers, ...(this.token && { Authorization: `Bearer ${this.token}` }) };
    // Following a redirect could hand a password to another host.
    const response = await fetch(this.server + path, { ...init, headers, redirect: 'manual' }).catch(
      (error: Error) => {
        init.signal?.throwIfAborted();
        const cause = error.cause as NodeJS.ErrnoException | undefined;
        const why = cause?.code ?? messageOf(cause ?? error);
        const advice = /CERT|VERIFY/.test(why)
          ? 'Name its CA in NODE_EXTRA_CA_CERTS'
          : 'Start it, or name another with --server';
        throw new Unanswered(`Cannot reach ${this.server} (${why}). ${advice}.`, BROKEN.includes(why));
      },
    );
    if (!response.ok) throw new ApiError(response.status, await this.reasonOf(response));
    return response;
  }

  private async call<Reply>(method: string, path: string, body?: object): Promise<Reply> {
    const headers = { 'Content-Type': 'application/json', 'Idempotency-Key': randomUUID() };
    const response = await this.sendUntilAnswered(path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (text && !response.headers.get('Content-Type')?.includes('json')) {
      throw new Error(`${this.server} did not answer in JSON. Is it a Nocturne server?`);
    }
    return text ? JSON.parse(text) : (undefined as Reply);
  }

  /** When the connection breaks under a request, as on a restart, it is sent again. Its key makes that safe. */
  private async sendUntilAnswered(...request: Parameters<ApiClient['send']>): Promise<Response> {
    let brokeAt: number | undefined;
    for (;;) {
      try {
        return await this.send(...request);
      } catch (error) {
        if (error instanceof Unanswered && error.wasSent) brokeAt ??= Date.now();
        if (!(error instanceof Unanswered) || brokeAt === undefined) throw error;
        if (Date.now() - brokeAt > REJOIN_FOR_MS)
          throw new Error(`${this.server} broke off without an answer. It may have carried out the request.`);
        await sleep(REJOIN_EVERY_MS);
      }
    }
  }

  private async reasonOf(response: Response): Promise<string> {
    const body = (await response.json().catch(() => undefined)) as { reason?: unknown } | undefined;
    if (typeof body?.reason !== 'string') {
      const location = response.headers.get('Location');
      return `${this.server} answered ${response.status} ${response.statusText}${location ? `: ${location}` : ''}`;
    }
    return response.status === 401 && this.token ? `${body.reason}. Run "nocturne login".` : body.reason;
  }
}

async function* readEvents<Data>({ body }: Response): AsyncGenerator<ServerEvent<Data>> {
  const messages = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { event = 'message', data: text, id } of messages ?? []) {
    const data = JSON.parse(text);
    if (event === 'error') throw new ApiError(data.status, data.reason);
    yield { event, data, id };
  }
}

export function withQuery(path: string, query: QueryParams = {}): string {
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) search.append(name, String(value));
  }
  return search.size > 0 ? `${path}?${search}` : path;
}
