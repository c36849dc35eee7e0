import { lookup } from 'node:dns';
import { lookup as resolve } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import type { Readable } from 'node:stream';
import { Agent, type Dispatcher, ProxyAgent, request } from 'undici';
import { messageOf, Refusal } from './errors';
import { proxyFor } from './proxy';
import { unlessAborted, withDeadline } from './waiting';

const USER_AGENT = 'Nocturne';
const DEFAULT_TIMEOUT_MS = 60_000;
const DEFAULT_MAX_BYTES = 64 * 2 ** 20;
const STATUSES_WITHOUT_BODY = [204, 205, 304];

export interface OutboundOptions {
  /** For a request and its whole reply. With `Infinity`, only the request's own signal ends it. */
  timeoutMs?: number;
  /** Reading more of a reply than this fails with a `too-large` refusal. */
  maxBytes?: number;
  /** Overrules HTTPS_PROXY and NO_PROXY. */
  proxy?: URL | 'none';
  /** Certificates in PEM, which are trusted in place of the usual ones. */
  ca?: string;
  verifyTls?: boolean;
  /** Throws if an address that the host's name resolves to must not be reached. */
  checkAddress?: (address: string) => void;
  /** Called once the connection is open, before anything is sent. If it throws, nothing is sent. */
  beforeSend?: () => Promise<unknown>;
}

/** A request through a proxy got no answer. */
export class ProxyFailure extends Error {
  readonly code = 'ERR_PROXY';

  constructor(proxy: URL, target: URL, cause: unknown) {
    const [, status] = /^Proxy response \((\d+)\)/.exec(messageOf(cause)) ?? [];
    const what = status
      ? `the proxy ${proxy.host} answered ${status}`
      : `${reasonOf(cause)}, through the proxy ${proxy.host}`;
    super(`${what}. To reach ${target.hostname} directly, add it to NO_PROXY`, { cause });
  }
}

/**
 * Creates the `fetch` for all HTTP to other systems. It reuses connections. Unlike the built-in `fetch`, it
 * sends each request exactly once and does not follow redirects, which could take keys and data to an unknown
 * host. It throws the original network error, or a `ProxyFailure`.
 */
export function createFetch(options: OutboundOptions = {}): typeof fetch {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, maxBytes = DEFAULT_MAX_BYTES, checkAddress, beforeSend } = options;
  const dispatchers = new Map<string | undefined, Dispatcher>();

  return async (input, init = {}) => {
    // A text body is passed on as it is, because a model's transcript is too long to copy.
    const text = typeof init.body === 'string' ? init.body : undefined;
    const asked = new Request(input, text === undefined ? init : { ...init, body: '' });
    const body = text ?? (asked.body ? Buffer.from(await asked.arrayBuffer()) : undefined);
    const url = new URL(asked.url);
    const given = init.signal ?? asked.signal;
    const signal = Number.isFinite(timeoutMs) ? withDeadline(given, timeoutMs) : given;

    const proxy = chooseProxy(url, options);
    if (proxy && checkAddress) await unlessAborted(checkName(url.hostname, checkAddress), signal);
    const dispatcher = dispatchers.get(proxy?.href) ?? createDispatcher(proxy, options);
    dispatchers.set(proxy?.href, dispatcher);

    const held = beforeSend && new HeldBody(body, beforeSend);
    const headers = {
      'user-agent': USER_AGENT,
      ...Object.fromEntries(asked.headers),
      ...(held && body !== undefined && { 'content-length': String(Buffer.byteLength(body)) }),
    };
    try {
      const sent = request(url, {
        dispatcher,
        method: asked.method,
        headers,
        // undici takes any async iterable, though its types name only streams.
        body: (held as Readable | undefined) ?? body,
        signal,
        headersTimeout: 0,
        bodyTimeout: 0,
      });
      // undici notices an abort only once it has a connection.
      return responseOf(await unlessAborted(sent, signal), maxBytes);
    } catch (error) {
      throw proxy && !given.aborted && !held?.failed ? new ProxyFailure(proxy, url, error) : error;
    }
  };
}

