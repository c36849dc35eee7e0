import type { ReplyOf } from '../../api/types';

export type History = ReplyOf<'get-historical-data'>;

/** A point in the drawing's own units: both axes run from 0 to 100, y downwards. */
export interface Mark {
  time: string;
  value: number;
  x: number;
  y: number;
  top: number;
  bottom: number;
}

export interface Plot {
  /** From the top down, evenly spaced. */
  ticks: number[];
  /** The parts of the line between gaps in the samples. */
  runs: Mark[][];
  yOf(value: number): number;
}

const STEPS_IN_A_GAP = 2.5;

/** Round numbers that enclose the values and zero, so that a small variation does not look large. */
function ticksFor(values: number[]): number[] {
  const low = Math.min(0, ...values);
  const high = Math.max(0, ...values);
  const rough = (high - low || 1) / 4;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 2.5, 5].find((factor) => factor * magnitude >= rough) ?? 10);
  const bottom = Math.floor(low / step);
  const top = Math.max(Math.ceil(high / step), bottom + 1);
  return Array.from({ length: top - bottom + 1 }, (_, index) => (top - index) * step);
}

export function plot({ points, from, to, stepSeconds, intervalSeconds }: History, limits: number[]): Plot {
  const ticks = ticksFor([...limits, ...points.flatMap(([, , min, max]) => [min, max])]);
  const [high, low] = [Math.max(...ticks), Math.min(...ticks)];
  const yOf = (value: number): number => (100 * (high - value)) / (high - low);
  const span = Date.parse(to) - Date.parse(from);
  const gap = (100 * STEPS_IN_A_GAP * 1000 * Math.max(stepSeconds, intervalSeconds)) / span;

  const runs: Mark[][] = [];
  for (const [time, value, min, max] of points) {
    const x = (100 * (Date.parse(time) - Date.parse(from))) / span;
    const mark = { time, value, x, y: yOf(value), top: yOf(max), bottom: yOf(min) };
    const run = runs.at(-1);
    if (run && x - (run.at(-1) as Mark).x <= gap) run.push(mark);
    else runs.push([mark]);
  }
  return { ticks, runs, yOf };
}

/** A part with a single point has no length, so its round line caps draw it as a dot. */
export function lineThrough(run: Mark[]): string {
  return `M${run.map(({ x, y }) => `${x} ${y}`).join('L')}h0`;
}

export function bandAround(run: Mark[]): string {
  const tops = run.map(({ x, top }) => `${x} ${top}`);
  const bottoms = run.map(({ x, bottom }) => `${x} ${bottom}`).reverse();
  return `M${[...tops, ...bottoms].join('L')}Z`;
}
