import { type Command, InvalidArgumentError } from 'commander';
import { addConnectionOptions, type ConnectionOptions, connect } from './connection';
import type { ApiClient, QueryParams } from './http';
import { type Column, printDetails, printList } from './output';

const DEFAULT_LIMIT = 100;

/**
 * Adds a subcommand that talks to the server, such as `'cancel <id>'`. The action gets the client, the options
 * and the arguments. Returns the subcommand, for adding options.
 */
export function addAction<Options = object>(
  parent: Command,
  usage: string,
  description: string,
  action: (client: ApiClient, options: Options & ConnectionOptions, ...args: string[]) => Promise<void>,
): Command {
  const command = addConnectionOptions(parent.command(usage).description(description));
  return command.action(async () => {
    const options = command.opts() as Options & ConnectionOptions;
    await action(await connect(options), options, ...command.processedArgs);
  });
}

/** Adds a subcommand that prints a list. `locate` says where to get it. */
export function addListing<Item, Options = object>(
  parent: Command,
  usage: string,
  description: string,
  columns: Column<Item>[],
  locate: (
    client: ApiClient,
    options: Options,
    ...args: string[]
  ) => Promise<[path: string, query?: QueryParams]>,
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

/** Adds `list`. Each option that is added to the returned command goes into the query under its own name. */
export function addList<Item>(
  parent: Command,
  description: string,
  path: string,
  columns: Column<Item>[],
): Command {
  return addListing<Item, QueryParams>(parent, 'list', description, columns, async (_, options) => {
    const { server: _server, json: _json, limit: _limit, ...query } = options;
    return [path, query];
  });
}

/** Adds `show <id>`. */
export function addShow<Item extends object>(
  parent: Command,
  description: string,
  path: string,
  fields?: Column<Item>[],
): Command {
  return addAction(parent, 'show <id>', description, async (client, options, id) => {
    printDetails(options, await client.get<Item>(itemPath(path, id)), fields);
  });
}

/** The path of one item, with what the user typed kept to a single segment. */
export function itemPath(path: string, id: string | number): string {
  if (/^\.{0,2}$/.test(String(id))) throw new Error(`"${id}" is not an id or a name`);
  return `${path}/${encodeURIComponent(id)}`;
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above zero.');
  return Number(text);
}

export function commaSeparated(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((item) => item.trim())].filter(Boolean);
}
