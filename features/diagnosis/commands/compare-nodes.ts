import type { Command } from 'commander';
import {
  addConnectionOptions,
  type ConnectionOptions,
  connect,
  type Filters,
  positiveInteger,
  printResult,
} from '../../../cli/client';
import { describeCoverage, STORED } from '../../../cli/views/diagnosis';

type Options = ConnectionOptions & Filters<'compare-nodes', 'limit'> & { stored?: boolean };

export function define(command: Command): void {
  addConnectionOptions(command)
    .description('Find the odd one among nodes that should be alike')
    .argument('<nodes...>', 'the nodes; one alone is compared with those named like it')
    .option('--limit <count>', 'how many differences to show', positiveInteger)
    .option(...STORED)
    .action(run);
}

async function run(nodes: string[], options: Options): Promise<void> {
  const client = await connect(options);
  const report = await client.call('compare-nodes', { nodes, limit: options.limit, live: !options.stored });
  const differences = report.differences.flatMap(({ part, what, usual, odd }) => [
    `${part}: ${what}`,
    ...odd.map(({ node, value }) => `   ${node}: ${value}`),
    ...(usual === undefined ? [] : [`   the others: ${usual}`]),
  ]);
  const lines = [
    ...(differences.length > 0 ? differences : [report.note ?? 'No differences were seen.']),
    ...(report.more > 0 ? [`${report.more} more can be shown with --limit.`] : []),
    '',
    ...(report.oddest ? [`${report.oddest} differs most often.`] : []),
    describeCoverage(report),
  ];
  printResult(options, report, lines.join('\n'));
}
