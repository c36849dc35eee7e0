import { heavyRead, quote, read, type Verdict, write } from '../verdict';
import { entries, matchesWildcard, words } from '../wildcard';
import { type Arg, isLiteral, isOneWord, type ProgramCall, texts } from './call';
import { findOption, listed, type Parsed, parseOptions, type Syntax } from './options';
import { checkOpeningAll, isSystemPath } from './paths';

/** When a program only reads. Every condition that is given must hold. */
export interface Program extends Syntax {
  /** No argument makes it write or show what a file holds, so its arguments need not be known. */
  inert?: boolean;
  /** Its operands name things, not files to show. */
  opensNoFiles?: boolean;
  /** It contacts another host, so nothing from this one may go into its arguments or input. */
  remote?: boolean;

  /** Any option outside `flags`, `values` and `needs` makes it a write. */
  strict?: boolean;
  /** It reads only with one of these options. */
  needs?: string;
  /** That option also counts after an operand, which is not so for `kill 42 -0`. */
  needsAnywhere?: boolean;
  /** Subcommands that read, with commas between. `a|b` is a choice, `*` a wildcard, `$` the end. */
  verbs?: string;

  maxOperands?: number;
  /** What every operand must look like. */
  operands?: RegExp;
  /** It reads whole directories. */
  recursive?: boolean;
  /** It loads the host: always, or when it walks a system directory. */
  heavy?: 'always' | 'on-system-paths';
  /** A check in code, for conditions that the other fields cannot express. */
  check?(call: ProgramCall, parsed: Parsed): Verdict | undefined;
}

/** Keys are program names, with spaces between those that behave alike. A list gives other ways to read. */
export type Programs = Record<string, Program | Program[]>;

export function byName<T>(...tables: Record<string, T>[]): Map<string, T> {
  const rows = tables.flatMap((table) => Object.entries(table));
  return new Map(rows.flatMap(([names, value]) => words(names).map((name) => [name, value] as const)));
}

/** How many operands make up a subcommand of the list, or undefined when none does. */
export function matchVerb(list: string | undefined, operands: Arg[]): number | undefined {
  const fits = (expected: string, index: number): boolean => {
    const operand = operands[index];
    if (expected === '$') return operand === undefined;
    if (!operand || (expected !== '*' && !isLiteral(operand))) return false;
    return expected.split('|').some((choice) => matchesWildcard(choice, operand.text));
  };
  const verb = entries(list ?? '')
    .map(words)
    .find((pattern) => pattern.every(fits));
  return verb?.filter((word) => word !== '$').length;
}

/** A glob can match a file named like an option, and a token can be empty. */
function mayBecomeOption({ kind, text }: Arg): boolean {
  if (kind === 'literal') return false;
  return /^-[^=]*[*?]/.test(text) || (kind === 'glob' ? /^[*?]/ : /^\*+-/).test(text);
}

function checkExpansions({ name, args, input }: ProgramCall, program: Program): Verdict | undefined {
  if (program.inert) return undefined;
  if (program.remote) {
    const fed = input !== undefined && !/^(q|quit)?$/i.test(input.text?.trim() ?? 'unknown');
    if (fed || !args.every(isLiteral)) return write(`${quote(name)} could carry local data to another host.`);
  }
  const guarded = Boolean(program.writes ?? program.strict ?? program.verbs);
  if (!args.some((arg) => arg.kind === 'unknown' || (guarded && mayBecomeOption(arg)))) return undefined;
  return write(`What ${quote(name)} does depends on an argument that is only known when it runs.`);
}

function checkOptions({ name, args }: ProgramCall, program: Program, parsed: Parsed): Verdict | undefined {
  const writing = findOption(args, program, program.writes);
  if (writing) return write(`With ${quote(writing)}, ${quote(name)} can change something or run other code.`);
  const counted = parsed.options.filter(({ position }) => position === 0 || program.needsAnywhere);
  if (program.needs && !counted.some((option) => listed(program.needs, option.name))) {
    return write(
      `${quote(name)} can make changes unless it is given ${quote(words(program.needs)[0] ?? '')}.`,
    );
  }
  const known = [program.flags, program.values, program.needs];
  const stranger = parsed.options.find((option) => !known.some((list) => listed(list, option.name)));
  if (!program.strict || !stranger) return undefined;
  return write(`${quote(name)} is not known to only read when given ${quote(stranger.name)}.`);
}

function checkOperands(
  { name }: ProgramCall,
  program: Program,
  { options, operands }: Parsed,
): Verdict | undefined {
  const objection = write(`${quote([name, ...texts(operands)].join(' '))} can make changes.`);
  if (program.verbs) {
    const length = matchVerb(program.verbs, operands);
    if (length === undefined) return objection;
    // An unknown option could take the verb as its value and leave the next word to act.
    const unclear = options.find(
      ({ understood, value, position }) => position < length && (!understood || (value && !isOneWord(value))),
    );
    if (unclear && operands.length > 1) {
      return write(`${quote(unclear.name)} before the subcommand makes it unclear what ${quote(name)} does.`);
    }
  }
  if (program.maxOperands !== undefined) {
    if (operands.length > program.maxOperands || !operands.every(isOneWord)) return objection;
  }
  return operands.every((operand) => program.operands?.test(operand.text) ?? true) ? undefined : objection;
}

function checkFiles(call: ProgramCall, program: Program, { options, operands }: Parsed): Verdict | undefined {
  if (program.inert) return undefined;
  const named = program.opensNoFiles || program.remote || program.verbs ? [] : operands;
  const values = options.flatMap(({ value }) =>
    value?.text.includes('/') && !program.opensNoFiles ? [value] : [],
  );
  return checkOpeningAll([...named, ...values], call.directories, program.recursive);
}

function classifyUsage(call: ProgramCall, program: Program): Verdict {
  const parsed = parseOptions(call.args, program);
  const objection =
    checkExpansions(call, program) ??
    checkOptions(call, program, parsed) ??
    checkOperands(call, program, parsed) ??
    checkFiles(call, program, parsed) ??
    program.check?.(call, parsed);
  if (objection) return objection;
  const verb = parsed.operands.slice(0, matchVerb(program.verbs, parsed.operands) ?? 0);
  const shown = quote([call.name, ...texts(verb)].join(' '));
  const walksSystem = program.heavy && parsed.operands.some((arg) => isSystemPath(arg, call.directories));
  if (program.heavy === 'always' || walksSystem)
    return heavyRead(`${shown} only reads, but can load the host.`);
  return read(`${shown} only reads.`);
}

export function classifyProgram(call: ProgramCall, ways: Program | Program[]): Verdict {
  const verdicts = [ways].flat().map((way) => classifyUsage(call, way));
  return verdicts.find((verdict) => verdict.class === 'read-only') ?? (verdicts[0] as Verdict);
}
