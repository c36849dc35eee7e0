import type { Command } from 'commander';
import type { Filters } from '../../../cli/client';
import {
  type ApiClient,
  addAction,
  addListing,
  type ConnectionOptions,
  commaSeparated,
  formatTable,
  positiveInteger,
  printDetails,
  printResult,
  promptUser,
} from '../../../cli/client';
import { nonEmptyColumns, objectIdOf } from '../../../cli/views/common';
import { readSecret, readText } from '../../../cli/views/input';
import type { InputOf, ItemOf, ReplyOf } from '../../../client';
import { pluralize } from '../../../core/common/text';
import { PLATFORMS } from '../../../core/platforms';

type Node = ReplyOf<'get-object'>;
type Check = ItemOf<'check-nodes'>;
type NodeInput = Omit<InputOf<'create-object'>, 'class' | 'name'>;

interface Fields {
  address?: string;
  platform?: NodeInput['platform'];
  container?: string;
  tags?: string[];
  port?: number;
  jumpHost?: string;
  user?: string;
  passwordFile?: string;
  keyFile?: string;
  askPassphrase?: true;
  askEnable?: true;
}

type Selector = Filters<'check-nodes', 'container' | 'tag' | 'platform'>;

export function define(command: Command): void {
  command.description('Add, list and check nodes; name one by its name, alias, address or id');

  const list = addListing(
    command,
    'list [text]',
    'List nodes, or those with this text in their name or address',
    'find-objects',
    ['id', 'name', 'status', 'address', 'platform', 'tags'],
    async (_, { container, tag, platform, status }: Selector & Filters<'find-objects', 'status'>, text) => ({
      class: 'node' as const,
      scope: container,
      tag,
      platform,
      status,
      text,
    }),
  );
  addSelectorOptions(list).option('--status <status>', 'with this status');

  addAction(command, 'show <node>', 'Show a node', async (client, options, ref) => {
    show(options, await client.call('get-object', { object: ref }));
  });

  const add = addAction<Fields>(command, 'add <name>', 'Add a node', async (client, options, name) => {
    const fields = await bodyOf(client, { address: name, ...options });
    const added = await client.call('create-object', { class: 'node', name, ...fields });
    printResult(options, added, `Node ${name} is added. Test its login: nocturne node check ${added.id}`);
  });
  addFieldOptions(add);

  const update = addAction<Fields>(
    command,
    'update <node>',
    'Change a node',
    async (client, options, ref) => {
      const object = await objectIdOf(client, ref);
      show(options, await client.call('update-object', { object, ...(await bodyOf(client, options)) }));
    },
  );
  addFieldOptions(update);

  addSelectorOptions(
    addAction(
      command,
      'check [nodes...]',
      'Test logins, of all nodes by default; exits with 1 on a problem',
      check,
    ),
  );

  addAction(
    command,
    'delete <node>',
    'Delete a node with its alarms and events',
    async (client, options, ref) => {
      await client.call('delete-object', { object: await objectIdOf(client, ref) });
      printResult(options, {}, `${ref} is deleted.`);
    },
  );
}

function addSelectorOptions(command: Command): Command {
  return command
    .option('--container <name>', 'in this container')
    .option('--tag <tag>', 'with this tag')
    .option('--platform <platform>', 'of this platform');
}

function show(options: ConnectionOptions, node: Node): void {
  const fields = nonEmptyColumns(node, [
    'id',
    'name',
    'status',
    'address',
    ['Port', ({ ssh }) => ssh.port],
    ['Jump host', ({ ssh }) => ssh.jumpHostId],
    'platform',
    'login',
    ['In', ({ ancestors }) => ancestors.map(({ name }) => name).join(' / ')],
    'aliases',
    'tags',
    'description',
    'managed',
    ['Responsible', ({ responsible }) => responsible.map(({ name }) => name)],
  ]);
  printDetails(options, node, fields);
}

async function check(
  client: ApiClient,
  options: ConnectionOptions & Selector,
  ...args: string[]
): Promise<void> {
  const { container, tag, platform } = options;
  const names = args.flat();
  const selector = { names: names.length > 0 ? names : undefined, container, tag, platform };
  const { items } = await client.call('check-nodes', selector);
  if (items.length === 0) throw new Error('No node matches, so nothing was checked');

  const hasProblem = ({ login, problem }: Check): boolean => !login || problem !== undefined;
  const failed = items.filter(hasProblem);
  const table = formatTable(
    [...items.filter((item) => !hasProblem(item)), ...failed],
    ['name', 'login', 'privileged', 'platform', 'problem'],
  );
  printResult(
    options,
    items,
    `${table}\n\n${pluralize(items.length, 'node')} checked, ${failed.length} with a problem.`,
  );
  if (failed.length > 0) process.exitCode = 1;
}

function addFieldOptions(command: Command): void {
  command
    .option('--address <host>', 'its host name or IP address (for add, the default is its name)')
    .option('--platform <platform>', `${PLATFORMS.join(', ')}; "node check" detects it`)
    .option('--container <name>', 'where in the tree it goes')
    .option('--tags <list>', 'all of its tags', commaSeparated)
    .option('--port <n>', 'its SSH port', positiveInteger)
    .option('--jump-host <node>', 'the node to connect through')
    .option('--user <name>', "log in as this user, not by the container's login; asks for the password")
    .option('--password-file <file>', 'read the password from a file')
    .option('--key-file <file>', 'log in with this private key')
    .option('--ask-passphrase', "ask for the key's passphrase")
    .option('--ask-enable', 'ask for the enable or sudo password');
}

async function bodyOf(client: ApiClient, fields: Fields): Promise<NodeInput> {
  const { address, platform, tags, container, port, jumpHost } = fields;
  const parentId = container === undefined ? undefined : await objectIdOf(client, container);
  const jumpHostId = jumpHost === undefined ? undefined : await objectIdOf(client, jumpHost);
  return { address, platform, tags, parentId, ssh: { port, jumpHostId, ...(await loginOf(fields)) } };
}

/** No option takes a secret itself, which would be left in the shell's history and the process list. */
async function loginOf({
  user,
  passwordFile,
  keyFile,
  askPassphrase,
  askEnable,
}: Fields): Promise<NodeInput['ssh']> {
  if (!user) {
    if (passwordFile || keyFile || askPassphrase || askEnable)
      throw new Error('A password or key needs --user');
    return {};
  }
  const secret = (name: string): Promise<string> => promptUser(name, { hidden: true });
  let password = passwordFile && (await readSecret(passwordFile));
  if (!password && !keyFile) password = await secret('SSH password');
  return {
    username: user,
    password,
    privateKey: keyFile && `${await readText(keyFile)}\n`,
    passphrase: askPassphrase && (await secret('Passphrase')),
    enablePassword: askEnable && (await secret('Enable or sudo password')),
  };
}
