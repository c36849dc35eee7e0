import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';

const NAME_WIDTH = 66;

export async function until<Value>(
  check: () => Value | undefined | false | Promise<Value | undefined | false>,
  everyMs = 20,
): Promise<Value> {
  for (const giveUp = Date.now() + 900_000; Date.now() < giveUp; await sleep(everyMs)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error('The benchmark gave up waiting');
}

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1] ?? Number.NaN;
}

export function median(samples: number[]): number {
  return percentile(samples, 0.5);
}

function figure(value: number, unit: string): string {
  const digits = value < 100 && !Number.isInteger(value) ? 1 : 0;
  return `${value.toLocaleString('en', { maximumFractionDigits: digits })} ${unit}`.padStart(15);
}

/** Takes `count` samples in turn, and prints their median and their worst. */
export async function report(name: string, count: number, sample: () => Promise<number>): Promise<void> {
  const samples: number[] = [];
  while (samples.length < count) samples.push(await sample());
  const [middle, worst] = [figure(median(samples), 'ms'), figure(Math.max(...samples), 'ms')];
  console.log(
    `${name.padEnd(NAME_WIDTH)}${middle}  worst${worst}  (${count} samples, load ${loadavg()[0]?.toFixed(1)})`,
  );
}

/** The median of each side. They take turns, so that a busy moment of the machine falls on all alike. */
export async function inTurns<Side extends string>(
  rounds: number,
  sides: Record<Side, () => Promise<number>>,
): Promise<Record<Side, number>> {
  const names = Object.keys(sides) as Side[];
  const samples = new Map(names.map((name): [Side, number[]] => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, taken] of samples) taken.push(await sides[name]());
  }
  return Object.fromEntries([...samples].map(([name, taken]) => [name, median(taken)])) as Record<
    Side,
    number
  >;
}

interface Comparison {
  ours: number;
  baseline: number;
  unit: string;
  /** The least that the baseline's figure over ours should be. */
  target?: number;
}

/** Prints two figures of which less is better, and their ratio. */
export function compare(name: string, { ours, baseline, unit, target }: Comparison): void {
  const ratio = baseline / ours;
  const verdict =
    target === undefined ? '' : `  target ${target.toFixed(2)}x: ${ratio >= target ? 'met' : 'MISSED'}`;
  console.log(
    `${name.padEnd(NAME_WIDTH)}${figure(ours, unit)}  against${figure(baseline, unit)}${ratio.toFixed(2).padStart(9)}x${verdict}`,
  );
}

/** The milliseconds that `work` takes. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export async function secondsOf(work: () => Promise<unknown>): Promise<string> {
  return `${((await timed(work)) / 1000).toFixed(1)} s`;
}
