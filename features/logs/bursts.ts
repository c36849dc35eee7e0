const LEAST_LINES = 10;
const TIMES_THE_USUAL = 5;

export interface Burst {
  /** Step numbers. `to` is the first step after the burst. */
  from: number;
  to: number;
  count: number;
  usual: number;
}

/**
 * Finds the largest run of steps that are far above the baseline. The baseline is the median step, or the mean of the
 * previous period if that is higher.
 */
export function largestBurst(counts: number[], meanBefore: number): Burst | undefined {
  const median = counts.toSorted((a, b) => a - b)[(counts.length - 1) >> 1] ?? 0;
  const usual = Math.max(median, meanBefore);
  const bursts: Burst[] = [];
  for (const [step, count] of counts.entries()) {
    if (count < Math.max(LEAST_LINES, usual * TIMES_THE_USUAL)) continue;
    const open = bursts.at(-1);
    if (open?.to === step) Object.assign(open, { to: step + 1, count: open.count + count });
    else bursts.push({ from: step, to: step + 1, count, usual });
  }
  return bursts.sort((a, b) => b.count - a.count)[0];
}
