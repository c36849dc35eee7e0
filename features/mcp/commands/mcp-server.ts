import type { Command } from 'commander';
import {
  type ApiClient,
  addAction,
  addItemAction,
  addList,
  type ConnectionOptions,
  commaSeparated,
  formatDetails,
  formatTable,
  positiveInteger,
  printResult,
  promptUser,
} from '../../../cli/client';
import { nonEmptyColumns } from '../../../cli/views/common';
import type { InputOf, ReplyOf } from '../../../client';
import { requireFound } from '../../../core/common/errors';

type Server = ReplyOf<'get-mcp-server'>;
type ServerInput = Omit<InputOf<'update-mcp-server'>, 'name'>;
type Tool = Server['tools'][number];

interface Fields {
  description?: string;
  timeout?: number;
  url?: string;
  header?: string[];
  env?: string[];
}

export function define(command: Command): void {
  command.description('Manage the MCP servers whose tools Nocturne can call');

  addList(command, 'List servers', 'list-mcp-servers', [
    'name',
    'address',
    'enabled',
    ['Tools', ({ toolCount }) => toolCount],
    ['Read-only', ({ readOnlyCount }) => readOnlyCount],
    'lastError',
  ]);

  addAction(command, 'show <name>', 'Show a server and its tools', async (client, options, name) =>
    show(options, await client.call('get-mcp-server', { name })),
  );

  addFieldOptions(
    addAction<Fields>(
      command,
      'create <name> [command...]',
      'Add a server: give --url, or its command line after --',
      async (client, options, name, commandLine) => {
        if (!options.description)
          throw new Error('Give --description: it tells the model when to use the server');
        const body = await bodyOf(options, [commandLine].flat());
        if (!body.connection) throw new Error('Give --url, or a command line after --');
        show(
          options,
          await client.call('create-mcp-server', {
            ...body,
            name,
            description: options.description,
            connection: body.connection,
          }),
        );
      },
    ),
  );

  addFieldOptions(
    addAction<Fields>(
      command,
      'update <name> [command...]',
      'Change a server; --url or a command line replaces its whole connection',
      async (client, options, name, commandLine) =>
        show(
          options,
          await client.call('update-mcp-server', { name, ...(await bodyOf(options, [commandLine].flat())) }),
        ),
    ),
  );

  addVerbs(command);
}

function addVerbs(command: Command): void {
  addAction(
    command,
    'refresh <name>',
    'Connect now, and read its tools again',
    async (client, options, name) => show(options, await client.call('refresh-mcp-server', { name })),
  );

  addAction(command, 'mark <name> <tool>', 'Let a tool that only reads run with no approval', (...given) =>
    mark(true, ...given),
  );
  addAction(command, 'unmark <name> <tool>', 'Require approval for a tool again', (...given) =>
    mark(false, ...given),
  );

  for (const [verb, description, enabled] of [
    ['enable', 'Offer its tools again', true],
    ['disable', 'Stop offering its tools', false],
  ] as const) {
    addAction(command, `${verb} <name>`, description, async (client, options, name) => {
      const server = await client.call('update-mcp-server', { name, enabled });
      printResult(options, server, `The MCP server ${name} is ${verb}d.`);
    });
  }

  addItemAction(
    command,
    'delete <name>',
    'Remove a server',
    'delete-mcp-server',
    (name) => `The MCP server ${name} is deleted.`,
  );
}

async function mark(
  readOnly: boolean,
  client: ApiClient,
  options: ConnectionOptions,
  ...args: string[]
): Promise<void> {
  const [server = '', toolName] = args;
  const { tools } = await client.call('get-mcp-server', { name: server });
  const { id, digest, description } = requireFound(
    tools.find(({ name }) => name === toolName),
    `The tool ${toolName}`,
  );
  await client.call('mark-mcp-tool', { name: server, toolId: id, readOnly, digest });
  const text = readOnly ? `runs with no approval. Its own description is: ${description}` : 'needs approval.';
  printResult(options, {}, `${toolName} now ${text}`);
}

function show(options: ConnectionOptions, server: Server): void {
  const fields = nonEmptyColumns(server, [
    'name',
    'description',
    'address',
    'enabled',
    'timeoutSeconds',
    'checkedAt',
    'lastError',
  ]);
  const tools = formatTable<Tool>(
    server.tools,
    [
      ['Tool', ({ name }) => name],
      ['Runs', toolStatusOf],
      ['Server says', ({ hints }) => hints],
      'description',
    ],
    process.stdout.columns,
  );
  printResult(options, server, `${formatDetails(server, fields)}\n\n${tools}`);
}

function toolStatusOf({ problem, readOnly, markLost }: Tool): string {
  if (problem) return `never: ${problem}`;
  if (readOnly) return 'at once';
  return markLost ? 'on approval (changed since marked)' : 'on approval';
}

function addFieldOptions(command: Command): void {
  command
    .option('--description <text>', 'what its tools are for')
    .option('--timeout <seconds>', 'how long it may take to answer (default: 60)', positiveInteger)
    .option('--url <url>', 'its Streamable HTTP endpoint')
    .option('--header <names>', 'headers to send; asks for each value', commaSeparated)
    .option('--env <names>', 'variables for its command; asks for each value', commaSeparated);
}

async function bodyOf(fields: Fields, commandLine: string[]): Promise<ServerInput> {
  const { description, timeout: timeoutSeconds } = fields;
  return { description, timeoutSeconds, connection: await connectionOf(fields, commandLine) };
}

async function connectionOf(
  { url, header, env }: Fields,
  [command, ...args]: string[],
): Promise<ServerInput['connection']> {
  if (url && command) throw new Error('Give either --url or a command line');
  if (header && !url) throw new Error('--header needs --url');
  if (env && !command) throw new Error('--env needs a command line');
  if (url) return { transport: 'http', url, headers: await askFor(header) };
  return command ? { transport: 'stdio', command, args, env: await askFor(env) } : undefined;
}

/** Values stay off the command line, which other users of the machine and the shell's history can see. */
async function askFor(names: string[] = []): Promise<Record<string, string>> {
  if (names.some((name) => /[=:\s]/.test(name)))
    throw new Error('Give only the names of headers and variables. Their values are asked for');
  const values: Record<string, string> = {};
  for (const name of names) values[name] = await promptUser(name, { hidden: true });
  return values;
}
