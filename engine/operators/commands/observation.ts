import type { Command } from 'commander';
import { addAction, addListing, addShow, itemPath, printResult } from '../../../cli/client';
import { type ApiReply, objectIdOf } from '../../../cli/views/common';
import { describeSeverity } from '../../../cli/views/observation';
import { evidenceColumn } from '../../../cli/views/run';
import type { observationDetail, observationView } from '../observations';

type Observation = ApiReply<typeof observationView>;

const PATH = '/v1/observations';

export function define(command: Command): void {
  command.description('Review what operators have found');

  addListing<Observation, { state?: string; operatorId?: string; node?: string }>(
    command,
    'list',
    'List observations, newest first',
    ['id', ['Severity', describeSeverity], 'state', 'object', 'lastSeenAt', 'title'],
    async (client, { state, operatorId, node }) => [
      PATH,
      { state, operatorId, objectId: node && (await objectIdOf(client, node)) },
    ],
  )
    .option('--state <state>', 'new, acknowledged or dismissed')
    .option('--operator-id <id>', 'of this operator')
    .option('--node <name>', 'about this node, or anything in this container');

  addShow<ApiReply<typeof observationDetail>>(
    command,
    'Show an observation with its evidence and history',
    PATH,
    [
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
    ],
  );

  for (const [verb, state, description] of [
    ['acknowledge', 'acknowledged', 'Mark an observation as seen'],
    ['dismiss', 'dismissed', 'Dismiss an observation; the operator is told why'],
  ] as const) {
    addAction<{ reason?: string }>(command, `${verb} <id>`, description, async (client, options, id) => {
      const observation = await client.patch(itemPath(PATH, id), { state, reason: options.reason });
      printResult(options, observation, `Observation ${id} is ${state}.`);
    }).option('--reason <text>', 'why');
  }
}
