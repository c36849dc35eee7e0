import type { Command } from 'commander';
import { addAction, addList, commaSeparated, itemPath, positiveInteger, printResult } from '../client';
import { idOf } from '../client/principals';

const DAY_MS = 86_400_000;

interface Token {
  id: number;
  name: string | null;
  username: string;
  rights: string[] | null;
  lastUsedAt: string | null;
  expiresAt: string | null;
}

export function define(command: Command): void {
  command.description('Manage API tokens');

  addList<Token>(command, "List your tokens; admins see everybody's", '/v1/tokens', [
    'id',
    'name',
    'username',
    ['Rights', ({ rights }) => rights ?? "the user's"],
    'lastUsedAt',
    'expiresAt',
  ]).option('--kind <kind>', 'api (the default) or session');

  addAction<{ rights?: string[]; days?: number; user?: string }>(
    command,
    'create <name>',
    'Make a token, and print it',
    async (client, options, name) => {
      const { rights, days, user } = options;
      const created = await client.post<Token & { token: string }>('/v1/tokens', {
        name,
        rights,
        expiresAt: days && new Date(Date.now() + days * DAY_MS),
        userId: user === undefined ? undefined : await idOf(client, 'user', user),
      });
      printResult(options, created, created.token);
      console.error(`Token ${created.id} is not shown again.`);
    },
  )
    .option(
      '--rights <list>',
      'narrow it to these rights; send-alerts alone makes an intake token',
      commaSeparated,
    )
    .option('--days <n>', 'let it expire after so many days', positiveInteger)
    .option('--user <name>', 'make it for another user (admins only)');

  addAction(command, 'revoke <id>', 'Revoke a token or a session', async (client, options, id) => {
    await client.delete(itemPath('/v1/tokens', id));
    printResult(options, {}, `Token ${id} is revoked.`);
  });
}
