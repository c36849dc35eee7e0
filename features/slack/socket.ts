import { SocketModeClient } from '@slack/socket-mode';
import { messageOf } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { socketDispatcher } from '../../core/common/outbound';
import { sleepUnlessAborted, unlessAborted, withDeadline, withResolvers } from '../../core/common/waiting';
import type { Credentials } from './app';
import { clientOptions, type Failure, failureOf, silentLogger } from './web';

const log = logger('slack');

const HELLO_MS = 30_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 60_000;

export interface SocketListener {
  /** The envelope is acknowledged once this resolves. If it rejects, Slack sends an event again. */
  onPayload(payload: unknown): Promise<void>;
  onState(connected: boolean, error?: string): void;
}

interface Envelope {
  body: unknown;
  ack(): Promise<void>;
}

/**
 * Keeps a socket open until `signal` aborts. The client's own reconnecting is off, because it gives up
 * when the network is down, with a rejection that nobody can catch.
 */
export async function stayConnected(
  app: Credentials,
  listener: SocketListener,
  signal: AbortSignal,
): Promise<void> {
  let retryMs = 0;
  while (!signal.aborted) {
    const began = Date.now();
    const failure = await connectOnce(app, listener, signal);
    if (signal.aborted) return;
    listener.onState(false, failure?.reason);
    if (failure) log.warn({ reason: failure.reason }, 'cannot connect');
    // Slack closes a healthy connection every few hours. In that case, reconnect at once.
    const wasHealthy = !failure && Date.now() - began > LONGEST_RETRY_MS;
    retryMs = wasHealthy ? 0 : Math.min(Math.max(2 * retryMs, FIRST_RETRY_MS), LONGEST_RETRY_MS);
    const waitMs = Math.max(retryMs, 1000 * (failure?.retryAfterSeconds ?? 0));
    await sleepUnlessAborted(waitMs, signal);
  }
}

/** Resolves when the connection ends. If connecting failed, returns the reason. */
async function connectOnce(
  app: Credentials,
  listener: SocketListener,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  const ended = new AbortController();
  const client = new SocketModeClient({
    appToken: app.appToken,
    autoReconnectEnabled: false,
    // With the default of 5 seconds, a busy moment in this process looks like a dead connection.
    clientPingTimeout: 15_000,
    clientOptions: clientOptions(app.apiUrl),
    dispatcher: socketDispatcher(ended.signal),
    logger: silentLogger,
  });
  const { promise: closed, resolve } = withResolvers<void>();
  // Handle one envelope at a time, so that a person's messages are processed in order.
  let taken = Promise.resolve();
  client.on('disconnected', resolve);
  client.on('slack_event', ({ body, ack }: Envelope) => {
    taken = taken
      .then(() => listener.onPayload(body))
      .then(() => ack())
      .catch((error: unknown) => log.warn({ reason: messageOf(error) }, 'an envelope was not acknowledged'));
  });
  try {
    await unlessAborted(client.start(), withDeadline(signal, HELLO_MS));
    listener.onState(true);
    await unlessAborted(closed, signal);
    return undefined;
  } catch (error) {
    return failureOf(error ?? 'The socket closed before Slack said hello');
  } finally {
    await client.disconnect();
    ended.abort();
    await taken;
  }
}
