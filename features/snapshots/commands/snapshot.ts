import type { Command } from 'commander';
import { addConnectionOptions, type ConnectionOptions, connect, printResult } from '../../../cli/client';
import { pluralize } from '../../../core/common/text';

export function define(command: Command): void {
  addConnectionOptions(command)
    .description('Take snapshots of nodes now')
    .argument('[nodes...]', 'nodes or containers (default: all)')
    .action(async (names: string[], options: ConnectionOptions) => {
      const client = await connect(options);
      const report = await client.call('take-snapshots', { nodes: names.length > 0 ? names : undefined });
      const lines = (heading: string, problems: typeof report.failed): string[] =>
        problems.map(({ problem, nodes }) => `${heading} ${nodes.join(', ')}: ${problem}`);
      const text = [
        `Read ${pluralize(report.complete, 'node')} in full.`,
        ...lines('Read only a part of', report.partial),
        ...lines('Read nothing from', report.failed),
      ];
      printResult(options, report, text.join('\n'));
      if (report.failed.length > 0) process.exitCode = 1;
    });
}
