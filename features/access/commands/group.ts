import type { Command } from 'commander';
import type { Filters } from '../../../cli/client';
import { addAction, addList, commaSeparated, printDetails, printResult } from '../../../cli/client';
import { idOf } from '../../../cli/client/principals';
import { RIGHTS } from '../../../core/access/actor';

type Fields = Filters<'create-group', 'rights' | 'members'>;

export function define(command: Command): void {
  command.description('Manage groups of users');

  addList(command, 'List groups', 'list-groups', ['id', 'name', 'rights', 'members']);

  const create = addAction<Fields>(command, 'create <name>', 'Add a group', async (client, options, name) => {
    const { rights, members } = options;
    printDetails(options, await client.call('create-group', { name, rights, members }));
  });
  const update = addAction<Fields>(
    command,
    'update <name>',
    'Change a group',
    async (client, options, name) => {
      const { rights, members } = options;
      printDetails(
        options,
        await client.call('update-group', { id: await idOf(client, 'group', name), rights, members }),
      );
    },
  );
  for (const subcommand of [create, update]) {
    subcommand
      .option('--rights <list>', `all of its rights, from ${RIGHTS.join(', ')}`, commaSeparated)
      .option('--members <list>', 'all of its users', commaSeparated);
  }

  addAction(command, 'delete <name>', 'Delete a group; its members stay', async (client, options, name) => {
    await client.call('delete-group', { id: await idOf(client, 'group', name) });
    printResult(options, {}, `${name} is deleted.`);
  });
}
