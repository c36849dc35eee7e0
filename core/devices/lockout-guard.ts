import { messageOf, Refusal } from '../common/errors';
import { logger } from '../common/log';
import { unlessAborted, withResolvers, withTimeout } from '../common/waiting';
import { publish } from '../store/bus';
import type { Lease } from '../store/leases';
import {
  COOLDOWN_MINUTES,
  type CredentialAttempt,
  clearRefusal,
  type LockoutState,
  readLockoutState,
  recordLoginSuccess,
  recordRefusal,
  remedyFor,
  secretOf,
} from './refusals';
import type { Store } from './store';

const log = logger('ssh');

/** After this time the next trial login may begin, so that one stuck node does not hold up a fleet. */
const TRIAL_MS = 10_000;
/** No notification is sent when a trial times out or its worker dies. */
const RECHECK_MS = 1000;

export type LoginVerdict = 'accepted' | 'refused' | 'unknown';

function requireUsable({ route, stage }: CredentialAttempt, { suspended, resting }: LockoutState): void {
  const secret = secretOf({ route, stage });
  const remedy = remedyFor(route);
  if (suspended) {
    throw new Refusal('unavailable', `${secret} is suspended, because several nodes refused it. ${remedy}`);
  }
  if (resting) {
    throw new Refusal(
      'unavailable',
      `${secret} was refused by ${route.name}, and will not be sent there again for ${COOLDOWN_MINUTES} minutes. ${remedy}`,
    );
  }
}

/** Checks a secret that is used after the login. If the node has just rejected it, no login is tried. */
export async function requireCooldownOver({ db }: Store, attempt: CredentialAttempt): Promise<void> {
  const standing = await readLockoutState(db, attempt);
  if (standing.resting) requireUsable(attempt, standing);
}

/**
 * Keeps an outdated password from locking its account. An old success proves nothing, so an attempt
 * sends its secret only if some node has accepted it since the attempt began; otherwise it is itself
 * the trial, and there is one trial at a time across all workers.
 */
export class LockoutGuard {
  private trial: Lease | undefined;
  private overdue: NodeJS.Timeout | undefined;

  private constructor(
    private readonly store: Store,
    private readonly attempt: CredentialAttempt,
    private readonly before: LockoutState,
  ) {}

  /** Refuses when the secret must not be sent to this node. */
  static async begin(store: Store, attempt: CredentialAttempt): Promise<LockoutGuard> {
    const before = await readLockoutState(store.db, attempt);
    requireUsable(attempt, before);
    return new LockoutGuard(store, attempt, before);
  }

  /**
   * Call this only when the node asks for the secret, so that nodes that are down delay no others. Call `end`
   * afterwards.
   */
  async awaitTurn(signal: AbortSignal): Promise<void> {
    for (;;) {
      const trialEnded = withResolvers<void>();
      const unsubscribe = this.store.bus.subscribe(this.topic, trialEnded.resolve);
      try {
        if ((await this.isProven()) || (await this.tryToBeTrial())) return;
        await unlessAborted(withTimeout(RECHECK_MS, trialEnded.promise), signal);
      } finally {
        unsubscribe();
      }
    }
  }

  /** This never throws, because a failure to record the attempt must not lose the result of a write. */
  async end(verdict: LoginVerdict): Promise<void> {
    const { nodeId } = this.attempt.route;
    const complain = (error: unknown): void =>
      log.warn({ nodeId, reason: messageOf(error) }, 'cannot record a login');
    await this.record(verdict).catch(complain);
    if (!this.trial) return;
    clearTimeout(this.overdue);
    await this.trial.release();
    await publish(this.store.db, this.topic).catch(complain);
  }

  private get topic(): string {
    return `trial:${this.attempt.stage}:${this.attempt.account}`;
  }

  private async tryToBeTrial(): Promise<boolean> {
    this.trial = await this.store.leases.tryAcquire(this.topic, 1);
    if (!this.trial) return false;
    this.overdue = setTimeout(this.trial.release, TRIAL_MS);
    // The previous trial may have suspended the credential since the last check.
    requireUsable(this.attempt, await readLockoutState(this.store.db, this.attempt));
    return true;
  }

  private async record(verdict: LoginVerdict): Promise<void> {
    const { db } = this.store;
    if (verdict === 'refused') await recordRefusal(db, this.attempt);
    if (verdict !== 'accepted') return;
    if (this.trial) await recordLoginSuccess(db, this.attempt);
    if (this.before.refused) await clearRefusal(db, this.attempt);
  }

  private async isProven(): Promise<boolean> {
    const standing = await readLockoutState(this.store.db, this.attempt);
    requireUsable(this.attempt, standing);
    return standing.proof !== null && standing.proof !== this.before.proof;
  }
}
