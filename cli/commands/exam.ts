import { type Command, InvalidArgumentError, Option } from 'commander';
import { SIZES } from '../../lab/exam/topology';
import type { ExamOptions } from '../exam/exam';
import { configOption } from '../server/options';

const MAX_CASES = 1000;

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > MAX_CASES)
    throw new InvalidArgumentError(`It must be 1 to ${MAX_CASES}.`);
  return Number(text);
}

export function define(command: Command): void {
  command
    .description('measure how well your model finds faults that are planted in real routers; needs root')
    .option('--list', 'list the kinds of fault')
    .addOption(new Option('--plain', 'give the model only the node list and SSH').conflicts('model'))
    .option('--no-model', 'use no model, and score the first three suspects')
    .addOption(
      new Option('--size <size>', 'the network: 13, 30 or 60 nodes')
        .choices(Object.keys(SIZES))
        .default('small'),
    )
    .option('--seed <text>', 'decides the order and the places of the faults', '1')
    .option('--cases <count>', 'how many cases; by default, enough to use each kind once', parseCount)
    .option('--only <number>', 'run only this case of the series', parseCount)
    .option(
      '--kinds <names>',
      'only these kinds or families, or seen, unseen or healthy, with commas',
      (text) => text.split(','),
    )
    .option('--transcripts <dir>', "keep each case's transcript in this folder")
    .option('--json', 'print JSON')
    .addOption(configOption())
    .action(async (options: ExamOptions) => {
      const { runExam } = await import('../exam/exam.js');
      await runExam(options);
    });
}
