import type { Command } from 'commander';
import {
  addConnectionOptions,
  type ConnectionOptions,
  connect,
  escapeForTerminal,
  formatTable,
  formatValue,
  positiveInteger,
  printResult,
} from '../../../cli/client';

type Options = ConnectionOptions & { since?: string; until?: string; settings?: true; limit?: number };

export function define(command: Command): void {
  addConnectionOptions(command)
    .description('Show what changed on nodes, and who changed it')
    .argument('[nodes...]', 'nodes or containers (default: all)')
    .option('--since <time>', 'such as 2h or 2030-01-31T02:00:00Z (default: since they were last healthy)')
    .option('--until <time>', 'leave out later changes')
    .option('--settings', 'leave out states, such as links and learned routes')
    .option('--limit <n>', 'the most to show (default: 100)', positiveInteger)
    .action(async (names: string[], options: Options) => {
      const { since, until, settings, limit } = options;
      const nodes = names.length > 0 ? names : undefined;
      const client = await connect(options);
      const found = await client.call('what-changed', {
        nodes,
        since,
        until,
        nature: settings && 'setting',
        limit,
      });
      const table = formatTable(found.items, [
        ['Seen', ({ firstSeenAt }) => firstSeenAt],
        'node',
        ['Change', ({ summary }) => summary],
        ['By', ({ by }) => by?.summary],
      ]);
      printResult(options, found, `Since ${formatValue(found.since)}\n${table}`);
      if (options.json) return;
      if (found.next !== null) console.error('There are more. Raise --limit to see them.');
      for (const { problem, count, nodes } of found.gaps) {
        const more = count > nodes.length ? ` and ${count - nodes.length} more` : '';
        console.error(escapeForTerminal(`${nodes.join(', ')}${more}: ${problem}`));
      }
    });
}
