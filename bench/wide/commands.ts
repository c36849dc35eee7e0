import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Command } from 'commander';
import { findCommands } from '../../cli/find-commands';
import { CLI } from '../support';
import { type Group, type Pass, type Row, rowOf } from './rows';
import { recordsOf } from './values';

const READING = [
  'list',
  'show',
  'history',
  'usage',
  'ledger',
  'deliveries',
  'count',
  'log',
  'output',
  'search',
  'oui',
  'timeline',
  'export',
  'runs',
  'questions',
];

/** Commands that have no subcommands. */
const SINGLE_COMMANDS = [
  ['--help'],
  ['classify', '--platform', 'ios', 'show version'],
  ['handover'],
  ['what-changed', 'node-1'],
  ['find-suspects', 'node-1', '--stored'],
];

function clientCommands(): Command[] {
  return findCommands().map(({ name, define }) => {
    const command = new Command(name);
    define(command);
    return command;
  });
}

function argumentOf(command: string, subcommand: string, pass: Pass): string {
  const known: Record<string, string> = {
    'document search': 'uplink',
    'lookup oui': '00:00:0c:00:00:01',
    'paging show': 'site-1',
    'provider show': 'spare',
    'node show': 'node-1',
    'setting show': 'AI.Name',
  };
  return known[`${command} ${subcommand}`] ?? String(recordsOf(pass)[`${command}s`] ?? 1);
}

/** Runs the command as the pass's user, and returns what it printed. */
export async function runCommand({ user }: Pass, args: string[]): Promise<string> {
  const env = { NOCTURNE_URL: user.client.server, NOCTURNE_TOKEN: user.token };
  return (await promisify(execFile)(process.execPath, [CLI, ...args], { env, maxBuffer: Infinity })).stdout;
}

function rowFor(pass: Pass, name: string, args: string[]): Row {
  return rowOf(`nocturne ${name}`, () => runCommand(pass, args));
}

const FOR_ADMINS = ['channel', 'group', 'mcp-server', 'monitoring', 'provider', 'setting', 'source', 'user'];

function readingRows(command: Command, pass: Pass): Row[] {
  if (pass.user.name !== 'admin' && FOR_ADMINS.includes(command.name())) return [];
  return command.commands
    .filter((subcommand) => READING.includes(subcommand.name()))
    .flatMap((subcommand) => {
      const words = [command.name(), subcommand.name()] as const;
      const isPaged = subcommand.options.some(({ long }) => long === '--limit');
      const needed = subcommand.registeredArguments.filter(({ required }) => required);
      const grows = isPaged || `${command.name()}s` in recordsOf(pass);
      if ((pass.scale > 1 && !grows) || words.join(' ') === 'mcp-server show') return [];
      const tenfold = subcommand.name() === 'search' ? '100' : '1000';
      const limit = isPaged && pass.scale > 1 ? ['--limit', tenfold] : [];
      return rowFor(pass, words.join(' '), [
        ...words,
        ...needed.map(() => argumentOf(...words, pass)),
        ...limit,
      ]);
    });
}

export const commands: Group = {
  name: 'CLI commands that read',
  limit: { ms: 300, spareMs: 2000 },
  samples: 1,
  rows(pass) {
    return [
      ...(pass.scale === 1 ? SINGLE_COMMANDS.map((args) => rowFor(pass, args[0] ?? '', args)) : []),
      ...clientCommands().flatMap((command) => readingRows(command, pass)),
    ];
  },
};
