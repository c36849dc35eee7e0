import { median, percentile, timed } from '../support';
import type { Estate, User } from './estate';

/** One walk over everything: on one estate, as one user, with inputs of one size. */
export interface Pass {
  estate: Estate;
  user: User;
  scale: 1 | 10;
}

export interface Row {
  name: string;
  /** Does the work once, and returns the milliseconds that count. */
  sample(): Promise<number>;
}

export interface Group {
  name: string;
  /** The most that a row should take at the 95th percentile, and the time that a pass has for rows near it. */
  limit?: { ms: number; spareMs: number };
  /** How often each row is timed at first. */
  samples: number;
  rows(pass: Pass): Row[] | Promise<Row[]>;
}

export interface Timing {
  p50: number;
  p95: number;
}

const CLOSE_SAMPLES = 20;
const MOST_MS_A_ROW = 1000;

export function rowOf(name: string, work: () => Promise<unknown>): Row {
  return { name, sample: () => timed(work) };
}

/** Takes `count` samples, or as many as fit into a row's time. */
export async function measure(row: Row, count: number): Promise<Timing> {
  const samples: number[] = [];
  const giveUp = performance.now() + MOST_MS_A_ROW;
  do samples.push(await row.sample());
  while (samples.length < count && performance.now() < giveUp);
  return { p50: median(samples), p95: percentile(samples, 0.95) };
}

/**
 * A few samples tell only which rows are near their limit, and the first is often a cold one. Those rows are timed
 * afresh, the worst first, for as long as the group can spare.
 */
export async function lookCloser(timings: Map<Row, Timing>, { limit }: Group): Promise<void> {
  if (!limit) return;
  const giveUp = performance.now() + limit.spareMs;
  const near = [...timings].filter(([, { p50, p95 }]) => p95 > limit.ms / 2 && p50 < MOST_MS_A_ROW);
  for (const [row] of near.sort(([, a], [, b]) => b.p95 - a.p95)) {
    if (performance.now() < giveUp) timings.set(row, await measure(row, CLOSE_SAMPLES));
  }
}
