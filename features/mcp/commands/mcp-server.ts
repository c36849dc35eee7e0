import type { Command } from 'commander';
import {
  type ApiClient,
  addAction,
  addList,
  type ConnectionOptions,
  commaSeparated,
  formatDetails,
  formatTable,
  itemPath,
  positiveInteger,
  printResult,
  promptUser,
} from '../../../cli/client';
import { type ApiReply, nonEmptyColumns } from '../../../cli/views/common';
import { requireFound } from '../../../core/common/errors';
import type { serverDetail, serverView } from '../servers';

type Server = ApiReply<typeof serverDetail>;
type Tool = Server['tools'][number];

interface Fields {
  description?: string;
  timeout?: number;
  url?: string;
  header?: string[];
  env?: string[];
}

const PATH = '/v1/mcp-servers';

export function define(command: Command): void {
  command.description('Manage the MCP servers whose tools Nocturne can call');

  addList<ApiReply<typeof serverView>>(command, 'List servers', PATH, [
    'name',
    'address',
    'enabled',
    ['Tools', ({ toolCount }) => toolCount],
    ['Read-only', ({ readOnlyCount }) => readOnlyCount],
    'lastError',
  ]);

  addAction(command, 'show <name>', 'Show a server and its tools', async (client, options, name) =>
    show(options, await client.get(itemPath(PATH, name))),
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
        show(options, await client.post(PATH, { ...body, name }));
      },
    ),
  );

  addFieldOptions(
    addAction<Fields>(
      command,
      'update <name> [command...]',
      'Change a server; --url or a command line replaces its whole connection',
      async (client, options, name, commandLine) =>
        show(options, await client.patch(itemPath(PATH, name), await bodyOf(options, [commandLine].flat()))),
    ),
  );

  addVerbs(command);
}

function addVerbs(command: Command): void {
  addAction(
    command,
    'refresh <name>',
    'Connect now, and read its tools again',
    async (client, options, name) => show(options, await client.post(`${itemPath(PATH, name)}/refresh`)),
  );

  addAction(command, 'mark <name> <tool>', 'Let a tool that only reads run with no approval', (...given) =>
    mark(true, ...given),
  );
  addAction(command, 'unmark <name> <tool>', 'Have a tool need approval again', (...given) =>
    mark(false, ...given),
  );

  for (const [verb, description, enabled] of [
    ['enable', 'Offer its tools again', true],
    ['disable', 'Stop offering its tools', false],
  ] as const) {
    addAction(command, `${verb} <name>`, description, async (client, options, name) => {
      const server = await client.patch(itemPath(PATH, name), { enabled });
      printResult(options, server, `The MCP server ${name} is ${verb}d.`);
    });
  }

  addAction(command, 'delete <name>', 'Remove a server', async (client, options, name) => {
    await client.delete(itemPath(PATH, name));
    printResult(options, {}, `The MCP server ${name} is deleted.`);
  });
}

async function mark(
  readOnly: boolean,
  client: ApiClient,
  options: ConnectionOptions,
  ...args: string[]
): Promise<void> {
  const [server = '', toolName] = args;
  const { tools } = await client.get<Server>(itemPath(PATH, server));
  const { id, digest, description } = requireFound(
    tools.find(({ name }) => name === toolName),
    `The tool ${toolName}`,
  );
  await client.put(`${itemPath(PATH, server)}/tools/${id}`, { readOnly, digest });
  const text = readOnly ? `runs with no approval. It says of itself: ${description}` : 'needs approval.';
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

async function bodyOf(fields: Fields, commandLine: string[]): Promise<Record<string, unknown>> {
  const { description, timeout: timeoutSeconds } = fields;
  return { description, timeoutSeconds, connection: await connectionOf(fields, commandLine) };
}

async function connectionOf(
  { url, header, env }: Fields,
  [command, ...args]: string[],
): Promise<object | undefined> {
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
