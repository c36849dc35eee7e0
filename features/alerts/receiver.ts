import { z } from 'zod';
import type { Services } from '../../engine/gate/operation';
import type { Alert, Format } from './alert';
import { type AlertOutcome, storeAlerts } from './store';

const ALERTS_PER_TRANSACTION = 2000;

/** It does not say which alerts matched a node, as a sender has no right to learn what the estate holds. */
export const receipt = z.object({
  raised: z.int(),
  repeated: z.int(),
  cleared: z.int(),
  ignored: z
    .int()
    .describe('Late copies, repeats of what a person has closed, and recoveries without an alarm'),
  tests: z.int(),
});
type Receipt = z.output<typeof receipt>;

interface Delivery {
  alerts: Alert[];
  resolve(receipt: Receipt): void;
  reject(error: unknown): void;
}

/**
 * Deliveries that arrive during one transaction are stored together in the next. Alarm writes are serialized anyway, so
 * a storm of small requests would otherwise need one commit each and fill the connection pool.
 */
export class Receiver {
  private readonly waiting: Delivery[] = [];
  private isStoring = false;

  constructor(
    private readonly services: Services,
    readonly format: Format,
  ) {}

  /** Resolves once the alerts are committed. */
  store(alerts: Alert[]): Promise<Receipt> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ alerts, resolve, reject });
      if (!this.isStoring) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    this.isStoring = true;
    while (this.waiting.length > 0) {
      const batch = this.nextBatch();
      try {
        const outcomes = await storeAlerts(
          this.services,
          this.format,
          batch.flatMap(({ alerts }) => alerts),
        );
        for (const { alerts, resolve } of batch) resolve(tally(outcomes.splice(0, alerts.length)));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.isStoring = false;
  }

  private nextBatch(): Delivery[] {
    let size = 0;
    const excess = this.waiting.findIndex(({ alerts }) => {
      size += alerts.length;
      return size > ALERTS_PER_TRANSACTION;
    });
    return this.waiting.splice(0, excess === -1 ? this.waiting.length : Math.max(excess, 1));
  }
}

function tally(outcomes: AlertOutcome[]): Receipt {
  const counts = { raised: 0, repeated: 0, cleared: 0, ignored: 0, tests: 0 };
  for (const outcome of outcomes) counts[outcome]++;
  return counts;
}
