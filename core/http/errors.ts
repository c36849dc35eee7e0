import type { ErrorRequestHandler } from 'express';
import { TooManyFailures } from '../access/login';
import { Refusal, type RefusalKind } from '../common/errors';
import { logger } from '../common/log';
import { isDiskFull, isOutage } from '../store/outage';

const log = logger('api');

const STATUSES: Record<RefusalKind, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'too-large': 413,
  unavailable: 503,
};

/** A refusal with an HTTP status that no `RefusalKind` maps to. */
export class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    reason: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(reason);
  }
}

/** What Express and its body parsers throw at a bad request. */
interface RequestFault extends Error {
  status: number;
  expose?: boolean;
  type?: string;
  limit?: number;
}

/**
 * Turns an error into the reply for the caller. An unexpected error is logged, and its details are not sent.
 */
export function toHttpError(error: unknown): HttpRefusal {
  if (error instanceof HttpRefusal) return error;
  if (error instanceof Refusal) return new HttpRefusal(STATUSES[error.kind], error.message);
  if (error instanceof TooManyFailures) {
    return new HttpRefusal(429, error.message, { 'Retry-After': String(error.retryAfterSeconds) });
  }

  const { status, expose, type, limit, message, stack } = Object(error) as RequestFault;
  // The parser's own message quotes the body, which may hold a password.
  if (type === 'entity.parse.failed') return new HttpRefusal(400, 'The body is not a valid JSON object');
  if (type === 'entity.too.large') return new HttpRefusal(413, `The body is larger than ${limit} bytes`);
  if (expose || (error instanceof URIError && status === 400)) return new HttpRefusal(status, message);

  if (isOutage(error)) {
    log.warn({ reason: message }, 'a request met an outage');
    const problem = isDiskFull(error) ? "The database's disk is full" : 'The database is not available';
    return new HttpRefusal(503, `${problem}. Try again.`);
  }

  log.error({ stack: stack ?? String(error) }, 'a request failed');
  return new HttpRefusal(500, "Internal error. The server's log has the details.");
}

export const replyWithError: ErrorRequestHandler = (error, _request, response, _next) => {
  if (response.destroyed && (error as Error).name === 'AbortError') return;
  const { status, message, headers } = toHttpError(error);
  if (response.headersSent) {
    // A cut connection tells the client that what it has is incomplete.
    response.destroy();
    return;
  }
  if (status === 401) response.set('WWW-Authenticate', 'Bearer');
  response.removeHeader('Content-Disposition');
  response.status(status).set(headers).type('json').json({ reason: message });
};
