import { words } from '../wildcard';
import { type Arg, literal } from './call';

/** How a program reads its options. Lists are names with spaces between them. */
export interface Syntax {
  /** Options that take a value. */
  values?: string;
  /** Harmless options that take none. */
  flags?: string;
  /** Options that make it write or run something. */
  writes?: string;
  /** `-name` is one option, not a cluster of four. */
  wholeWords?: boolean;
}

interface Option {
  name: string;
  value?: Arg;
  /** How many operands come before it. */
  position: number;
  /** Whether it is certain which words belong to it. */
  understood: boolean;
}

export interface Parsed {
  options: Option[];
  operands: Arg[];
}

const lists = new Map<string, Set<string>>();

export function listed(list: string | undefined, name: string): boolean {
  if (!list) return false;
  if (!lists.has(list)) lists.set(list, new Set(words(list)));
  return lists.get(list)?.has(name) === true;
}

export const isOption = (arg: Arg): boolean => arg.text.startsWith('-') && arg.text !== '-';

/** The options in one word: `-sSo/tmp/x` holds three, the last with its value. */
function optionsIn(arg: Arg, syntax: Syntax, position = 0): Option[] {
  const option = (name: string, value?: string): Option => ({
    name,
    value: value === undefined ? undefined : { ...arg, text: value },
    position,
    understood: value !== undefined || listed(syntax.values, name) || listed(syntax.flags, name),
  });
  const text = syntax.wholeWords ? arg.text.replace(/^--/, '-') : arg.text;
  if (syntax.wholeWords || text.startsWith('--')) {
    const equals = text.indexOf('=');
    return [equals < 0 ? option(text) : option(text.slice(0, equals), text.slice(equals + 1))];
  }
  const options: Option[] = [];
  for (let index = 1; index < text.length; index++) {
    const name = `-${text[index]}`;
    if (listed(syntax.values, name)) return [...options, option(name, text.slice(index + 1) || undefined)];
    options.push(option(name));
  }
  return options;
}

/** Splits arguments as getopt does. From operand number `stopAt` on, everything is an operand. */
export function parseOptions(args: Arg[], syntax: Syntax, stopAt = Number.POSITIVE_INFINITY): Parsed {
  const options: Option[] = [];
  const operands: Arg[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as Arg;
    if (arg.text === '--') return { options, operands: operands.concat(args.slice(index + 1)) };
    if (!isOption(arg)) {
      if (operands.length >= stopAt) return { options, operands: operands.concat(args.slice(index)) };
      operands.push(arg);
      continue;
    }
    options.push(...optionsIn(arg, syntax, operands.length));
    const last = options.at(-1);
    if (last && !last.value && listed(syntax.values, last.name)) last.value = args[++index] ?? literal('');
  }
  return { options, operands };
}

export function hasOption({ options }: Parsed, list: string | undefined): boolean {
  return options.some((option) => listed(list, option.name));
}

export function optionValues({ options }: Parsed, list: string): Arg[] {
  return options.flatMap(({ name, value }) => (value && listed(list, name) ? [value] : []));
}

/**
 * Finds an option of the list, abbreviated or not. It also looks past `--` and into other options' values,
 * so that a mistake about what takes a value cannot hide one.
 */
export function findOption(args: Arg[], syntax: Syntax, list: string | undefined): string | undefined {
  if (!list) return undefined;
  const names = words(list);
  const abbreviates = (name: string): boolean =>
    (syntax.wholeWords || name.startsWith('--')) &&
    !listed(syntax.values, name) &&
    !listed(syntax.flags, name) &&
    names.some((full) => full.startsWith(name));
  return args
    .filter((arg) => isOption(arg) && arg.text !== '--' && !/^-\d+ /.test(arg.text))
    .flatMap((arg) => optionsIn(arg, syntax))
    .find(({ name }) => names.includes(name) || abbreviates(name))?.name;
}