/**
 * A dispatcher for a WebSocket, with the same proxy rules. Its connection is destroyed when `signal` aborts.
 */
export function socketDispatcher(signal: AbortSignal): Pick<Dispatcher, 'dispatch'> {
  return {
    dispatch: (opening, handler) =>
      createDispatcher(chooseProxy(new URL(String(opening.origin)), {}), {}, signal).dispatch(
        opening,
        handler,
      ),
  };
}

/** Says in a few words why a request failed, without its URL. */
export function noAnswer(error: unknown): string {
  return `No answer (${error instanceof ProxyFailure ? error.message : reasonOf(error)})`;
}

function reasonOf(error: unknown): string {
  const { code } = Object(error) as NodeJS.ErrnoException;
  return typeof code === 'string' ? code : messageOf(error);
}

function chooseProxy(url: URL, { proxy }: OutboundOptions): URL | undefined {
  return proxy === 'none' ? undefined : (proxy ?? proxyFor(url, process.env));
}

function createDispatcher(
  proxy: URL | undefined,
  options: OutboundOptions,
  signal?: AbortSignal,
): Dispatcher {
  const { ca, verifyTls = true, checkAddress } = options;
  const tls = { ca, rejectUnauthorized: verifyTls };
  if (!proxy)
    return new Agent({ connect: { ...tls, signal, lookup: checkAddress && checkedLookup(checkAddress) } });
  const proxyTls = { signal } as ProxyAgent.Options['proxyTls'];
  // Proxies commonly allow a tunnel to port 443 only, so plain HTTP is forwarded instead.
  return new ProxyAgent({ uri: proxy.href, proxyTls, requestTls: tls, proxyTunnel: false });
}

function checkedLookup(checkAddress: (address: string) => void): LookupFunction {
  return (hostname, options, callback) => {
    lookup(hostname, options, (error, found, family) => {
      if (error) return callback(error, found, family);
      try {
        for (const { address } of typeof found === 'string' ? [{ address: found }] : found)
          checkAddress(address);
      } catch (refusal) {
        return callback(refusal as Error, found, family);
      }
      callback(null, found, family);
    });
  };
}

/** A proxy resolves the name itself. If we cannot resolve it too, there is no address to check. */
async function checkName(hostname: string, checkAddress: (address: string) => void): Promise<void> {
  for (const { address } of await resolve(hostname, { all: true }).catch(() => [])) checkAddress(address);
}

/** undici asks for the body once it is connected, and writes the headers only with the first chunk. */
class HeldBody {
  failed = false;

  constructor(
    private readonly body: string | Buffer | undefined,
    private readonly beforeSend: () => Promise<unknown>,
  ) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<string | Buffer> {
    try {
      await this.beforeSend();
    } catch (error) {
      this.failed = true;
      throw error;
    }
    if (this.body) yield this.body;
  }
}

function responseOf(
  { statusCode: status, headers, body }: Dispatcher.ResponseData,
  maxBytes: number,
): Response {
  // The reader of the body gets any error. An unread body's error must not crash the process.
  body.on('error', () => {});
  const fields = Object.entries(headers).flatMap(([name, values = []]) =>
    [values].flat().map((value): [string, string] => [name, value]),
  );
  const content = STATUSES_WITHOUT_BODY.includes(status) ? null : limited(body, maxBytes);
  return new Response(content, { status, headers: fields });
}

function limited(body: Readable, maxBytes: number): ReadableStream<Uint8Array> {
  const chunks: AsyncIterator<Buffer> = body[Symbol.asyncIterator]();
  let size = 0;
  return new ReadableStream({
    async pull(stream) {
      const { done, value } = await chunks.next();
      if (done) return stream.close();
      size += value.length;
      if (size <= maxBytes) return stream.enqueue(value);
      body.destroy();
      throw new Refusal('too-large', `The reply is larger than ${maxBytes / 2 ** 20} MiB. Ask for less.`);
    },
    cancel: () => void body.destroy(),
  });
}
