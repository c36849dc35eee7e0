import type { Command } from 'commander';
import type { Filters } from '../../../cli/client';
import { addAction, addListing, printResult } from '../../../cli/client';
import { objectIdOf } from '../../../cli/views/common';
import type { InputOf } from '../../../client';

export function define(command: Command): void {
  command.description('See what was done, and settle changes whose outcome is unknown');

  addListing(
    command,
    'list',
    'List what models and people have done, newest first',
    'list-audit',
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
    async (
      client,
      {
        node,
        user,
        runId,
        class: kind,
        from,
        to,
      }: Filters<'list-audit', 'user' | 'runId' | 'class' | 'from' | 'to'> & { node?: string },
    ) => ({ user, runId, class: kind, from, to, objectId: node && (await objectIdOf(client, node)) }),
  )
    .option('--node <name>', 'on this node')
    .option('--user <name>', "in this user's name")
    .option('--class <class>', 'read-only, note, write or dangerous')
    .option('--run-id <id>', 'by this run')
    .option('--from <time>', 'at or after this time, such as 2030-01-31T03:00:00Z')
    .option('--to <time>', 'before this time');

  addListing(
    command,
    'ledger',
    'List every change that was sent to a node, newest first',
    'list-ledger',
    [
      'id',
      'sentAt',
      ['Run', ({ runId }) => runId],
      ['Node', ({ nodeName }) => nodeName],
      'state',
      'settler',
      'command',
    ],
    async (client, { node, state }: Filters<'list-ledger', 'state'> & { node?: string }) => ({
      state,
      nodeId: node && (await objectIdOf(client, node)),
    }),
  )
    .option('--node <name>', 'to this node')
    .option('--state <state>', 'sent, done, failed or unknown');

  addAction(
    command,
    'settle <id> <outcome>',
    'After looking at the node, say whether a change in the ledger is "done" or "failed"',
    async (client, options, id, outcome) => {
      await client.call('settle-ledger-entry', {
        id,
        outcome: outcome as InputOf<'settle-ledger-entry'>['outcome'],
      });
      printResult(options, {}, `Ledger entry ${id} is settled as ${outcome}.`);
    },
  );
}
