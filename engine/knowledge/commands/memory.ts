import type { Command } from 'commander';
import { addAction, addItemAction, addList, addShow, printResult } from '../../../cli/client';

export function define(command: Command): void {
  command.description('See and correct what the assistant remembers');

  addList(command, 'List memories, newest first', 'recall-memories', [
    'id',
    ['For', ({ object, user }) => object ?? user],
    'author',
    'runId',
    'suspect',
    'key',
    'value',
  ])
    .option('--search <words>', 'in its key or value')
    .option('--object <name>', 'kept on this object')
    .option('--run-id <id>', 'saved by this run');

  addShow(command, 'Show a memory with its origin', 'get-memory');

  addAction<{ object?: string }>(
    command,
    'save <key> <value>',
    'Save a memory',
    async (client, options, key, value) => {
      const saved = await client.call('save-memory', { key, value, object: options.object });
      printResult(options, saved, `Saved memory ${saved.id}.`);
    },
  ).option('--object <name>', 'keep it on this object, and not as your own');

  addAction(
    command,
    'edit <id> [value]',
    'Correct a memory or, with no value, confirm it',
    async (client, options, id, value) => {
      printResult(options, await client.call('edit-memory', { id, value }), `Saved memory ${id}.`);
    },
  );

  addItemAction(command, 'delete <id>', 'Delete a memory', 'delete-memory', (id) => `Deleted memory ${id}.`);
}
