import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { messageOf, Refusal } from '../../core/common/errors';
import { isRedirect, retryAfterOf } from '../../core/common/http';
import { tryJson } from '../../core/common/json';
import { createFetch, type OutboundOptions } from '../../core/common/outbound';
import { shorten } from '../../core/common/text';
import { withDeadline } from '../../core/common/waiting';
import type { Claim, Context } from '../../engine/gate/operation';
import { type SourceQuery, urlBelowBase } from './confine';
import type { HttpMethod, SourceLogin } from './source-input';
import { basicCredentials, loginOf, type Source } from './sources';

export const TIMEOUT_MS = 60_000;
const MAX_ATTEMPTS = 3;
const MAX_REDIRECTS = 3;
const RETRY_WINDOW_MS = 30_000;
const PASSING = [429, 502, 503, 504];

export type SourceCaller = Pick<Context, 'db' | 'vault' | 'redact' | 'signal'>;

export interface SourceRequest {
  method?: HttpMethod;
  query?: SourceQuery;
  body?: unknown;
  maxBytes?: number;
  claim?: Claim;
}

export interface SourceReply {
  status: number;
  headers: Record<string, string>;
  text: string;
}

/** The source answered, but not with a success. */
export class Rejection extends Refusal {
  constructor(
    readonly status: number,
    reason: string,
  ) {
    super('unavailable', reason);
  }
}

/** Talks to one source, and to nothing outside its base URL. */
export class SourceClient {
  private readonly fetch: typeof fetch;

  private constructor(
    readonly source: Source,
    readonly login: SourceLogin,
    private readonly caller: SourceCaller,
    private readonly headers: Record<string, string>,
  ) {
    this.fetch = this.createFetch({});
  }

  /** The client sends no login until `sending` sets how to send it. */
  static async open(caller: SourceCaller, source: Source): Promise<SourceClient> {
    return new SourceClient(source, await loginOf(caller.db, caller.vault, source), caller, {});
  }

  sending(headers: Record<string, string>): SourceClient {
    return new SourceClient(this.source, this.login, this.caller, headers);
  }

  /** Sends the login in one of the usual ways: Basic, Bearer, or a custom header. */
  withUsualLogin(): SourceClient {
    const { token, header, password } = this.login;
    if (password) return this.sending({ Authorization: `Basic ${basicCredentials(this.login)}` });
    if (!token) return this;
    return this.sending(header ? { [header]: token } : { Authorization: `Bearer ${bareToken(token)}` });
  }

  /** One request, which is never repeated. */
  async send(
    path: string,
    { method = 'GET', query, body, maxBytes, claim }: SourceRequest = {},
  ): Promise<SourceReply> {
    const { name, url: base } = this.source;
    const url = urlBelowBase(base, path, query);
    const signal = withDeadline(this.caller.signal, TIMEOUT_MS);
    // A write gets its own connection, so that it fails before the claim if the server is down.
    const send = claim || maxBytes ? this.createFetch({ maxBytes, beforeSend: claim }) : this.fetch;
    const headers = new Headers({ Accept: 'application/json' });
    if (body !== undefined) headers.set('Content-Type', 'application/json');
    for (const [header, value] of Object.entries(this.headers)) headers.set(header, value);
    try {
      const response = await send(url, { method, headers, body: JSON.stringify(body), signal });
      const text = await response.text();
      return { status: response.status, headers: Object.fromEntries(response.headers), text };
    } catch (error) {
      const { code, severity } = error as { code?: string; severity?: string };
      // Only network errors are blamed on the source. The claim or the database may also have failed.
      if (this.caller.signal.aborted || !code || severity) throw error;
      const why = signal.aborted ? `within ${TIMEOUT_MS / 1000} seconds` : `(${messageOf(error) || code})`;
      throw new Refusal('unavailable', `${name} did not answer ${why}`);
    }
  }

  /**
   * For a request that changes nothing. It retries a busy server, and follows redirects that stay below the base URL.
   */
  async read(path: string, request: SourceRequest = {}): Promise<SourceReply> {
    let reply = await this.sendWithRetries(path, request);
    let url = urlBelowBase(this.source.url, path, request.query);
    for (let hop = 0; hop < MAX_REDIRECTS && isRedirect(reply.status); hop++) {
      url = await this.redirected(url, reply.headers.location ?? '');
      reply = await this.sendWithRetries(url.href, { ...request, query: undefined });
    }
    return reply;
  }

  async json<Shape extends z.ZodType>(
    shape: Shape,
    path: string,
    request?: SourceRequest,
  ): Promise<z.output<Shape>> {
    const { status, text } = await this.read(path, request);
    const body = tryJson(text);
    const { name } = this.source;
    if (status >= 300) {
      const said = shorten(await this.caller.redact(reasonIn(body)), 500);
      throw new Rejection(status, `${name} answered ${status} to ${path}${said && `: ${said}`}`);
    }
    if (body === undefined) {
      throw new Refusal('unavailable', `${name} did not answer ${path} with JSON. Is its URL right?`);
    }
    const { data, error } = shape.safeParse(body);
    if (!error) return data;
    const [{ path: place = [], message = '' } = {}] = error.issues;
    throw new Refusal(
      'unavailable',
      `${name} gave an unexpected reply to ${path} (${place.join('.')}: ${message})`,
    );
  }

  private createFetch(options: OutboundOptions): typeof fetch {
    return createFetch({ ...options, ca: this.source.settings.ca || undefined, timeoutMs: Infinity });
  }

  /** A slow failure is not repeated: Prometheus also answers 503 to a query that was too heavy. */
  private async sendWithRetries(path: string, request: SourceRequest): Promise<SourceReply> {
    const giveUpAt = Date.now() + RETRY_WINDOW_MS;
    for (let attempt = 1; ; attempt++) {
      const reply = await this.send(path, request);
      const asked = retryAfterOf(reply.headers);
      const waitMs = asked ?? 250 * attempt;
      const isWorthIt = attempt < MAX_ATTEMPTS && Date.now() + waitMs < giveUpAt;
      if (!PASSING.includes(reply.status) || !isWorthIt) return reply;
      await sleep(waitMs, undefined, { signal: this.caller.signal });
    }
  }

  private async redirected(from: URL, location: string): Promise<URL> {
    const { name, url: base } = this.source;
    try {
      return urlBelowBase(base, new URL(location, from).href);
    } catch {
      const place = shorten(await this.caller.redact(location.split('?', 1).join()), 200);
      throw new Refusal(
        'unavailable',
        `${name} redirects to ${place}, which is outside ${base}/ and is not followed`,
      );
    }
  }
}

/** Products show a new token with its prefix ("Bearer" or "Token"), and people paste both. */
export function bareToken(token: string): string {
  return token.replace(/^(bearer|token) +/i, '');
}

const errorBody = z.record(z.string(), z.unknown()).catch({});

/** NetBox explains in `detail` or under a bad field's name, LibreNMS in `message`, NetXMS in `reason`. */
function reasonIn(body: unknown): string {
  const fields = errorBody.parse(body);
  const reason = fields.detail ?? fields.message ?? fields.reason ?? fields.error;
  if (typeof reason === 'string') return reason;
  return Object.keys(fields).length > 0 ? JSON.stringify(fields) : '';
}
