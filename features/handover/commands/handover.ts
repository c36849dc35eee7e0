import type { Command } from 'commander';
import { addConnectionOptions, type ConnectionOptions, connect, printResult } from '../../../cli/client';
import { handoverText } from '../text';

interface Options extends ConnectionOptions {
  since?: string;
  schedule?: string;
  timezone: string;
}

export function define(command: Command): void {
  addConnectionOptions(command.description('Show what broke, what was fixed, what is open and what it cost'))
    .option('--since <time>', 'such as -8h or 2030-01-31T22:00:00Z (default: -12h)')
    .option('--schedule <cron>', 'send it to you as a message on this schedule instead, such as "0 7 * * *"')
    .option('--timezone <zone>', 'for --schedule', 'UTC')
    .action(async (options: Options) => {
      const client = await connect(options);
      const { since, schedule: when, timezone } = options;
      if (!when) {
        const report = await client.call('get-handover', { since });
        return printResult(options, report, handoverText(report));
      }
      const schedule = await client.call('create-schedule', {
        function: 'send-handover',
        input: { since },
        description: 'Handover',
        when,
        timezone,
      });
      printResult(options, schedule, `Task ${schedule.id} sends it, first at ${schedule.nextRunAt}.`);
    });
}
