import { type Command, Option } from 'commander';
import {
  addAction,
  addItemAction,
  addList,
  type ConnectionOptions,
  commaSeparated,
  positiveInteger,
  printDetails,
  printResult,
  promptUser,
} from '../../../cli/client';
import { nonEmptyColumns } from '../../../cli/views/common';
import { readText } from '../../../cli/views/input';
import type { InputOf, ReplyOf } from '../../../client';

type Source = ReplyOf<'get-source'>;
type Report = ReplyOf<'sync-source'>;
type SourceInput = Omit<InputOf<'update-source'>, 'source'>;

interface Fields {
  name?: string;
  url?: string;
  description?: string;
  container?: string;
  syncMinutes?: number | false;
  filter?: string;
  virtualMachines?: boolean;
  methods?: string[];
  caFile?: string;
  token?: boolean;
  header?: string;
  user?: string;
  login?: boolean;
}

const MAX_LINES = 200;

export function define(command: Command): void {
  command.description(
    'Manage NetBox, LibreNMS, NetXMS, Prometheus and HTTP sources; name one by its name or id',
  );

  addList(command, 'List sources', 'list-all-sources', [
    'id',
    'name',
    'kind',
    'url',
    'nodes',
    'syncedAt',
    ['Last sync', outcomeOf],
  ]);

  addAction(command, 'show <source>', 'Show a source and its last sync', async (client, options, ref) => {
    show(options, await client.call('get-source', { source: ref }));
  });

  const create = addAction<Fields & Pick<InputOf<'create-source'>, 'kind' | 'url'>>(
    command,
    'create <name>',
    'Add a source',
    async (client, options, name) => {
      show(
        options,
        await client.call('create-source', {
          ...(await bodyOf(options)),
          name,
          kind: options.kind,
          url: options.url,
        }),
      );
    },
  );
  const kind = new Option('--kind <kind>', 'what it is').choices([
    'netbox',
    'librenms',
    'netxms',
    'prometheus',
    'http',
  ]);
  addFieldOptions(create.addOption(kind.makeOptionMandatory()));

  const update = addAction<Fields>(
    command,
    'update <source>',
    'Change a source',
    async (client, options, ref) => {
      show(options, await client.call('update-source', { source: ref, ...(await bodyOf(options)) }));
    },
  );
  addFieldOptions(update)
    .option('--name <name>', 'rename it')
    .option('--no-login', 'forget its login')
    .option('--no-sync-minutes', 'sync only on request')
    .option('--no-virtual-machines', 'netbox: sync devices only');

  addAction(
    command,
    'test <source>',
    'Check its URL and login; exits with 1 on a failure',
    async (client, options, ref) => {
      const result = await client.call('test-source', { source: ref });
      printResult(options, result, result.text);
      if (!result.ok) process.exitCode = 1;
    },
  );

  addSync(command, 'preview', 'Show what a sync would do');
  addSync(command, 'sync', 'Sync now; exits with 1 unless the whole source was read');

  addItemAction(
    command,
    'delete <source>',
    'Remove a source with its links; its nodes stay',
    'delete-source',
    (ref) => `Source ${ref} is deleted.`,
  );
}

function addSync(command: Command, verb: 'preview' | 'sync', description: string): void {
  addAction<{ adopt?: boolean; confirm?: string }>(
    command,
    `${verb} <source>`,
    description,
    async (client, options, ref) => {
      const { adopt, confirm } = options;
      const report = await client.call('sync-source', {
        source: ref,
        adopt,
        confirm,
        dryRun: verb === 'preview',
      });
      const again = `nocturne source sync ${ref}${adopt ? ' --adopt' : ''} --confirm ${report.confirmation}`;
      const ending = [
        verb === 'preview' && 'This was a preview, so nothing was changed.',
        report.confirmation && `To make the held changes: ${again}`,
      ];
      printResult(options, report, [...linesOf(report), ...ending].filter(Boolean).join('\n'));
      if (report.outcome !== 'complete') process.exitCode = 1;
    },
  )
    .option('--adopt', 'take over nodes of the same name that no source owns')
    .option(
      '--confirm <code>',
      'also make the changes that an earlier report held back; give the code from that report',
    );
}

