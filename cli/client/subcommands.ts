import { type Command, InvalidArgumentError } from 'commander';
import {
  type Args,
  type InputOf,
  type ItemOf,
  type ListName,
  type ListOptions,
  type OperationName,
  type PathParameter,
  type ReplyOf,
  ROUTES,
} from '../../client';
import { addConnectionOptions, type ConnectionOptions, connect } from './connection';
import type { ApiClient } from './http';
import { type Column, escapeForTerminal, printDetails, printList, printResult } from './output';

const DEFAULT_LIMIT = 100;

/** Options that are passed on as these fields of an operation. The server checks their values. */
export type Filters<Name extends OperationName, Field extends keyof InputOf<Name>> = Partial<
  Pick<InputOf<Name>, Field>
>;

type KebabCase<Text> = Text extends `${infer First}${infer Rest}`
  ? `${First extends Lowercase<First> ? First : `-${Lowercase<First>}`}${KebabCase<Rest>}`
  : '';

/** A `list` subcommand. Each of its options must be named after a field of the operation. */
export interface ListCommand<Name extends ListName>
  extends Pick<Command, 'hook' | 'getOptionValue' | 'setOptionValue'> {
  option(
    flags: `--${KebabCase<keyof InputOf<Name>>}${'' | ` <${string}>`}`,
    description: string,
    byDefault?: string,
  ): this;
}

/** The operations that need nothing but the id or name in their path. */
type ItemOperation = {
  [Name in OperationName]: [PathParameter<Name>] extends [never]
    ? never
    : Record<PathParameter<Name>, string> extends InputOf<Name>
      ? Name
      : never;
}[OperationName];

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
    const client = await connect(options);
    await action(client, options, ...command.processedArgs);
    if (process.stderr.isTTY && !options.json) await remindOfQuestions(client);
  });
}

async function remindOfQuestions(client: ApiClient): Promise<void> {
  // The command itself has worked, so a failure here must not make it fail.
  const { items } = await client.call('list-setting-questions').catch(() => ({ items: [] }));
  for (const { name, question } of items)
    console.error(escapeForTerminal(`\n${question}\nAnswer with: nocturne setting answer ${name} yes|no`));
}

/** Adds a subcommand that prints a list. `inputOf` makes the operation's input from the options and arguments. */
export function addListing<Name extends ListName, Options = object>(
  parent: Command,
  usage: string,
  description: string,
  name: Name,
  columns: Column<ItemOf<Name>>[],
  inputOf: (client: ApiClient, options: Options, ...args: string[]) => Promise<InputOf<Name>>,
): Command {
  return addAction<Options & { limit?: number }>(
    parent,
    usage,
    description,
    async (client, options, ...args) => {
      const { limit = options.json ? Infinity : DEFAULT_LIMIT } = options;
      const input = await inputOf(client, options, ...args);
      const items = await client.list(name, ...([input, { limit: limit + 1 }] as Args<Name, ListOptions>));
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
export function addList<Name extends ListName>(
  parent: Command,
  description: string,
  name: Name,
  columns: Column<ItemOf<Name>>[],
): ListCommand<Name> {
  return addListing(
    parent,
    'list',
    description,
    name,
    columns,
    async (_, options: ConnectionOptions & { limit?: number }) => {
      const { server: _server, json: _json, limit: _limit, ...filters } = options;
      return filters as InputOf<Name>;
    },
  );
}

/** Adds `show <id>`. */
export function addShow<Name extends ItemOperation>(
  parent: Command,
  description: string,
  name: Name,
  fields?: Column<ReplyOf<Name> & object>[],
): Command {
  return addAction(parent, 'show <id>', description, async (client, options, id) => {
    printDetails(options, (await callOnItem(client, name, id)) as ReplyOf<Name> & object, fields);
  });
}

/** Adds a subcommand such as `'delete <id>'`, which calls an operation on one item and prints the outcome. */
export function addItemAction<Name extends ItemOperation>(
  parent: Command,
  usage: string,
  description: string,
  name: Name,
  outcome: (item: string, reply: ReplyOf<Name>) => string,
): Command {
  return addAction(parent, usage, description, async (client, options, item) => {
    const reply = await callOnItem(client, name, item);
    printResult(options, reply, outcome(item, reply));
  });
}

function callOnItem<Name extends ItemOperation>(
  client: ApiClient,
  name: Name,
  item: string,
): Promise<ReplyOf<Name>> {
  const [, parameter = ''] = /:(\w+)/.exec(ROUTES[name].path) ?? [];
  const args: unknown[] = [{ [parameter]: item }];
  return client.call(name, ...(args as Args<Name>));
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above zero.');
  return Number(text);
}

export function commaSeparated(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((item) => item.trim())].filter(Boolean);
}
