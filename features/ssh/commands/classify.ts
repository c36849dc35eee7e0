import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { messageOf, Refusal } from '../../../core/common/errors';
// Not the folder's index, which would also load zod and double the time to start.
import { classify } from '../../../core/devices/policy/classify';
import type { Verdict } from '../../../core/devices/policy/verdict';
import { PLATFORMS, type Platform } from '../../../core/platforms';

interface Options {
  platform?: string;
  jsonl?: boolean;
  json?: boolean;
}

function toPlatform(value: unknown): Platform | null {
  if (value === undefined || value === null) return null;
  const platform = PLATFORMS.find((name) => typeof value === 'string' && name === value.trim().toLowerCase());
  if (!platform) throw new Refusal('invalid', `platform must be one of ${PLATFORMS.join(', ')}`);
  return platform;
}

function classifyLine(line: string, fallback: Platform | null): Verdict {
  const { platform = fallback, command } = (JSON.parse(line.trim()) ?? {}) as Record<string, unknown>;
  if (typeof command !== 'string') throw new Refusal('invalid', 'command must be a string');
  return classify(toPlatform(platform), command);
}

/** One line out for each line in, so that the two can be paired by position. */
async function* answerLines(fallback: Platform | null): AsyncGenerator<string> {
  let number = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    number++;
    if (line.trim() === '') {
      yield `${JSON.stringify({ error: `line ${number}: it is empty` })}\n`;
      continue;
    }
    try {
      yield `${JSON.stringify(classifyLine(line, fallback))}\n`;
    } catch (error) {
      process.exitCode = 1;
      yield `${JSON.stringify({ error: `line ${number}: ${messageOf(error)}` })}\n`;
    }
  }
}

export function define(command: Command): void {
  command
    .description('Say whether a command is read-only, a write or dangerous, and why, without running it')
    .argument('[command...]', 'the command, in quotes')
    .option('--platform <name>', `${PLATFORMS.join(', ')}; without one, nothing is read-only`)
    .option(
      '--jsonl',
      'read {platform, command} from each line of standard input, and answer each with a line',
    )
    .option('--json', 'print JSON')
    .action(async (words: string[], options: Options) => {
      const platform = toPlatform(options.platform);
      if (Boolean(options.jsonl) === words.length > 0)
        throw new Refusal('invalid', 'give either a command or --jsonl');
      if (options.jsonl) return pipeline(answerLines(platform), process.stdout);
      const verdict = classify(platform, words.join(' '));
      const label = verdict.heavy ? `${verdict.class} (heavy)` : verdict.class;
      const answer = options.json ? JSON.stringify(verdict) : `${label}: ${verdict.reason}`;
      process.stdout.write(`${answer}\n`);
    });
}
