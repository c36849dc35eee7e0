import type { Command } from 'commander';
import { addAction, addItemAction, addList, type Filters, printResult } from '../../../cli/client';
import { describeCall } from '../../../cli/views/approval';
import { printRunProgress } from '../../../cli/views/follow';
import { type CallJson, describeStep, formatRun, outcomeOf } from '../../../cli/views/run';
import type { ReplyOf } from '../../../client';

type Comparison = ReplyOf<'compare-runs'>;

export function define(command: Command): void {
  command.description('Read, watch and replay runs');

  addList(command, 'List runs, newest first', 'list-runs', [
    'id',
    ['Of', ({ kind, subjectId }) => `${kind} ${subjectId}`],
    ['State', outcomeOf],
    ['Started', ({ createdAt }) => createdAt],
    'explanation',
  ])
    .option('--kind <kind>', 'task, operator or chat')
    .option('--subject-id <id>', 'of this task, operator or chat')
    .option('--state <state>', 'queued, running, waiting, completed, failed or cancelled');

  addItemAction(command, 'show <id>', "Show a run's steps and result", 'get-run', (_, run) =>
    [...run.steps.flatMap(describeStep), '', formatRun(run)].join('\n'),
  );

  addAction(
    command,
    'follow <id>',
    'Watch a run until it ends; exits with 1 unless it completed',
    printRunProgress,
  );

  addItemAction(command, 'output <call>', "Print a call's whole output", 'get-call', (_, call) =>
    call.output.replaceAll('\r\n', '\n'),
  );

  addItemAction(
    command,
    'cancel <id>',
    'Stop a run',
    'cancel-run',
    (_, run) => `Run ${run.id} is ${run.state}.`,
  );

  addAction<Filters<'replay-run', 'mode' | 'slot'> & { follow?: boolean }>(
    command,
    'replay <id>',
    'Resume a failed run at the step that failed, or repeat any run as a dry run',
    async (client, options, id) => {
      const { mode, slot, follow } = options;
      const run = await client.call('replay-run', { id, mode, slot });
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
      const compared = await client.call('compare-runs', { id, with: other });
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
