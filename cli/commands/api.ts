import type { Command } from 'commander';
import { configOption, hostOption, portOption, type ServerOptions } from '../server/options';

export function define(command: Command): void {
  command
    .description('run only the API, against DATABASE_URL')
    .addOption(configOption())
    .addOption(hostOption())
    .addOption(portOption())
    .action(async (options: ServerOptions) => {
      const { runRoles } = await import('../server/run.js');
      await runRoles(options, { api: true, worker: false });
    });
}
