import { messageOf, Refusal } from '../common/errors';
import { logger } from '../common/log';
import type { Lease } from '../store/leases';
import {
  type Attempt,
  clearRefusal,
  REST_MINUTES,
  readStanding,
  recordProof,
  recordRefusal,
  remedyFor,
  type Standing,
  secretOf,
} from './refusals';
import type { Store } from './store';

const log = logger('ssh');

/** After this the next trial begins, so that one stuck node does not hold up a fleet. */
const TRIAL_MS = 10_000;

export type Verdict = 'accepted' | 'refused' | 'unknown';

function requireUsable({ route, stage }: Attempt, { suspended, resting }: Standing): void {
  const secret = secretOf({ route, stage });
  const remedy = remedyFor(route);
  if (suspended) {
    throw new Refusal('unavailable', `${secret} is suspended, because several nodes refused it. ${remedy}`);
  }
  if (resting) {
    throw new Refusal(
      'unavailable',
      `${secret} was refused by ${route.name}, which is left alone for ${REST_MINUTES} minutes. ${remedy}`,
    );
  }
}

/**
 * Keeps a rotated password from locking its account. Yesterday's success proves nothing, so an attempt
 * sends its secret only if some node has accepted it since the attempt began; otherwise it is itself
 * the trial, and there is one trial at a time across all workers.
 */
export class LockoutGuard {
  private trial: Lease | undefined;
  private overdue: NodeJS.Timeout | undefined;

  private constructor(
    private readonly store: Store,
    private readonly attempt: Attempt,
    private readonly before: Standing,
  ) {}

  /** Refuses when the secret must not be sent to this node. */
  static async begin(store: Store, attempt: Attempt): Promise<LockoutGuard> {
    const before = await readStanding(store.db, attempt);
    requireUsable(attempt, before);
    return new LockoutGuard(store, attempt, before);
  }

  /** Call it once the node is waiting for the secret, so that nodes that are down hold nobody up. */
  async awaitTurn(signal: AbortSignal): Promise<void> {
    if (await this.isProven()) return;
    const { account, stage } = this.attempt;
    const lease = await this.store.leases.acquire(`trial ${stage} ${account}`, 1, signal);
    try {
      if (await this.isProven()) return;
      this.trial = lease;
      this.overdue = setTimeout(lease.release, TRIAL_MS);
    } finally {
      if (!this.trial) await lease.release();
    }
  }

  /** Never throws: the result of a write must not be lost over this record. */
  async end(verdict: Verdict): Promise<void> {
    const { db } = this.store;
    try {
      if (verdict === 'refused') await recordRefusal(db, this.attempt);
      if (verdict === 'accepted' && this.trial) await recordProof(db, this.attempt);
      if (verdict === 'accepted' && this.before.refused) await clearRefusal(db, this.attempt);
    } catch (error) {
      log.warn(
        { nodeId: this.attempt.route.nodeId, verdict, reason: messageOf(error) },
        'cannot record a verdict',
      );
    }
    clearTimeout(this.overdue);
    await this.trial?.release();
  }

  private async isProven(): Promise<boolean> {
    const standing = await readStanding(this.store.db, this.attempt);
    requireUsable(this.attempt, standing);
    return standing.proof !== null && standing.proof !== this.before.proof;
  }
}
