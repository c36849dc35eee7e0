import { type Command, Option } from 'commander';
import {
  addAction,
  addItemAction,
  addList,
  addListing,
  type ConnectionOptions,
  commaSeparated,
  type Filters,
  positiveInteger,
  printDetails,
  printResult,
  promptUser,
} from '../../../cli/client';
import { nonEmptyColumns } from '../../../cli/views/common';
import { readText } from '../../../cli/views/input';
import type { InputOf, ReplyOf } from '../../../client';
import { pluralize } from '../../../core/common/text';

type Channel = ReplyOf<'get-channel'>;
type ChannelInput = InputOf<'create-channel'>;
type Destination = ChannelInput['destination'];

interface Fields {
  name?: string;
  types?: ChannelInput['types'];
  scope?: string;
  audience?: string[];
  kind?: Destination['kind'];
  sign?: true;
  eventsUrl?: string;
  host?: string;
  port?: number;
  security?: string;
  caFile?: string;
  user?: string;
  from?: string;
  to?: string[];
}

const KINDS: Destination['kind'][] = ['webhook', 'slack', 'mattermost', 'teams', 'pagerduty', 'email'];
const MAIL_OPTIONS = ['host', 'port', 'security', 'caFile', 'user', 'from', 'to'] as const;

export function define(command: Command): void {
  command.description('Manage notification channels; name one by its name or id');

  addList(command, 'List channels', 'list-channels', [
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
    show(options, await client.call('get-channel', { channel: ref }));
  });

  const create = addAction<Fields>(
    command,
    'create <name>',
    'Add a channel; its URL and secrets come from the terminal or standard input',
    async (client, options, name) => {
      const { destination, ...fields } = await bodyOf(options);
      if (!destination) throw new Error(`Give --kind: ${KINDS.join(', ')}`);
      show(options, await client.call('create-channel', { ...fields, destination, name }));
    },
  );
  addFieldOptions(create);

  const update = addAction<Fields>(
    command,
    'update <channel>',
    'Change a channel; with --kind, give its whole destination again',
    async (client, options, ref) =>
      show(options, await client.call('update-channel', { channel: ref, ...(await bodyOf(options)) })),
  );
  addFieldOptions(update).option('--name <name>', 'rename it');

  addListing(
    command,
    'deliveries <channel>',
    'List its notices and what became of them',
    'list-deliveries',
    ['createdAt', 'state', 'attempts', 'nextAttemptAt', 'error', 'title'],
    async (_, { state }: Filters<'list-deliveries', 'state'>, channel) => ({ channel, state }),
  ).option('--state <state>', 'queued, sent, failed, folded or dropped');

  addVerbs(command);
}

function addVerbs(command: Command): void {
  addAction(
    command,
    'test <channel>',
    'Send a test notice; exits with 1 on a failure',
    async (client, options, ref) => {
      const result = await client.call('test-channel', { channel: ref });
      printResult(options, result, `${result.sent ? 'Sent.' : 'Not sent.'} ${result.error ?? ''}`.trim());
      if (result.error) process.exitCode = 1;
    },
  );

  for (const [verb, description, enabled] of [
    ['enable', 'Send to a channel again', true],
    ['disable', 'Stop sending to a channel, and drop its queue', false],
  ] as const) {
    addAction(command, `${verb} <channel>`, description, async (client, options, ref) => {
      const channel = await client.call('update-channel', { channel: ref, enabled });
      printResult(options, channel, `Channel ${channel.name} is ${verb}d.`);
    });
  }

  addItemAction(
    command,
    'clear <channel>',
    'Drop the notices that wait to be sent',
    'clear-notification-queue',
    (_, result) => `Dropped ${pluralize(result.dropped, 'notice')}.`,
  );

  addItemAction(
    command,
    'delete <channel>',
    'Remove a channel',
    'delete-channel',
    (ref) => `Channel ${ref} is deleted.`,
  );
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
    .addOption(new Option('--kind <kind>', 'where it sends').choices(KINDS))
    .option(
      '--types <list>',
      'the message types to send: informational, alert, approval-request (default: the last two; for pagerduty, alert)',
      commaSeparated,
    )
    .option('--scope <name>', 'only messages about this container or node; empty for everything')
    .option(
      '--audience <list>',
      'send it the full text of personal messages for these users and groups',
      commaSeparated,
    )
    .option('--sign', 'webhook: ask for a secret to sign with')
    .option('--events-url <url>', 'pagerduty: the address of the Events API, for an account in the EU')
    .option('--host <host>', 'email: the SMTP server')
    .option('--port <n>', 'email: its port', positiveInteger)
    .option('--security <mode>', 'email: starttls (the default), tls or none')
    .option('--ca-file <file>', 'email: trust this certificate authority')
    .option('--user <name>', 'email: log in as this user; asks for the password')
    .option('--from <address>', 'email: the sender')
    .option('--to <list>', 'email: the recipients', commaSeparated);
}

async function bodyOf(fields: Fields): Promise<Partial<ChannelInput>> {
  const { name, types, scope, audience } = fields;
  return {
    name,
    types,
    audience,
    scope: scope === '' ? null : scope,
    destination: await destinationOf(fields),
  };
}

async function destinationOf(fields: Fields): Promise<Destination | undefined> {
  const { kind, sign, eventsUrl, host, port, security, caFile, user, from, to } = fields;
  if (sign && kind !== 'webhook') throw new Error('--sign needs --kind webhook');
  if (eventsUrl && kind !== 'pagerduty') throw new Error('--events-url needs --kind pagerduty');
  if (kind !== 'email' && MAIL_OPTIONS.some((option) => fields[option] !== undefined)) {
    throw new Error('The options for e-mail need --kind email');
  }
  if (!kind) return undefined;

  const secret = (name: string): Promise<string> => promptUser(name, { hidden: true });
  if (kind === 'pagerduty') return { kind, url: eventsUrl, routingKey: await secret('Integration key') };
  if (kind !== 'email')
    return { kind, url: await secret('URL'), secret: sign && (await secret('Signing secret')) };
  const ca = caFile && (await readText(caFile));
  // The server says which of the required options are missing.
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
  } as Destination;
}
