import { once } from 'node:events';
import type { Response } from 'express';
import { type Actor, hasRight, OBJECT_RIGHTS } from '../core/access/actor';
import { ACCESS_TOPIC } from '../core/access/tokens';
import { Refusal } from '../core/common/errors';
import { toHttpError } from '../core/http/errors';
import type { Context, StreamEvent } from '../engine/gate/operation';

const KEEP_ALIVE_MS = 15_000;
/** How long the headers are held back, so that an early refusal can still get its own HTTP status. */
const FIRST_EVENT_MS = 2000;

/** Sends the events until they end, the client leaves, or `reauthenticate` shows that access was lost. */
export async function sendEvents(
  response: Response,
  context: Context,
  events: (context: Context) => AsyncIterable<StreamEvent>,
  reauthenticate: () => Promise<Actor>,
): Promise<void> {
  const stop = new AbortController();
  const { signal } = stop;
  const write = (text: string): boolean => {
    if (signal.aborted) return true;
    if (!response.headersSent) {
      response.writeHead(200, { 'Content-Type': 'text/event-stream', 'X-Accel-Buffering': 'no' });
    }
    return response.write(text);
  };
  const fail = (error: unknown): void => {
    if (signal.aborted) return;
    const { status, message: reason } = toHttpError(error);
    write(format({ event: 'error', data: { reason, status } }));
    stop.abort();
    response.end();
  };
  const checkAccess = (): void => {
    reauthenticate()
      .then((actor) => refuseIfNarrower(context.actor, actor))
      .catch(fail);
  };

  const opening = setTimeout(() => write(': open\n\n'), FIRST_EVENT_MS);
  const keepAlive = setInterval(() => {
    write(': keep-alive\n\n');
    checkAccess();
  }, KEEP_ALIVE_MS);
  const unsubscribe = context.bus.subscribe(ACCESS_TOPIC, checkAccess);
  response.once('close', () => stop.abort());
  try {
    if (context.signal.aborted) return;
    for await (const event of events({ ...context, signal })) {
      if (!write(format(event))) await once(response, 'drain', { signal });
      if (signal.aborted) return;
    }
    write(': end\n\n');
    response.end();
  } catch (error) {
    if (!response.headersSent && !signal.aborted) throw error;
    fail(error);
  } finally {
    stop.abort();
    clearTimeout(opening);
    clearInterval(keepAlive);
    unsubscribe();
  }
}

function format({ event, data, id }: StreamEvent): string {
  const idLine = id === undefined ? '' : `id: ${id}\n`;
  return `event: ${event}\n${idLine}data: ${JSON.stringify(data ?? null)}\n\n`;
}

/** A stream keeps the rights that it started with, so it must end when the user loses any of them. */
function refuseIfNarrower(before: Actor, now: Actor): void {
  const keepsRights = before.rights.every((right) => hasRight(now, right));
  const keepsGrants = OBJECT_RIGHTS.every((right) => {
    const held = new Set(now.grants[right]);
    return before.grants[right].every((objectId) => held.has(objectId));
  });
  if (!keepsRights || !keepsGrants)
    throw new Refusal('forbidden', 'Your rights have changed. Connect again.');
}
