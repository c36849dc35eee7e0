const LEAST_LINES = 10;
const TIMES_THE_USUAL = 5;

export interface Burst {
  /** Numbers of steps; `to` is the first one after it. */
  from: number;
  to: number;
  count: number;
  usual: number;
}

/** The largest run of steps far above the usual: the median step, or the mean of the period before if that is more. */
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
