import type { Command } from 'commander';
import { configOption, dataOption, hostOption, portOption, type ServerOptions } from '../server/options';
import { describeVariables } from '../server/variables';

export function define(command: Command): void {
  command
    .description('run the API and a worker, and Postgres and Temporal unless the environment names them')
    .addOption(configOption())
    .addOption(dataOption())
    .addOption(hostOption())
    .addOption(portOption())
    .addHelpText('after', describeVariables)
    .action(async (options: ServerOptions) => {
      const { runRoles } = await import('../server/run.js');
      await runRoles(options, { api: true, worker: true });
    });
}
