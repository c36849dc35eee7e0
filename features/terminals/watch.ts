import type { Actor } from '../../core/access/actor';
import { ACCESS_TOPIC } from '../../core/access/tokens';
import { Refusal } from '../../core/common/errors';
import { findNode } from '../../core/estate/objects';
import { readSetting } from '../../core/store/settings';
import type { Services } from '../../engine/gate/operation';
import type { ServerMessage } from './protocol';
import { topicOf } from './requests';
import { idleTimeout } from './terminals';

const BEAT_MS = 15_000;
const WARNING_SECONDS = 60;

export interface Watched {
  id: number;
  nodeId: number;
  signal: AbortSignal;
  /** Throws if the token that opened the terminal no longer has the right. */
  reauthenticate(): Promise<Actor>;
  tell(message: ServerMessage): void;
  close(cause: unknown): void;
}

/** Closes the terminal if the user has lost access, or if access cannot be checked. */
export function watchAccess(
  { db, bus }: Services,
  { id, nodeId, signal, reauthenticate, close }: Watched,
): void {
  const checkRights = async (): Promise<void> => {
    await findNode(db, await reauthenticate(), nodeId, 'control');
  };
  const checkRow = async (): Promise<void> => {
    const [reason] = await db.column<string | null>`select close_reason from terminals where id = ${id}`;
    if (reason) throw new Refusal('forbidden', reason);
  };
  const beat = async (): Promise<void> => {
    await Promise.all([checkRights(), checkRow()]);
    await db.run`update terminals set seen_at = now() where id = ${id}`;
  };

  const timer = setInterval(() => beat().catch(close), BEAT_MS);
  const subscriptions = [
    bus.subscribe(ACCESS_TOPIC, () => checkRights().catch(close)),
    bus.subscribe(topicOf(id), () => checkRow().catch(close)),
  ];
  signal.addEventListener('abort', () => {
    clearInterval(timer);
    for (const unsubscribe of subscriptions) unsubscribe();
  });
  // A right may have been revoked between the request's own check and the subscription.
  checkRights().catch(close);
}

/**
 * Returns a function to call when the user is active. Output does not count, or a log would keep the terminal open for
 * ever.
 */
export async function watchIdleness({ db }: Services, { signal, tell, close }: Watched): Promise<() => void> {
  const seconds = await readSetting(db, idleTimeout);
  signal.throwIfAborted();
  const closesInSeconds = Math.min(WARNING_SECONDS, seconds / 2);
  const timers = [
    setTimeout(() => tell({ type: 'idle', closesInSeconds }), (seconds - closesInSeconds) * 1000),
    setTimeout(
      () => close(new Refusal('unavailable', `No key was pressed for ${seconds} s`)),
      seconds * 1000,
    ),
  ];
  signal.addEventListener('abort', () => timers.forEach(clearTimeout));
  return () => {
    for (const timer of timers) timer.refresh();
  };
}
