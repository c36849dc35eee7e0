import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApiError,
  type ApiRequest,
  type Args,
  Client,
  type EventOf,
  reasonOf,
  type StreamName,
  type StreamOptions,
} from '../../client';
import { messageOf } from '../../core/common/errors';
import { escapeForTerminal } from './output';

const RETRY_FOR_MS = 60_000;
const RETRY_EVERY_MS = 500;
const GATEWAY_STATUSES = [502, 503, 504];
/** The ways in which a connection breaks once it is made. */
const BROKEN = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET'];

interface Connection {
  server: string;
  token?: string;
}

/** No answer came. If the connection was made, the request may still have been carried out. */
class Unanswered extends Error {
  constructor(
    reason: string,
    readonly wasSent: boolean,
  ) {
    super(reason);
  }
}

/** The typed client for a terminal. It sends a token, and carries on when the server restarts. */
export class ApiClient extends Client {
  constructor(
    readonly server: string,
    token?: string,
  ) {
    super((path, request) => sendUntilAnswered({ server, token }, path, request));
  }

  /** Reads a stream to its end. When the connection breaks, it reconnects and continues after the last event. */
  override async *events<Name extends StreamName>(
    name: Name,
    ...[input, { signal } = {}]: Args<Name, StreamOptions>
  ): AsyncGenerator<EventOf<Name>> {
    let lastEventId: string | undefined;
    let brokeAt: number | undefined;
    let connected = false;
    const onActivity = (): void => {
      connected = true;
      brokeAt = undefined;
    };
    for (;;) {
      try {
        const args = [input, { signal, lastEventId, onActivity }] as Args<Name, StreamOptions>;
        for await (const event of super.events(name, ...args)) {
          lastEventId = event.id ?? lastEventId;
          yield event;
        }
        return;
      } catch (error) {
        brokeAt ??= Date.now();
        if (error instanceof ApiError && !GATEWAY_STATUSES.includes(error.status))
          throw new ApiError(error.status, escapeForTerminal(error.message));
        if (!connected || signal?.aborted || Date.now() - brokeAt > RETRY_FOR_MS) throw error;
        await sleep(RETRY_EVERY_MS, undefined, { signal });
      }
    }
  }
}

/** When the connection breaks, a read is sent again. So is a change with an idempotency key, which makes that safe. */
async function sendUntilAnswered(
  connection: Connection,
  path: string,
  request: ApiRequest,
): Promise<Response> {
  const mayRepeat = !request.method || 'Idempotency-Key' in request.headers;
  let brokeAt: number | undefined;
  for (;;) {
    try {
      return await send(connection, path, request);
    } catch (error) {
      if (!mayRepeat || !(error instanceof Unanswered)) throw error;
      if (error.wasSent) brokeAt ??= Date.now();
      if (brokeAt === undefined) throw error;
      if (Date.now() - brokeAt > RETRY_FOR_MS)
        throw new Error(
          `${connection.server} closed the connection without an answer. It may have carried out the request.`,
        );
      await sleep(RETRY_EVERY_MS);
    }
  }
}

async function send({ server, token }: Connection, path: string, request: ApiRequest): Promise<Response> {
  const headers = { ...request.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  // Following a redirect could hand a password to another host.
  const response = await fetch(server + path, { ...request, headers, redirect: 'manual' }).catch(
    (error: Error) => {
      request.signal?.throwIfAborted();
      const cause = error.cause as NodeJS.ErrnoException | undefined;
      const why = cause?.code ?? messageOf(cause ?? error);
      const advice = /CERT|VERIFY/.test(why)
        ? 'Name its CA in NODE_EXTRA_CA_CERTS'
        : 'Start it, or name another with --server';
      throw new Unanswered(`Cannot reach ${server} (${why}). ${advice}.`, BROKEN.includes(why));
    },
  );
  if (!response.ok)
    throw new ApiError(
      response.status,
      escapeForTerminal(await describeRefusal({ server, token }, response)),
    );
  return response;
}

async function describeRefusal({ server, token }: Connection, response: Response): Promise<string> {
  const reason = await reasonOf(response);
  if (reason !== undefined)
    return response.status === 401 && token ? `${reason}. Run "nocturne login".` : reason;
  const location = response.headers.get('Location');
  return `${server} answered ${response.status} ${response.statusText}${location ? `: ${location}` : ''}`;
}
