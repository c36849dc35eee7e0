import { messageOf } from '../../core/common/errors';
import { CommandInterrupted } from '../../core/devices';
import { retryOnDbOutage } from '../../core/store/outage';
import { ClaimDenied, StillRunning } from './errors';
import type { SystemContext } from './evaluate-call';
import { fenceFor } from './fence';
import { recordInterruptedSend, recordResult } from './ledger';
import type { Destination, SendResult } from './operation';
import { lastPart, reportProgress } from './progress';

/** A write from its claim until its ledger entry has a result. Meanwhile people can see how far it has got. */
export class OpenWrite {
  private readonly ending = new AbortController();
  private readonly mayGoOn: () => Promise<boolean>;
  private outputSoFar = (): string => '';
  private stored: SendResult | undefined;

  constructor(
    private readonly context: SystemContext,
    private readonly target: Destination,
    private readonly entry: { id: number; job?: string; claimedAt: number },
  ) {
    this.mayGoOn = fenceFor(context.db, entry.id, entry.claimedAt);
    const redact = (text: string): Promise<string> => this.redact(text);
    void reportProgress(context.db, entry.id, { read: () => this.outputSoFar(), redact }, this.ending.signal);
  }

  /** Await it before each part of the write. It throws once others have dealt with the node. */
  async requireLatest(): Promise<void> {
    if (!(await this.mayGoOn()))
      throw new ClaimDenied(`The rest was not sent, as others have dealt with ${this.target.name} meanwhile`);
  }

  showOutput(outputSoFar: () => string): void {
    this.outputSoFar = outputSoFar;
  }

  /** Returns the answer as it was stored, redacted. Nobody else has it, so this waits out an outage of the database. */
  async storeResult(answer: SendResult): Promise<SendResult> {
    this.ending.abort();
    this.stored ??= await retryOnDbOutage(async () => {
      const sent = { ...answer, text: await this.redact(answer.text) };
      await recordResult(this.context.db, this.entry.id, sent);
      return sent;
    });
    return this.stored;
  }

  /** Returns the error to throw. A job that was not given up keeps its entry open, for the next attempt to collect. */
  async storeFailure(error: unknown): Promise<unknown> {
    this.ending.abort();
    const givenUp = error instanceof CommandInterrupted || error instanceof ClaimDenied;
    if (this.entry.job && !givenUp) return new StillRunning(this.target.name, error);

    const output = (error instanceof CommandInterrupted && error.output) || this.outputSoFar();
    await retryOnDbOutage(async () => {
      // It is redacted before it is cut, which could split a secret.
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
