import type { Command } from 'commander';
import type { DemoOptions } from '../demo/demo';
import { configOption, portOption } from '../server/options';

export function define(command: Command): void {
  command
    .description('watch Nocturne find one fault and fix another in a simulated lab; needs no key')
    .option('--live', 'use your own provider in place of the scripted model')
    .option('--yes', 'approve the proposal without asking, as is done when there is no terminal')
    .option('--exit', 'exit when the scenario ends')
    .addOption(configOption())
    .addOption(portOption())
    .action(async (options: DemoOptions) => {
      const { runDemo } = await import('../demo/demo.js');
      await runDemo(options);
    });
}
