import type { Command } from 'commander';
import type { Filters } from '../../../cli/client';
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

type Fields = Filters<'update-user', 'rights' | 'groups' | 'email'>;

export function define(command: Command): void {
  command.description('Manage users');

  addList(command, 'List users', 'list-users', ['id', 'username', 'rights', 'groups', 'enabled', 'email']);

  addAction(command, 'show [name]', 'Show a user, or who you are', async (client, options, name) => {
    const user = name
      ? await client.call('get-user', { id: await idOf(client, 'user', name) })
      : await client.call('get-status');
    printDetails(options, user);
  });

  const create = addAction<Fields & { password: boolean }>(
    command,
    'create <name>',
    'Add a user; the password comes from the terminal or standard input',
    async (client, options, username) => {
      const password = options.password ? await askNewPassword() : undefined;
      printDetails(options, await client.call('create-user', { username, password, ...fieldsOf(options) }));
    },
  );
  addFieldOptions(create).option('--no-password', 'for an account that only uses API tokens');

  const update = addAction<Fields>(
    command,
    'update <name>',
    'Change a user',
    async (client, options, name) => {
      printDetails(
        options,
        await client.call('update-user', { id: await idOf(client, 'user', name), ...fieldsOf(options) }),
      );
    },
  );
  addFieldOptions(update);

  for (const [verb, description, enabled] of [
    ['enable', 'Allow a disabled user to log in again', true],
    ['disable', 'Stop a user from logging in or using their tokens', false],
  ] as const) {
    addAction(command, `${verb} <name>`, description, async (client, options, name) => {
      const user = await client.call('update-user', { id: await idOf(client, 'user', name), enabled });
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
    const result = await client.call('delete-user', { id: await idOf(client, 'user', name) });
    const outcome =
      result.outcome === 'deleted' ? 'is deleted' : 'appears in the history, and so is disabled instead';
    printResult(options, result, `${name} ${outcome}.`);
  });
}

async function changePassword(client: ApiClient, name: string | undefined): Promise<void> {
  if (name) {
    await client.call('update-user', {
      id: await idOf(client, 'user', name),
      password: await askNewPassword(),
    });
    return;
  }
  const currentPassword = await promptUser('Current password', { hidden: true });
  await client.call('change-password', { currentPassword, newPassword: await askNewPassword() });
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
