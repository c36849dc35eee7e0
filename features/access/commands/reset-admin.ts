import type { Command } from 'commander';
import { dataOption } from '../../../cli/server/options';

export function define(command: Command): void {
  command
    .description('give an admin a new password; with the embedded Postgres, stop Nocturne first')
    .argument(
      '[username]',
      'this user becomes an enabled admin, and is created if it does not exist',
      'admin',
    )
    .addOption(dataOption())
    .action(async (username: string, options: { data: string }) => {
      const { withDatabase } = await import('../../../cli/server/database.js');
      const { resetAdmin } = await import('../../../core/access/users.js');
      const password = await withDatabase(options.data, (db) => resetAdmin(db, username));
      console.log(`The password of ${username} is now ${password}`);
    });
}
