import type { Command } from 'commander';
import type { Filters } from '../../../cli/client';
import { addAction, addList, commaSeparated, positiveInteger, printResult } from '../../../cli/client';
import { addBulkAction } from '../../../cli/client/bulk-action';
import { idOf } from '../../../cli/client/principals';
import type { ReplyOf } from '../../../client';

const DAY_MS = 86_400_000;

export function define(command: Command): void {
  command.description('Manage API tokens');

  addList(command, "List your tokens; admins see everybody's", 'list-tokens', [
    'id',
    'name',
    'username',
    ['Rights', ({ rights }) => rights ?? "the user's"],
    ['Made by', ({ parent }) => parent],
    'suspended',
    'lastUsedAt',
    'expiresAt',
  ]).option('--kind <kind>', 'api (the default) or session');

  addAction<Filters<'create-token', 'rights'> & { days?: number; user?: string }>(
    command,
    'create <name>',
    'Make a token, and print it',
    async (client, options, name) => {
      const { rights, days, user } = options;
      const created = await client.call('create-token', {
        name,
        rights,
        expiresAt: days ? new Date(Date.now() + days * DAY_MS).toISOString() : undefined,
        userId: user === undefined ? undefined : await idOf(client, 'user', user),
      });
      printSecret(options, created);
    },
  )
    .option(
      '--rights <list>',
      'limit it to these rights; with only send-alerts, it is a token for sending alerts',
      commaSeparated,
    )
    .option('--days <n>', 'let it expire after so many days', positiveInteger)
    .option('--user <name>', 'make it for another user (admins only)');

  addAction(
    command,
    'rotate <id>',
    'Give a token a new secret, and print it; the tokens and work that it created are not affected',
    async (client, options, id) => {
      printSecret(options, await client.call('rotate-token', { id }));
    },
  );

  addAction(
    command,
    'revoke <id>',
    'Revoke a session, or a token with the tokens that it made; their work is held',
    async (client, options, id) => {
      const outcome = await client.call('revoke-token', { id });
      const lines = [
        ...outcome.revoked.map(
          (token) => `Token ${token.id} (${token.name ?? 'a session'}, of ${token.username}) is revoked.`,
        ),
        ...outcome.held.map((hold) => `Hold ${hold.id}, for ${hold.owner}: ${hold.description}`),
        outcome.held.length > 0 && 'Release or cancel that work with `nocturne hold`.',
        outcome.approvalsWithdrawn > 0 && `Approvals withdrawn: ${outcome.approvalsWithdrawn}.`,
      ];
      printResult(options, outcome, lines.filter(Boolean).join('\n'));
    },
  );

  addBulkAction(command, {
    verb: 'confirm',
    done: 'Confirmed',
    description: 'Let tokens that a restore has suspended work again (admins only)',
    operation: 'confirm-tokens',
    noun: 'token',
    all: 'every suspended token',
    listAll: (client) => client.list('list-tokens', { suspended: true }),
  });
}

function printSecret(options: { json?: boolean }, issued: ReplyOf<'create-token'>): void {
  printResult(options, issued, issued.token);
  console.error(`Token ${issued.id} is not shown again.`);
}
