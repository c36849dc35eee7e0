import type { Command } from 'commander';
import { addAction, type Client, type Column, positiveInteger, printList, type Query } from '../client';

const DEFAULT_LIMIT = 100;

/** As `addList`, for a list whose path or query has to be worked out from what was typed. */
export function addListing<Item, Options = object>(
  parent: Command,
  usage: string,
  description: string,
  columns: Column<Item>[],
  locate: (client: Client, options: Options, ...args: string[]) => Promise<[path: string, query?: Query]>,
): Command {
  return addAction<Options & { limit?: number }>(
    parent,
    usage,
    description,
    async (client, options, ...args) => {
      const { limit = options.json ? Infinity : DEFAULT_LIMIT } = options;
      const [path, query] = await locate(client, options, ...args);
      const items = await client.list<Item>(path, query, limit + 1);
      printList(options, items.slice(0, limit), columns);
      if (items.length > limit)
        console.error(`Only the first ${limit} are shown. Raise --limit to see more.`);
    },
  ).option(
    '--limit <n>',
    `the most to show (default: ${DEFAULT_LIMIT}, or all with --json)`,
    positiveInteger,
  );
}
