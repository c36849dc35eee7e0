import type { Command } from 'commander';
import { addAction, addList, commaSeparated, printResult } from '../../../cli/client';
import { readSecret } from '../../../cli/views/input';

export function define(command: Command): void {
  command.description('Store secrets that a change can send without showing them');

  addList(command, 'List the secrets that you may use', 'list-secrets', ['name', 'usableBy', 'updatedAt']);

  addAction<{ valueFile?: string; usableBy?: string[] }>(
    command,
    'set <name>',
    'Store a secret, or say who may use it',
    async (client, options, name) => {
      const value = options.valueFile && (await readSecret(options.valueFile));
      await client.call('set-secret', { name, value, usableBy: options.usableBy });
      printResult(options, {}, `It is stored. In a plan, write {{secret:${name}}}`);
    },
  )
    .option('--value-file <file>', 'the file that holds the value, or - for standard input')
    .option('--usable-by <list>', 'all users and groups that may use it, besides admins', commaSeparated);

  addAction(command, 'delete <name>', 'Delete a secret', async (client, options, name) => {
    await client.call('delete-secret', { name });
    printResult(options, {}, `${name} is deleted.`);
  });
}
