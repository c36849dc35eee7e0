import { setTimeout as sleep } from 'node:timers/promises';
import type { Plan } from '../../temporal/names';
import type { Db } from '../store/db';
import { pollDueNodes } from './polling';

/** How often to look for nodes that are due. Each is polled at its own, longer interval. */
const TICK_MS = 5000;

/** An activity for each tick would fill Temporal's database with a month of them. */
export const POLL_ACTIVITY_MS = 10 * 60_000;

export async function runPollLoop(db: Db, signal: AbortSignal): Promise<Plan> {
  for (const end = Date.now() + POLL_ACTIVITY_MS; Date.now() < end; ) {
    const { more } = await pollDueNodes(db, signal);
    if (!more) await sleep(TICK_MS, undefined, { signal });
  }
  return { kind: 'wait', waitMs: 0 };
}
