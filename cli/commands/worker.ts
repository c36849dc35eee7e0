import type { Command } from 'commander';
import { configOption, hostOption, metricsPortOption, type ServerOptions } from '../server/options';

export function define(command: Command): void {
  command
    .description('run only a worker, against DATABASE_URL and TEMPORAL_ADDRESS')
    .addOption(configOption())
    .addOption(hostOption())
    .addOption(metricsPortOption())
    .action(async (options: ServerOptions) => {
      const { runRoles } = await import('../server/run.js');
      await runRoles(options, { api: false, worker: true });
    });
}
