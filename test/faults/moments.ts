import { withTimeout } from '../../core/common/waiting';

/** Points in the work at which a fault can strike, as the devices, the model and the clients see them. */
export type Moment =
  | 'submission' // A request that starts work is about to be sent.
  | 'decision' // Likewise, an approval or a rejection.
  | 'decided'
  | 'model-before-write' // The model is about to send the reply that asks for a write.
  | 'model-after-write' // The model is about to reply to a write's result.
  | 'model-other'
  | 'read' // A line with no mark has reached a device.
  | 'write';

/** What whoever passes the moment is to do. */
export type Sabotage = 'drop-before' | 'drop-after' | 'hold' | 'cut' | 'duplicate';

/** Far beyond every timeout of the product and the routers' rollback timers, so that only work that is stuck exceeds it. */
export const PATIENCE_MS = 240_000;

interface Ambush {
  moment: Moment;
  sabotage?: Sabotage;
  spring(text: string): void;
}

export class Moments {
  private readonly ambushes = new Set<Ambush>();

  /** Waits for the moment, and returns what brought it: a write's mark, or some text. */
  async next(moment: Moment, sabotage?: Sabotage) {
    const sprung = new Promise<string>((spring) => this.ambushes.add({ moment, sabotage, spring }));
    const text = await withTimeout(PATIENCE_MS, sprung);
    if (text === undefined) throw new Error(`Work stood still: no "${moment}" for ${PATIENCE_MS / 1000} s`);
    return text;
  }

  /** Whoever has waited longest has this one. */
  pass(moment: Moment, text: string) {
    const ambush = [...this.ambushes].find((candidate) => candidate.moment === moment);
    if (!ambush) return undefined;
    this.ambushes.delete(ambush);
    ambush.spring(text);
    return ambush.sabotage;
  }
}
