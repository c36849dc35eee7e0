import type { Command } from 'commander';
import { dataOption } from '../server/options';

export function define(command: Command): void {
  command
    .description('give an admin a new password; with the embedded Postgres, stop Nocturne first')
    .argument('[username]', 'made an enabled admin, and created if need be', 'admin')
    .addOption(dataOption())
    .action(async (username: string, options: { data: string }) => {
      const [{ findServers }, { Database }, { migrate }, { resetAdmin }] = await Promise.all([
        import('../../workers/servers.js'),
        import('../../core/store/db.js'),
        import('../../core/store/migrate.js'),
        import('../../core/access/users.js'),
      ]);
      const { env } = process;
      const servers = await findServers({
        env,
        dataDir: env.DATABASE_URL ? undefined : options.data,
        needsTemporal: false,
      });
      const db = Database.open(servers.databaseUrl);
      try {
        await migrate(db);
        console.log(`The password of ${username} is now ${await resetAdmin(db, username)}`);
      } finally {
        await db.close();
        await servers.stop();
      }
    });
}
