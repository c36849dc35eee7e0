import type { Command } from 'commander';
import { addAction, addList, addShow, itemPath, printResult } from '../../../cli/client';
import type { ApiReply } from '../../../cli/views/common';
import type { memoryView } from '../memories';

type Memory = ApiReply<typeof memoryView>;

const PATH = '/v1/memories';

export function define(command: Command): void {
  command.description('See and correct what the assistant remembers');

  addList<Memory>(command, 'List memories, newest first', PATH, [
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

  addShow<Memory>(command, 'Show a memory with its origin', PATH);

  addAction<{ object?: string }>(
    command,
    'save <key> <value>',
    'Save a memory',
    async (client, options, key, value) => {
      const saved = await client.post<{ id: number }>(PATH, { key, value, object: options.object });
      printResult(options, saved, `Saved memory ${saved.id}.`);
    },
  ).option('--object <name>', 'keep it on this object, and not as your own');

  addAction(
    command,
    'edit <id> [value]',
    'Correct a memory or, with no value, confirm it',
    async (client, options, id, value) => {
      printResult(options, await client.patch(itemPath(PATH, id), { value }), `Saved memory ${id}.`);
    },
  );

  addAction(command, 'delete <id>', 'Delete a memory', async (client, options, id) => {
    printResult(options, await client.delete(itemPath(PATH, id)), `Deleted memory ${id}.`);
  });
}
