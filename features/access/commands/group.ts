import type { Command } from 'commander';
import {
  type ApiClient,
  addAction,
  addList,
  commaSeparated,
  printDetails,
  printResult,
} from '../../../cli/client';
import { idOf } from '../../../cli/client/principals';
import { RIGHTS } from '../../../core/access/actor';

interface Group {
  id: number;
  name: string;
  rights: string[];
  members: string[];
}

export function define(command: Command): void {
  command.description('Manage groups of users');

  addList<Group>(command, 'List groups', '/v1/groups', ['id', 'name', 'rights', 'members']);

  const create = addAction<Partial<Group>>(
    command,
    'create <name>',
    'Add a group',
    async (client, options, name) => {
      const { rights, members } = options;
      printDetails(options, await client.post<Group>('/v1/groups', { name, rights, members }));
    },
  );
  const update = addAction<Partial<Group>>(
    command,
    'update <name>',
    'Change a group',
    async (client, options, name) => {
      const { rights, members } = options;
      printDetails(options, await client.patch<Group>(await pathOf(client, name), { rights, members }));
    },
  );
  for (const subcommand of [create, update]) {
    subcommand
      .option('--rights <list>', `all of its rights, from ${RIGHTS.join(', ')}`, commaSeparated)
      .option('--members <list>', 'all of its users', commaSeparated);
  }

  addAction(command, 'delete <name>', 'Delete a group; its members stay', async (client, options, name) => {
    await client.delete(await pathOf(client, name));
    printResult(options, {}, `${name} is deleted.`);
  });
}

async function pathOf(client: ApiClient, name: string): Promise<string> {
  return `/v1/groups/${await idOf(client, 'group', name)}`;
}
