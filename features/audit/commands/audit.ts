import type { Command } from 'commander';
import { addAction, addListing, itemPath, printResult } from '../../../cli/client';
import { type ApiReply, objectIdOf } from '../../../cli/views/common';
import type { auditRow } from '../../../engine/gate/audit';
import type { ledgerEntry } from '../../../engine/gate/ledger';

export function define(command: Command): void {
  command.description('See what was done, and settle changes whose outcome is unknown');

  addListing<
    ApiReply<typeof auditRow>,
    Partial<Record<'node' | 'user' | 'class' | 'runId' | 'from' | 'to', string>>
  >(
    command,
    'list',
    'List what models and people have done, newest first',
    [
      'time',
      'user',
      ['Run', ({ runId }) => runId],
      'node',
      'class',
      'result',
      'approver',
      ['Action', ({ command, operation }) => command ?? operation],
    ],
    async (client, { node, user, runId, class: kind, from, to }) => [
      '/v1/audit',
      { user, runId, class: kind, from, to, objectId: node && (await objectIdOf(client, node)) },
    ],
  )
    .option('--node <name>', 'on this node')
    .option('--user <name>', "in this user's name")
    .option('--class <class>', 'read-only, note, write or dangerous')
    .option('--run-id <id>', 'by this run')
    .option('--from <time>', 'at or after this time, such as 2030-01-31T03:00:00Z')
    .option('--to <time>', 'before this time');

  addListing<ApiReply<typeof ledgerEntry>, { node?: string; state?: string }>(
    command,
    'ledger',
    'List every change that was sent to a node, newest first',
    [
      'id',
      'sentAt',
      ['Run', ({ runId }) => runId],
      ['Node', ({ nodeName }) => nodeName],
      'state',
      'settler',
      'command',
    ],
    async (client, { node, state }) => [
      '/v1/ledger',
      { state, nodeId: node && (await objectIdOf(client, node)) },
    ],
  )
    .option('--node <name>', 'to this node')
    .option('--state <state>', 'sent, done, failed or unknown');

  addAction(
    command,
    'settle <id> <outcome>',
    'After looking at the node, say whether a change in the ledger is "done" or "failed"',
    async (client, options, id, outcome) => {
      await client.post(`${itemPath('/v1/ledger', id)}/settle`, { outcome });
      printResult(options, {}, `Ledger entry ${id} is settled as ${outcome}.`);
    },
  );
}
