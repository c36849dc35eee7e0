import type { Command } from 'commander';
import {
  addConnectionOptions,
  type ConnectionOptions,
  connect,
  type Filters,
  formatTable,
  positiveInteger,
  printResult,
} from '../../../cli/client';
import { describeCoverage, STORED } from '../../../cli/views/diagnosis';
import type { ReplyOf } from '../../../client';

type Options = ConnectionOptions & Filters<'check-path', 'port' | 'protocol'> & { stored?: boolean };

export function define(command: Command): void {
  addConnectionOptions(command)
    .description('Follow traffic and its reply through routes and filters')
    .argument('<from>', 'a node')
    .argument('<to>', 'a node or an IP address')
    .option('--port <number>', 'without it, a ping is followed', positiveInteger)
    .option('--protocol <name>', 'tcp or udp')
    .option(...STORED)
    .action(run);
}

function describeDirection(title: string, { summary, hops }: ReplyOf<'check-path'>['forward']): string {
  if (hops.length === 0) return `${title}: ${summary}`;
  const table = formatTable(hops, [
    ['Hop', ({ distance }) => distance],
    'node',
    'route',
    'out',
    'next',
    ['MTU', ({ mtu }) => mtu],
    'drops',
    'filter',
    ['Note', ({ problem, unknown }) => problem ?? unknown],
  ]);
  return `${title}: ${summary}\n${table}`;
}

async function run(from: string, to: string, options: Options): Promise<void> {
  const { port, protocol, stored } = options;
  const client = await connect(options);
  const report = await client.call('check-path', { from, to, port, protocol, live: !stored });
  const parts = [describeDirection('Request', report.forward), describeDirection('Reply', report.back)];
  printResult(options, report, [...parts, describeCoverage(report)].join('\n\n'));
}
