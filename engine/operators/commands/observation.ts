import type { Command } from 'commander';
import type { Filters } from '../../../cli/client';
import { addAction, addListing, addShow, printResult } from '../../../cli/client';
import { objectIdOf } from '../../../cli/views/common';
import { describeSeverity } from '../../../cli/views/observation';
import { evidenceColumn } from '../../../cli/views/run';

export function define(command: Command): void {
  command.description('Review what operators have found');

  addListing(
    command,
    'list',
    'List observations, newest first',
    'list-observations',
    ['id', ['Severity', describeSeverity], 'state', 'object', 'lastSeenAt', 'title'],
    async (
      client,
      { state, operatorId, node }: Filters<'list-observations', 'state' | 'operatorId'> & { node?: string },
    ) => ({ state, operatorId, objectId: node && (await objectIdOf(client, node)) }),
  )
    .option('--state <state>', 'new, acknowledged or dismissed')
    .option('--operator-id <id>', 'of this operator')
    .option('--node <name>', 'about this node, or anything in this container');

  addShow(command, 'Show an observation with its evidence and history', 'get-observation', [
    'id',
    'title',
    ['Severity', describeSeverity],
    'state',
    'object',
    'body',
    evidenceColumn(),
    [
      'History',
      ({ history }) =>
        history.map(({ time, severity, title }) => `${time}  ${severity}: ${title}`).join('\n'),
    ],
    'operator',
    'runId',
    'repeatCount',
    'createdAt',
    'lastSeenAt',
    'reviewer',
    'reviewReason',
  ]);

  for (const [verb, state, description] of [
    ['acknowledge', 'acknowledged', 'Mark an observation as seen'],
    ['dismiss', 'dismissed', 'Dismiss an observation; the operator is told why'],
  ] as const) {
    addAction<{ reason?: string }>(command, `${verb} <id>`, description, async (client, options, id) => {
      const observation = await client.call('review-observation', { id, state, reason: options.reason });
      printResult(options, observation, `Observation ${id} is ${state}.`);
    }).option('--reason <text>', 'the reason, which the operator reads');
  }
}
