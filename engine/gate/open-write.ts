import { messageOf } from '../../core/common/errors';
import { CommandInterrupted } from '../../core/devices';
import { retryOnDbOutage } from '../../core/store/outage';
import { ClaimDenied, StillRunning } from './errors';
import type { SystemContext } from './evaluate-call';
import { fenceFor } from './fence';
import { recordInterruptedSend, recordResult } from './ledger';
import type { Destination, OpenWrite, SendResult } from './operation';
import { lastPart, reportProgress } from './progress';

/** Tracks a write from its claim until its ledger entry has a result, and publishes its progress. */
export class LedgerWrite implements OpenWrite {
  private readonly ending = new AbortController();
  private readonly mayContinue: () => Promise<boolean>;
  private outputSoFar = (): string => '';
  private stored: SendResult | undefined;

  constructor(
    private readonly context: SystemContext,
    private readonly target: Destination,
    private readonly entry: { id: number; job?: string; claimedAt: number },
  ) {
    this.mayContinue = fenceFor(context.db, entry.id, entry.claimedAt);
    const redact = (text: string): Promise<string> => this.redact(text);
    void reportProgress(context.db, entry.id, { read: () => this.outputSoFar(), redact }, this.ending.signal);
  }

  /**
   * Await this before each part of the write. It throws if the entry was settled, or a later write went to
   * the node.
   */
  async requireLatest(): Promise<void> {
    if (!(await this.mayContinue()))
      throw new ClaimDenied(
        `The rest was not sent, because someone else has since acted on ${this.target.name}`,
      );
  }

  showOutput(outputSoFar: () => string): void {
    this.outputSoFar = outputSoFar;
  }

  /**
   * Stores and returns the redacted answer. This is the only copy, so it retries through a database outage.
   */
  async storeResult(answer: SendResult): Promise<SendResult> {
    this.ending.abort();
    this.stored ??= await retryOnDbOutage(async () => {
      const sent = { ...answer, text: await this.redact(answer.text) };
      await recordResult(this.context.db, this.entry.id, sent);
      return sent;
    });
    return this.stored;
  }

  /**
   * Returns the error to throw. Unless the job was abandoned, its entry stays open for the next attempt to
   * collect.
   */
  async storeFailure(error: unknown): Promise<unknown> {
    this.ending.abort();
    const givenUp = error instanceof CommandInterrupted || error instanceof ClaimDenied;
    if (this.entry.job && !givenUp) return new StillRunning(this.target.name, error);

    const output = (error instanceof CommandInterrupted && error.output) || this.outputSoFar();
    await retryOnDbOutage(async () => {
      // Redact before truncating, because truncating could split a secret.
      const lastOutput = lastPart(await this.redact(output));
      await recordInterruptedSend(
        this.context.db,
        this.entry.id,
        await this.redact(messageOf(error)),
        lastOutput,
      );
    });
    return error;
  }

  private redact(text: string): Promise<string> {
    return this.context.redact(text, this.target.platform);
  }
}
