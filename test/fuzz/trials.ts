// Runs in the worker thread. It names each input before trying it, as it may never come back.
import { parentPort, workerData } from 'node:worker_threads';
import fc from 'fast-check';
import { Refusal } from '../../core/common/errors';
import { mutants, type Stretch, stretched, stretches } from './mutations';
import { PARSERS } from './parsers';
import type { Parser } from './parsers/support';

export interface Round {
  seed: number;
  names: string[];
  /** Whether the parsers are still to be shown their samples and what once was hard for them. */
  isFirst: boolean;
}
export type News =
  | { kind: 'trying'; name: string; input: string | Stretch }
  | { kind: 'fault'; fault: string }
  | { kind: 'done' };

const MUTANTS = 40;
const STRETCHES = 5;
const LENGTH = 16_000;
/** Less than this is noise. */
const NOTICEABLE_MS = 40;
const SLOWEST_MS = 1500;
/** Four times the input takes 4 times as long if the time is linear, and 16 times if it is quadratic. */
const STEEPEST = 10;
const ATTEMPTS = 6;

const tell = (news: News) => parentPort!.postMessage(news);

async function cpuMsOf(parser: Parser, text: string) {
  const start = process.cpuUsage();
  try {
    await parser.read(text);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

async function checkGrowth(name: string, parser: Parser, stretch: Stretch, length: number) {
  const scale = Math.max(length / LENGTH, 1);
  const timeAt = (size: number) => {
    tell({ kind: 'trying', name, input: stretch });
    return cpuMsOf(parser, stretched(stretch, size));
  };
  let [long, short] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
  // Compiling and collecting garbage count as well, so only what is slow every time is a fault.
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    long = Math.min(long, await timeAt(length));
    if (long < NOTICEABLE_MS * scale) return;
    if (parser.isBounded && long < SLOWEST_MS * scale) return;
    short = Math.min(short, await timeAt(length / 4));
    if (long < short * STEEPEST && long < SLOWEST_MS * scale) return;
  }
  throw new Error(
    `${Math.round(long)} ms for ${length} characters, and ${Math.round(short)} ms for a quarter`,
  );
}

async function checkMutants(name: string, parser: Parser, seed: number) {
  const survives = async (input: string) => {
    tell({ kind: 'trying', name, input });
    await cpuMsOf(parser, input);
  };
  const property = fc.asyncProperty(mutants(parser.samples), survives);
  const { counterexample } = await fc.check(property, { seed, numRuns: MUTANTS, unbiased: true });
  if (counterexample) await survives(counterexample[0]);
}

async function checkParser(name: string, { seed, isFirst }: Round) {
  const parser = PARSERS[name]!;
  for (const input of isFirst ? parser.samples : []) {
    // A sample that is refused would keep its mutants from getting far.
    tell({ kind: 'trying', name, input });
    await parser.read(input);
  }
  await checkMutants(name, parser, seed);
  const drawn = fc.sample(stretches(parser.samples), { seed, numRuns: STRETCHES, unbiased: true });
  for (const stretch of [...(isFirst ? (parser.hard ?? []) : []), ...drawn])
    await checkGrowth(name, parser, stretch, parser.longest ?? LENGTH);
  // Past the limits on lines and stacks, and where a small quadratic term begins to show.
  await checkGrowth(name, parser, drawn[0]!, LENGTH * 16);
}

parentPort!.on('message', async (round: Round) => {
  for (const name of round.names) {
    await checkParser(name, round).catch((error: Error) =>
      tell({
        kind: 'fault',
        fault: String(error.stack ?? error)
          .split('\n', 3)
          .join('\n'),
      }),
    );
  }
  tell({ kind: 'done' });
});
parentPort!.postMessage(Object.keys(PARSERS).filter((name) => name.includes(workerData.only)));