/** Held changes are never cut short, as the code confirms them all. */
function linesOf(report: Report): string[] {
  const { changes, held, notes } = report;
  return [
    ...changes
      .slice(0, MAX_LINES)
      .map(({ action, node, details }) => `${action.padEnd(7)} ${node}  ${details.join(', ')}`),
    changes.length > MAX_LINES ? `and ${changes.length - MAX_LINES} more, which --json lists` : '',
    ...held.map((change) => `held    ${change}`),
    ...notes.map(({ text, count, examples }) => `${text} (${count}, such as ${examples.join(', ')})`),
    summaryOf(report),
  ];
}

function summaryOf(sync: NonNullable<Source['lastSync']>): string {
  const { outcome, problems, created, updated, archived, restored, linksAdded, linksRemoved, heldCount } =
    sync;
  const nodes = `${created} new, ${updated} updated, ${archived} archived, ${restored} restored`;
  const counts = `${nodes}; links +${linksAdded} -${linksRemoved}; ${heldCount} held`;
  return `${outcome}: ${[...(outcome === 'failed' ? [] : [counts]), ...problems].join('; ')}`;
}

function outcomeOf({ lastSync }: Source): string | null {
  return lastSync && summaryOf(lastSync);
}

function show(options: ConnectionOptions, source: Source): void {
  const fields = nonEmptyColumns(source, [
    'id',
    'name',
    'kind',
    'url',
    'description',
    'hasLogin',
    'container',
    ['Filter', ({ settings }) => settings.filter],
    ['Methods', ({ settings }) => settings.methods],
    'syncMinutes',
    'nodes',
    'syncedAt',
    ['Last sync', outcomeOf],
  ]);
  printDetails(options, source, fields);
}

function addFieldOptions(command: Command): Command {
  return command
    .option('--url <url>', 'its base URL')
    .option('--token', 'ask for a token, at the terminal or from standard input')
    .option('--header <name>', 'prometheus, http: ask for a token, to send as this header')
    .option('--user <name>', 'netxms, prometheus, http: log in as this user; asks for the password')
    .option('--ca-file <file>', 'trust this certificate authority')
    .option('--container <name>', 'where new nodes go, and whose readers may query (default: the root)')
    .option('--description <text>', 'tells models what the source contains and how to query it')
    .option('--sync-minutes <n>', 'sync this often', positiveInteger)
    .option('--filter <query>', 'netbox: sync only what matches, such as site=ams&tag=core')
    .option('--virtual-machines', 'netbox: sync virtual machines as well as devices')
    .option('--methods <list>', 'http: the methods that may be used (default: GET)', commaSeparated);
}

async function bodyOf(fields: Fields): Promise<SourceInput> {
  const { name, url, description, container, syncMinutes, filter, virtualMachines, methods, caFile } = fields;
  return {
    ...{ name, url, description, container, filter, virtualMachines },
    syncMinutes: syncMinutes === false ? null : syncMinutes,
    methods: methods?.map((method) => method.toUpperCase()) as SourceInput['methods'],
    ca: caFile && (await readText(caFile)),
    login: await loginOf(fields),
  };
}

async function loginOf({ login, token, header, user }: Fields): Promise<SourceInput['login']> {
  if ([login === false, token || header, user].filter(Boolean).length > 1) {
    throw new Error('Give only one of --token, --user and --no-login');
  }
  if (user) return { username: user, password: await promptUser('Password', { hidden: true }) };
  if (token || header) return { header, token: await promptUser('Token', { hidden: true }) };
  return login === false ? null : undefined;
}
