import type { Command } from 'commander';
import {
  type ApiClient,
  addAction,
  addList,
  askNewPassword,
  commaSeparated,
  printDetails,
  printResult,
  promptUser,
} from '../../../cli/client';
import { idOf } from '../../../cli/client/principals';
import { RIGHTS } from '../../../core/access/actor';

interface User {
  id: number;
  username: string;
  email: string | null;
  rights: string[];
  groups: string[];
  enabled: boolean;
}

type Fields = Partial<Pick<User, 'rights' | 'groups' | 'email'>>;

export function define(command: Command): void {
  command.description('Manage users');

  addList<User>(command, 'List users', '/v1/users', [
    'id',
    'username',
    'rights',
    'groups',
    'enabled',
    'email',
  ]);

  addAction(command, 'show [name]', 'Show a user, or who you are', async (client, options, name) => {
    printDetails(options, await client.get<object>(name ? await pathOf(client, name) : '/v1/status'));
  });

  const create = addAction<Fields & { password: boolean }>(
    command,
    'create <name>',
    'Add a user; the password comes from the terminal or standard input',
    async (client, options, username) => {
      const password = options.password ? await askNewPassword() : undefined;
      printDetails(
        options,
        await client.post<User>('/v1/users', { username, password, ...fieldsOf(options) }),
      );
    },
  );
  addFieldOptions(create).option('--no-password', 'for an account that only uses API tokens');

  const update = addAction<Fields>(
    command,
    'update <name>',
    'Change a user',
    async (client, options, name) => {
      printDetails(options, await client.patch<User>(await pathOf(client, name), fieldsOf(options)));
    },
  );
  addFieldOptions(update);

  for (const [verb, description, enabled] of [
    ['enable', 'Let a user in again', true],
    ['disable', 'Lock a user out, tokens included', false],
  ] as const) {
    addAction(command, `${verb} <name>`, description, async (client, options, name) => {
      const user = await client.patch<User>(await pathOf(client, name), { enabled });
      printResult(options, user, `${user.username} is ${verb}d.`);
    });
  }

  addAction(
    command,
    'password [name]',
    "Change your password, or set a user's",
    async (client, options, name) => {
      await changePassword(client, name);
      printResult(options, {}, 'The password is changed.');
    },
  );

  addAction(command, 'delete <name>', 'Delete a user', async (client, options, name) => {
    const result = await client.delete<{ outcome: string }>(await pathOf(client, name));
    const fate = result.outcome === 'deleted' ? 'is deleted' : 'owns history, and so is disabled instead';
    printResult(options, result, `${name} ${fate}.`);
  });
}

async function changePassword(client: ApiClient, name: string | undefined): Promise<void> {
  if (name) {
    await client.patch(await pathOf(client, name), { password: await askNewPassword() });
    return;
  }
  const currentPassword = await promptUser('Current password', { hidden: true });
  await client.post('/v1/password', { currentPassword, newPassword: await askNewPassword() });
}

function addFieldOptions(command: Command): Command {
  return command
    .option('--rights <list>', `all of their rights, from ${RIGHTS.join(', ')}`, commaSeparated)
    .option('--groups <list>', 'all of their groups', commaSeparated)
    .option('--email <address>', 'their e-mail address; empty for none');
}

function fieldsOf({ rights, groups, email }: Fields): Fields {
  return { rights, groups, email: email === '' ? null : email };
}

async function pathOf(client: ApiClient, name: string): Promise<string> {
  return `/v1/users/${await idOf(client, 'user', name)}`;
}
