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

type Options = ConnectionOptions &
  Filters<'find-suspects', 'symptom' | 'from' | 'to' | 'port' | 'since' | 'limit'> & { stored?: boolean };

export function define(command: Command): void {
  addConnectionOptions(command)
    .description('Rank the likely causes of a fault')
    .argument('[nodes...]', 'where the symptom is')
    .option('--symptom <text>', 'what is wrong, with any addresses, ports and names')
    .option('--from <node>', 'where the failing traffic starts')
    .option('--to <node>', 'where it goes: a node or an IP address')
    .option('--port <number>', 'its port', positiveInteger)
    .option('--since <time>', 'consider the changes since then; -24h unless given')
    .option('--limit <count>', 'how many suspects to show', positiveInteger)
    .option(...STORED)
    .action(run);
}

async function run(nodes: string[], options: Options): Promise<void> {
  const { symptom, from, to, port, since, limit, stored } = options;
  const client = await connect(options);
  const report = await client.call('find-suspects', {
    nodes,
    symptom,
    from,
    to,
    port,
    since,
    limit,
    live: !stored,
  });
  const suspects = report.suspects.flatMap(
    ({ node, component, kind, score, summary, effects = [] }, index) => [
      `${index + 1}. ${node}, ${component} (${kind}, score ${score})`,
      `   ${summary}`,
      ...effects.map((effect) => `   Effect: ${effect}`),
    ],
  );
  const lines = [
    ...(suspects.length > 0 ? suspects : ['No suspects.']),
    ...(report.more > 0 ? [`${report.more} more can be shown with --limit.`] : []),
    '',
    ...(report.path ? [report.path] : []),
    describeCoverage(report),
  ];
  printResult(options, report, lines.join('\n'));
}
