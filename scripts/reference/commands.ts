import { Command, type Option } from 'commander';
import { findCommands } from '../../cli/find-commands';
import { code, page, prose, table } from './markdown';

/** Nearly every command has these, so the page explains them once. */
const COMMON = ['--server <url>', '--json', '--limit <n>'];

/** The whole command, which cli/main.ts loads only in part. */
export function commandTree(): Command {
  const program = new Command('nocturne').enablePositionalOptions();
  for (const { name, define } of findCommands()) define(program.command(name));
  return program;
}

export function commandsPage(): string {
  return page(
    'Commands',
    'Every command has `--help`. Those that talk to a server take `--server <url>` and `--json`, and lists take\n' +
      '`--limit <n>`. [The command line](../guides/connect-other-tools.md) has the rules that they share.',
    ...commandTree().commands.flatMap((command) => [
      `## ${command.name()}`,
      sentence(command.description()),
      command.commands.length > 0 ? subcommandTable(command) : usageAndOptions(command),
    ]),
  );
}

function subcommandTable(parent: Command): string {
  const rows = leavesOf(parent).map((command) => [
    code(usageOf(command)),
    prose(command.description()),
    ownOptions(command)
      .map((option) => [code(option.flags), meaningOf(option)].join(' ').trim())
      .join('<br>'),
  ]);
  return table(['Command', 'Does', 'Options'], rows);
}

function usageAndOptions(command: Command): string {
  const rows = ownOptions(command).map((option) => [code(option.flags), meaningOf(option)]);
  const usage = code(`nocturne ${usageOf(command)}`);
  return rows.length > 0 ? `${usage}\n\n${table(['Option', 'Meaning'], rows)}` : usage;
}

function leavesOf(command: Command): Command[] {
  return command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];
}

function usageOf(command: Command): string {
  const above = command.parent?.parent ? usageOf(command.parent) : '';
  const operands = command.registeredArguments.map((argument) => {
    const name = argument.name() + (argument.variadic ? '...' : '');
    return argument.required ? `<${name}>` : `[${name}]`;
  });
  return [above, command.name(), ...operands].join(' ').trim();
}

function ownOptions(command: Command): Option[] {
  return command.options.filter(({ flags, hidden }) => !hidden && !COMMON.includes(flags));
}

function meaningOf({ description, argChoices, mandatory, envVar, defaultValue }: Option): string {
  // The default of an option that has a variable may depend on the machine. configuration.md has it.
  const hasPlainDefault = !envVar && ['string', 'number'].includes(typeof defaultValue);
  const notes = [
    mandatory && 'required',
    argChoices?.join(', '),
    envVar && `or ${code(envVar)}`,
    hasPlainDefault && `default: ${defaultValue}`,
  ].filter(Boolean);
  return prose(notes.length > 0 ? `${description} (${notes.join('; ')})` : description);
}

function sentence(text: string): string {
  return prose(`${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.?$/, '.')}`);
}
