import { posix } from 'node:path';
import { contactsOf } from '../../../platforms/linux/policy/contacts';
import { findDanger } from '../../../platforms/linux/policy/dangers';
import { CHANGES, READERS } from '../../../platforms/linux/policy/programs';
import { WRAPPERS } from '../../../platforms/linux/policy/wrappers';
import { classifyDeviceCommands } from '../network/cli';
import type { CommandRule } from '../rule-schema';
import { applyRules } from '../rules';
import type { SecretFlow } from '../secrets/flow';
import { contentOfOutput } from '../secrets/programs';
import { mergeFacts, quote, read, type Verdict, write } from '../verdict';
import { type Arg, type Input, isLiteral, literal, type ProgramCall, texts, UNKNOWN } from './call';
import { isOption, listed } from './options';
import { checkOpening, resolveAll } from './paths';
import { classifyProgram } from './program';

/** The state of the script that a command stands in. */
export interface Scope {
  rules: CommandRule[];
  directories: string[];
  input: Input | undefined;
  report(verdict: Verdict | undefined): void;
  /** How many commands have been met so far. */
  readonly commands: number;
  readonly secrets: SecretFlow;
  nested<T>(action: () => T): T;
  count(words: Arg[]): void;
  source(script: string): void;
  assign(name: string, value: Arg): void;
}

const SYSTEM_FOLDERS = '/bin /sbin /usr/bin /usr/sbin /usr/local/bin /usr/local/sbin /snap/bin';
const MAX_DIRECTORIES = 16;
/** Syntax that a plain `sh` takes apart differently from bash. */
const BASH_ONLY = /\[\[ |(?<!\$)\(\(|\\'|&>/;

function callFor(name: string, args: Arg[], scope: Scope): ProgramCall {
  const { directories } = scope;
  return {
    name,
    args,
    directories,
    input: scope.input,
    report: (verdict) => scope.report(verdict),
    assign: (variable, value) => scope.assign(variable, value),
    run: (command) => scope.nested(() => classifyShellCommand(command, scope)),
    runScript(script) {
      if (!isLiteral(script))
        scope.report(write(`${quote(name)} runs text that is only known when it runs.`));
      if (name !== 'bash' && BASH_ONLY.test(script.text)) {
        scope.report(
          write(`The script uses bash syntax, which the shell of ${quote(name)} may read as other commands.`),
        );
      }
      scope.nested(() => scope.source(script.text));
    },
    runCli(platform, dialect, commands) {
      const rules = scope.rules.filter((rule) => rule.platform === platform);
      for (const verdict of classifyDeviceCommands(dialect, commands, rules)) scope.report(verdict);
    },
    enter(directory) {
      if (directory.kind === 'unknown' || directories.length > MAX_DIRECTORIES) {
        scope.report(
          write('Which directory it moves to cannot be followed, so nor can the files that it opens.'),
        );
        return;
      }
      // The move may fail or be skipped, so the earlier directories stay possible.
      directories.push(
        ...resolveAll(directory, directories).filter((path) => !directories.includes(path, 1)),
      );
    },
  };
}

function classifyCall(call: ProgramCall): Verdict {
  const { name, args } = call;
  const [wrapper, reader, change] = [WRAPPERS.get(name), READERS.get(name), CHANGES.get(name)];
  const asksForHelp = args.length === 1 && listed('--help --version', args[0]?.text ?? '');
  if (asksForHelp && (wrapper || reader || change)) return read(`It only shows help on ${quote(name)}.`);
  const verdict = wrapper?.(call) ?? (reader && classifyProgram(call, reader));
  if (verdict?.class === 'read-only' && !wrapper) return verdict;
  const fallback = change
    ? `${quote([name, ...texts(args)].join(' '))} ${change}.`
    : `${quote(name)} is not a program that is known to only read.`;
  return findDanger(call) ?? verdict ?? write(fallback);
}

/** Classifies one simple command, and whatever it runs in turn. */
export function classifyShellCommand([program = UNKNOWN, ...args]: Arg[], scope: Scope): void {
  if (!isLiteral(program)) {
    scope.report(write('The name of the program is only known when the command runs.'));
    return;
  }
  scope.count(args);
  const name = posix.basename(program.text);
  const call = callFor(name, args, scope);
  const commandsBefore = scope.commands;
  let builtIn = classifyCall(call);
  // A wrapper's output and contacts are those of the commands that it runs.
  const isWrapper = scope.commands > commandsBefore;
  if (!isWrapper) scope.secrets.print(contentOfOutput(call, scope.secrets.files));
  const contacts = isWrapper && name !== 'ssh' ? [] : contactsOf(call);
  const elsewhere = name !== program.text && !listed(SYSTEM_FOLDERS, program.text.slice(0, -name.length - 1));
  if (elsewhere && builtIn.class !== 'dangerous') {
    builtIn = write(
      `${quote(program.text)} is outside the system's program folders, so it could do anything.`,
    );
  }
  const rules = scope.rules.filter((rule) => rule.platform === 'linux');
  const verdict = applyRules(builtIn, rules, {
    exact:
      args.every(isLiteral) && !scope.input ? [elsewhere ? program.text : name, ...texts(args)] : undefined,
    loose: [program.text, name].flatMap((first) =>
      [args, args.filter((arg) => !isOption(arg))].map((rest) => [first, ...texts(rest)]),
    ),
  });
  scope.report({ ...verdict, ...mergeFacts([{ contacts }]) });
  if (verdict.class !== 'read-only' || builtIn.class === 'read-only') return;
  // A rule allows the program, but it does not allow passing a private key to it.
  for (const { text } of args)
    scope.report(checkOpening(literal(text.replace(/^[^=]*=/, '')), scope.directories));
}
