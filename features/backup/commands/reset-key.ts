import type { Command } from 'commander';
import { printResult } from '../../../cli/client/output';
import { dataOption } from '../../../cli/server/options';

interface Options {
  data: string;
  yes?: true;
  json?: true;
}

const DROPPED =
  'What the lost key sealed was dropped, and all else is kept. Start Nocturne, which takes a new key.';
const NOT_DROPPED =
  'Nothing was changed. Take a backup, in case the key is found. Then give --yes to drop these.';

export function define(command: Command): void {
  command
    .description('recover from a lost secret key by deleting the data that it encrypted; stop Nocturne first')
    .addOption(dataOption())
    .option('--yes', 'delete the data; without this, only list what would be lost')
    .option('--json', 'print JSON')
    .action(async (options: Options) => {
      const { withDatabase } = await import('../../../cli/server/database.js');
      const { resetKey } = await import('./archive/reset-key.js');
      const dropped = options.yes === true;
      const installation = { env: process.env, dataDir: options.data };
      const losses = await withDatabase(options.data, (db) => resetKey(db, installation, dropped));
      const lines = [...losses.map((loss) => `- ${loss}`), dropped ? DROPPED : NOT_DROPPED];
      printResult(options, { dropped, losses }, lines.join('\n'));
    });
}
