import { type Command, InvalidArgumentError } from 'commander';
import { addAction, type ConnectionOptions, commaSeparated, printResult } from '../../../cli/client';
import type { InputOf, ReplyOf } from '../../../client';
import { pluralize } from '../../../core/common/text';

type Step = InputOf<'set-escalation-policy'>['steps'][number];

export function define(command: Command): void {
  command.description('See whether Nocturne is watching, and set escalation policies');

  addAction(
    command,
    'status',
    'Say why nothing is watching or nobody would be paged; exits with 1 if so',
    async (client, options) => {
      const status = await client.call('get-watch-status', {});
      const problems = [
        ...status.notWatching.map((reason) => `Not watching: ${reason}`),
        ...status.notPaging.map((reason) => `Not paging: ${reason}`),
      ];
      printResult(options, status, problems.join('\n') || 'Nocturne is watching, and can page.');
      if (problems.length > 0) process.exitCode = 1;
    },
  );

  addAction(
    command,
    'show <object>',
    'Show the escalation policy that applies to an object',
    async (client, options, object) => {
      show(options, await client.call('get-escalation-policy', { object }));
    },
  );

  addAction<{ step: Step[] }>(
    command,
    'set <container>',
    "Replace a container's escalation policy",
    async (client, options, object) => {
      show(options, await client.call('set-escalation-policy', { object, steps: options.step }));
    },
  ).requiredOption(
    '--step <minutes:who>',
    'who is told after how many minutes: users and groups, or channel=NAME, with commas between them; repeat it for each step',
    (text: string, steps: Step[] = []) => [...steps, ...parseStep(text)],
  );

  addAction(
    command,
    'clear <container>',
    "Remove a container's escalation policy",
    async (client, options, object) => {
      show(options, await client.call('set-escalation-policy', { object, steps: [] }));
    },
  );
}

/** A step has one channel, so each further channel becomes a step of its own. */
function parseStep(text: string): Step[] {
  const [, minutes, list] = /^(\d+):(.+)$/.exec(text) ?? [];
  if (!list) throw new InvalidArgumentError('Write it like 15:night-shift or 30:channel=pager');
  const afterMinutes = Number(minutes);
  const names = commaSeparated(list);
  const [channel, ...more] = names.flatMap((name) => /^channel=(.+)/.exec(name)?.[1] ?? []);
  const notify = names.filter((name) => !name.startsWith('channel='));
  return [{ afterMinutes, notify, channel }, ...more.map((other) => ({ afterMinutes, channel: other }))];
}

function show(options: ConnectionOptions, policy: ReplyOf<'get-escalation-policy'>): void {
  const lines = policy.steps.map(({ afterMinutes, notify, channel, problem }) => {
    const who = [...notify, ...(channel ? [`the channel ${channel}`] : [])].join(', ');
    return `After ${pluralize(afterMinutes, 'minute')}: ${who}${problem ? ` (${problem})` : ''}`;
  });
  if (policy.inherited) lines.unshift('From a container further up:');
  printResult(options, policy, lines.join('\n') || 'No escalation policy applies.');
}
