import { setTimeout as sleep } from 'node:timers/promises';
import type { WebClient } from '@slack/web-api';
import { messageOf } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { withResolvers, withTimeout } from '../../core/common/waiting';
import type { Db } from '../../core/store/db';
import type { Services } from '../../engine/gate/operation';
import { BEAT_MS, type SlackApp } from './app';
import { newRequests, refreshCards, sendApprovalCards } from './cards';
import { sendPrivateMessages } from './private-messages';
import { receive } from './receive';
import { sendNext, timeToNextPost } from './send';
import { stayConnected } from './socket';
import { followTurns } from './turns';
import { webClient } from './web';

const log = logger('slack');

const TOPICS = [
  'changed:runs',
  'changed:approvals',
  'changed:questions',
  'changed:messages',
  'changed:ledger',
  'changed:alarms',
];

/** Runs change all the time on a busy server, so their notifications are handled together at this interval. */
const QUIET_MS = 100;
const POSTS_PER_PASS = 10;

/**
 * Passes messages in both directions until `signal` aborts. It keeps no state: everything that must be sent is read
 * from Postgres, so another process can take over at any moment.
 */
export async function runBridge(services: Services, app: SlackApp, signal: AbortSignal): Promise<void> {
  let news = withResolvers<void>();
  const nudge = (): void => news.resolve();
  const socket: SocketState = { connected: false };
  const subscriptions = TOPICS.map((topic) => services.bus.subscribe(topic, nudge));
  signal.addEventListener('abort', nudge);

  const listening = stayConnected(
    app,
    {
      onPayload: (payload) => receive({ ...services, signal }, app, payload).then(nudge),
      onState(connected, error) {
        Object.assign(socket, { connected, error, reportedAt: undefined });
        nudge();
      },
    },
    signal,
  );
  const slack = webClient(app.apiUrl, app.botToken);
  while (!signal.aborted) {
    news = withResolvers();
    let waitMs = BEAT_MS;
    try {
      await reportSocket(services.db, socket);
      waitMs = Math.min(waitMs, (await catchUp(services, slack, signal)) ?? waitMs);
    } catch (error) {
      log.warn({ reason: messageOf(error) }, 'cannot see what is due');
    }
    await Promise.all([withTimeout(Math.max(waitMs, 0), news.promise), sleep(QUIET_MS)]);
  }
  for (const unsubscribe of subscriptions) unsubscribe();
  await listening;
}

/** Returns the time until the next message is due. */
async function catchUp(
  services: Services,
  slack: WebClient,
  signal: AbortSignal,
): Promise<number | undefined> {
  const { db } = services;
  // Read the requests first and send their cards last, so that an approver who asked in a thread gets the card there.
  const requests = await newRequests(db);
  await refreshCards(db);
  await followTurns(services);
  for (const request of requests) await sendApprovalCards(db, request);
  await sendPrivateMessages(db);
  for (let sent = 0; sent < POSTS_PER_PASS && !signal.aborted; sent++) {
    if (!(await sendNext(db, slack))) break;
  }
  return timeToNextPost(db);
}

interface SocketState {
  connected: boolean;
  error?: string;
  reportedAt?: number;
}

async function reportSocket(db: Db, socket: SocketState): Promise<void> {
  if (Date.now() - (socket.reportedAt ?? 0) < BEAT_MS) return;
  socket.reportedAt = Date.now();
  await db.run`
    update slack_app set connected_at = case when ${socket.connected} then now() end, socket_error = ${socket.error}`;
}
