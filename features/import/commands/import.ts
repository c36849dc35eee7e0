import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import {
  addConnectionOptions,
  type ConnectionOptions,
  connect,
  formatTable,
  printResult,
} from '../../../cli/client';
import { type InputOf, pathOf, type ReplyOf } from '../../../client';
import { pluralize } from '../../../core/common/text';

type Options = ConnectionOptions & InputOf<'import-nodes'> & { encoding: string };
type Report = ReplyOf<'import-nodes'>;

export function define(command: Command): void {
  addConnectionOptions(command)
    .description('Add and update nodes from CSV, an Ansible inventory or an OpenSSH config')
    .argument('<file>', 'the file, or - for standard input')
    .option('--format <format>', 'csv, ansible-ini, ansible-yaml or ssh-config; recognised unless given')
    .option('--parent <container>', 'where new nodes go, by name or id')
    .option('--credential <name>', 'a stored credential for nodes without a login of their own')
    .option('--encoding <name>', "the file's encoding, such as utf-16 or windows-1252", 'utf-8')
    .option('--move', 'move existing nodes to the containers that the file gives')
    .option('--dry-run', 'show what would happen, and change nothing')
    .action(run);
}

async function run(file: string, options: Options): Promise<void> {
  const { format, parent, credential, encoding, move, dryRun } = options;
  const body = await buffer(file === '-' ? process.stdin : createReadStream(file));
  const client = await connect(options);
  const response = await client.request(
    pathOf('import-nodes', { format, parent, credential, move, dryRun }),
    {
      method: 'POST',
      headers: { 'Content-Type': `text/plain; charset=${encoding}` },
      body,
    },
  );
  const report = (await response.json()) as Report;
  const preview = report.dryRun ? [previewOf(report.nodes), ''] : [];
  printResult(options, report, [...preview, ...notesOf(report), summaryOf(report)].join('\n'));
}

function previewOf(nodes: Report['nodes']): string {
  return formatTable(
    nodes,
    [
      'line',
      ['Action', ({ action, changes }) => `${action} ${changes.join(', ')}`.trim()],
      'name',
      'address',
      'port',
      'platform',
      'container',
      'tags',
      'jumpHost',
      ['Login', ({ username }) => username],
    ],
    process.stdout.columns,
  );
}

function notesOf({ notes }: Report): string[] {
  return notes.map(({ line, count, text }) => `line ${line}: ${text}${count > 1 ? ` (${count} times)` : ''}`);
}

function summaryOf({ format, dryRun, created, updated, unchanged, containers }: Report): string {
  const totals = `${pluralize(created, 'new node')}, ${updated} updated, ${unchanged} unchanged, ${pluralize(containers.length, 'new container')}`;
  return `Read as ${format}: ${totals}.${dryRun ? ' This was a dry run, so nothing was changed.' : ''}`;
}
