import { type Command, Option } from 'commander';
import {
  addAction,
  addList,
  addListing,
  type ConnectionOptions,
  commaSeparated,
  itemPath,
  positiveInteger,
  printDetails,
  printResult,
  promptUser,
} from '../../../cli/client';
import { type ApiReply, nonEmptyColumns } from '../../../cli/views/common';
import { readText } from '../../../cli/views/input';
import { pluralize } from '../../../core/common/text';
import type { channelView } from '../../../core/messages/channels';
import type { deliveryView } from '../../../core/messages/deliveries';

type Channel = ApiReply<typeof channelView>;

interface Fields {
  name?: string;
  types?: string[];
  scope?: string;
  audience?: string[];
  kind?: string;
  sign?: boolean;
  host?: string;
  port?: number;
  security?: string;
  caFile?: string;
  user?: string;
  from?: string;
  to?: string[];
}

const PATH = '/v1/channels';
const MAIL_OPTIONS = ['host', 'port', 'security', 'caFile', 'user', 'from', 'to'] as const;

export function define(command: Command): void {
  command.description('Manage notification channels; name one by its name or id');

  addList<Channel>(command, 'List channels', PATH, [
    'id',
    'name',
    'kind',
    'enabled',
    'types',
    ['Scope', scopeOf],
    'queued',
    'lastError',
  ]);

  addAction(command, 'show <channel>', 'Show a channel', async (client, options, ref) => {
    show(options, await client.get<Channel>(itemPath(PATH, ref)));
  });

  const create = addAction<Fields>(
    command,
    'create <name>',
    'Add a channel; its URL and secrets come from the terminal or standard input',
    async (client, options, name) => {
      if (!options.kind) throw new Error('Give --kind: webhook, slack, mattermost or email');
      show(options, await client.post<Channel>(PATH, { ...(await bodyOf(options)), name }));
    },
  );
  addFieldOptions(create);

  const update = addAction<Fields>(
    command,
    'update <channel>',
    'Change a channel; with --kind, give its whole destination again',
    async (client, options, ref) =>
      show(options, await client.patch<Channel>(itemPath(PATH, ref), await bodyOf(options))),
  );
  addFieldOptions(update).option('--name <name>', 'rename it');

  addListing<ApiReply<typeof deliveryView>, { state?: string }>(
    command,
    'deliveries <channel>',
    'List its notices and what became of them',
    ['createdAt', 'state', 'attempts', 'nextAttemptAt', 'error', 'title'],
    async (_, { state }, ref) => [`${itemPath(PATH, ref)}/deliveries`, { state }],
  ).option('--state <state>', 'queued, sent, failed, folded or dropped');

  addVerbs(command);
}

function addVerbs(command: Command): void {
  addAction(
    command,
    'test <channel>',
    'Send a test notice; exits with 1 on a failure',
    async (client, options, ref) => {
      const result = await client.post<{ sent: boolean; error: string | null }>(
        `${itemPath(PATH, ref)}/test`,
      );
      printResult(options, result, `${result.sent ? 'Sent.' : 'Not sent.'} ${result.error ?? ''}`.trim());
      if (result.error) process.exitCode = 1;
    },
  );

  for (const [verb, description, enabled] of [
    ['enable', 'Send to a channel again', true],
    ['disable', 'Stop sending to a channel, and drop its queue', false],
  ] as const) {
    addAction(command, `${verb} <channel>`, description, async (client, options, ref) => {
      const channel = await client.patch<Channel>(itemPath(PATH, ref), { enabled });
      printResult(options, channel, `Channel ${channel.name} is ${verb}d.`);
    });
  }

  addAction(
    command,
    'clear <channel>',
    'Drop the notices that wait to be sent',
    async (client, options, ref) => {
      const result = await client.post<{ dropped: number }>(`${itemPath(PATH, ref)}/clear`);
      printResult(options, result, `Dropped ${pluralize(result.dropped, 'notice')}.`);
    },
  );

  addAction(command, 'delete <channel>', 'Remove a channel', async (client, options, ref) => {
    await client.delete(itemPath(PATH, ref));
    printResult(options, {}, `Channel ${ref} is deleted.`);
  });
}

function show(options: ConnectionOptions, channel: Channel): void {
  const fields = nonEmptyColumns(channel, [
    'id',
    'name',
    'kind',
    'recipients',
    'enabled',
    'types',
    ['Scope', scopeOf],
    'audience',
    'queued',
    'lastSentAt',
    'lastError',
  ]);
  printDetails(options, channel, fields);
}

function scopeOf({ scope, scopeId }: Channel): string {
  return scope ?? (scopeId ? 'a deleted object, so nothing' : 'everything');
}

function addFieldOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--kind <kind>', 'where it sends').choices(['webhook', 'slack', 'mattermost', 'email']),
    )
    .option(
      '--types <list>',
      'of informational, alert, approval-request (default: the last two)',
      commaSeparated,
    )
    .option('--scope <name>', 'only messages about this container or node; empty for everything')
    .option(
      '--audience <list>',
      'users and groups whose personal messages it is sent in full',
      commaSeparated,
    )
    .option('--sign', 'webhook: ask for a secret to sign with')
    .option('--host <host>', 'email: the SMTP server')
    .option('--port <n>', 'email: its port', positiveInteger)
    .option('--security <mode>', 'email: starttls (the default), tls or none')
    .option('--ca-file <file>', 'email: trust this certificate authority')
    .option('--user <name>', 'email: log in as this user; asks for the password')
    .option('--from <address>', 'email: the sender')
    .option('--to <list>', 'email: the recipients', commaSeparated);
}

async function bodyOf(fields: Fields): Promise<object> {
  const { name, types, scope, audience } = fields;
  return {
    name,
    types,
    audience,
    scope: scope === '' ? null : scope,
    destination: await destinationOf(fields),
  };
}

async function destinationOf(fields: Fields): Promise<object | undefined> {
  const { kind, sign, host, port, security, caFile, user, from, to } = fields;
  if (sign && kind !== 'webhook') throw new Error('--sign needs --kind webhook');
  if (kind !== 'email' && MAIL_OPTIONS.some((option) => fields[option] !== undefined)) {
    throw new Error('The options for e-mail need --kind email');
  }
  if (!kind) return undefined;

  const secret = (name: string): Promise<string> => promptUser(name, { hidden: true });
  if (kind !== 'email')
    return { kind, url: await secret('URL'), secret: sign && (await secret('Signing secret')) };
  const ca = caFile && (await readText(caFile));
  return {
    kind,
    host,
    port,
    security,
    ca,
    from,
    to,
    username: user,
    password: user && (await secret('SMTP password')),
  };
}
