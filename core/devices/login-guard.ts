import { Refusal } from '../common/errors';
import type { Db } from '../store/db';
import type { Lease, Leases } from '../store/leases';
import { LoginRefused } from './errors';
import {
  type Attempt,
  clearRefusal,
  REST_MINUTES,
  readStanding,
  recordProof,
  recordRefusal,
  remedyFor,
  type Standing,
} from './refusals';
import type { Route } from './routes';

/** After this the next trial begins, so that one stuck node does not hold up a fleet. */
const TRIAL_MS = 10_000;

/** Resolves when the secret may be sent. */
export type AwaitTurn = (signal: AbortSignal) => Promise<void>;

function requireUsable(route: Route, { suspended, resting }: Standing): void {
  const { username } = route.credential;
  const remedy = remedyFor(route);
  if (suspended) {
    throw new Refusal(
      'unavailable',
      `The credential of ${username} is suspended, because several nodes refused it. ${remedy}`,
    );
  }
  if (resting) {
    throw new Refusal(
      'unavailable',
      `${route.name} refused the login of ${username}, and is left alone for ${REST_MINUTES} minutes. ${remedy}`,
    );
  }
}

/**
 * Keeps a rotated password from locking its account. Yesterday's success proves nothing, so a login
 * sends its secret only if some node has accepted it since this login began; otherwise it is itself
 * the trial, and there is one trial at a time across all workers. `login` waits for its turn after
 * the handshake, so nodes that are down hold nobody up.
 */
export async function guardLogin<Opened extends { close(): Promise<void> }>(
  { db, leases }: { db: Db; leases: Leases },
  attempt: Attempt,
  login: (awaitTurn: AwaitTurn) => Promise<Opened>,
): Promise<Opened> {
  const before = await readStanding(db, attempt);
  requireUsable(attempt.route, before);

  const isProven = async (): Promise<boolean> => {
    const standing = await readStanding(db, attempt);
    requireUsable(attempt.route, standing);
    return standing.proof !== null && standing.proof !== before.proof;
  };
  let trial: Lease | undefined;
  let overdue: NodeJS.Timeout | undefined;
  const awaitTurn: AwaitTurn = async (signal) => {
    if (await isProven()) return;
    trial = await leases.acquire(`trial ${attempt.account}`, 1, signal);
    if (await isProven()) {
      await trial.release();
      trial = undefined;
    } else {
      overdue = setTimeout(trial.release, TRIAL_MS);
    }
  };

  let opened: Opened | undefined;
  try {
    opened = await login(awaitTurn);
    if (trial) await recordProof(db, attempt);
    if (before.refused) await clearRefusal(db, attempt);
    return opened;
  } catch (error) {
    await opened?.close();
    if (error instanceof LoginRefused) await recordRefusal(db, attempt);
    throw error;
  } finally {
    clearTimeout(overdue);
    await trial?.release();
  }
}
