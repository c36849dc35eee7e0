import type { Command } from 'commander';
import { addAction, addList, itemPath, printResult } from '../../../cli/client';
import { describeCall } from '../../../cli/views/approval';
import type { ApiReply } from '../../../cli/views/common';
import { printRunProgress } from '../../../cli/views/follow';
import {
  type CallJson,
  describeStep,
  formatRun,
  outcomeOf,
  type RunJson,
  type StepJson,
} from '../../../cli/views/run';
import type { comparison } from '../../loop/compare';

type Comparison = ApiReply<typeof comparison>;

const PATH = '/v1/runs';

export function define(command: Command): void {
  command.description('Read, watch and replay runs');

  addList<RunJson>(command, 'List runs, newest first', PATH, [
    'id',
    ['Of', ({ kind, subjectId }) => `${kind} ${subjectId}`],
    ['State', outcomeOf],
    ['Started', ({ createdAt }) => createdAt],
    'explanation',
  ])
    .option('--kind <kind>', 'task, operator or chat')
    .option('--subject-id <id>', 'of this task, operator or chat')
    .option('--state <state>', 'queued, running, waiting, completed, failed or cancelled');

  addAction(command, 'show <id>', "Show a run's steps and result", async (client, options, id) => {
    const run = await client.get<RunJson & { steps: StepJson[] }>(itemPath(PATH, id));
    printResult(options, run, [...run.steps.flatMap(describeStep), '', formatRun(run)].join('\n'));
  });

  addAction(
    command,
    'follow <id>',
    'Watch a run until it ends; exits with 1 unless it completed',
    printRunProgress,
  );

  addAction(command, 'output <call>', "Print a call's whole output", async (client, options, id) => {
    const call = await client.get<{ output: string }>(itemPath('/v1/calls', id));
    printResult(options, call, call.output.replaceAll('\r\n', '\n'));
  });

  addAction(command, 'cancel <id>', 'Stop a run', async (client, options, id) => {
    const run = await client.post<RunJson>(`${itemPath(PATH, id)}/cancel`);
    printResult(options, run, `Run ${run.id} is ${run.state}.`);
  });

  addAction<{ mode?: string; slot?: string; follow?: boolean }>(
    command,
    'replay <id>',
    'Resume a failed run at the step that failed, or rerun any as a dry run',
    async (client, options, id) => {
      const { mode, slot, follow } = options;
      const run = await client.post<RunJson>(`${itemPath(PATH, id)}/replay`, { mode, slot });
      const how = run.dryRun ? 'as a dry run, which changes nothing' : 'for real, from where it stopped';
      const text = `Run ${run.id} replays run ${run.replayOf} ${how}. Afterwards: nocturne run compare ${run.id}`;
      if (!follow) return printResult(options, run, text);
      console.error(text);
      await printRunProgress(client, options, run.id);
    },
  )
    .option('--mode <mode>', 'resume (the default for a run that did not complete) or rerun')
    .option('--slot <slot>', 'use another model slot')
    .option('-f, --follow', 'watch it');

  addAction(
    command,
    'compare <id> [other]',
    'Compare a replay with its original, or a run with another',
    async (client, options, id, other) => {
      const compared = await client.get<Comparison>(`${itemPath(PATH, id)}/compare`, { with: other });
      printResult(options, compared, describeComparison(compared));
    },
  );
}

function describeComparison({ before, after, calls }: Comparison): string {
  const legend = `Calls (- only in run ${before.id}, + only in run ${after.id}, ~ another result)`;
  return [formatRun(before), '', formatRun(after), '', legend, ...calls.map(describePair)].join('\n');
}

function describePair({ before, after }: { before: CallJson | null; after: CallJson | null }): string {
  if (!before) return after ? `+ ${describeCall(after)}: ${after.status}` : '';
  if (!after) return `- ${describeCall(before)}: ${before.status}`;
  if (before.status === after.status && before.result === after.result)
    return `  ${describeCall(after)}: ${after.status}`;
  return `~ ${describeCall(after)}: call ${before.id} ${before.status}, call ${after.id} ${after.status}`;
}
