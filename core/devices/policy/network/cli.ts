import { MAX_COMMANDS, OverLimit } from '../limits';
import { applyRules, type PlatformRule } from '../rules';
import { contentOfStatement } from '../secrets/devices';
import { dangerous, heavyRead, mergeFacts, quote, read, type Verdict, write } from '../verdict';
import { words } from '../wildcard';
import { contactsOfStatement } from './contacts';
import { type Dialect, findEffect, matchCommand } from './dialect';

type ShellClassifier = (script: string) => Verdict[];

/** Filters that act on any platform that has them. They count even inside what looks like a pattern. */
const ACTING_FILTERS = 'r[edirect]|t[ee]|a[ppend]|s[ave]|em[ail]|req[uest]|vsh|sh|bash|xargs|source *';
const KEY_FILE =
  /\.(key|pem|p12|pfx)\b|_key\b|id_(rsa|dsa|ecdsa|ed25519)|private|shadow|master\.passwd|key-pair|\.ssh\//i;
const FILE_READERS = 'mor[e]|cat, file sh[ow]|comp[are], sh[ow] file, sh[ow] log /*|..*';

/** Splits at each `;` outside double quotes. */
function splitChain(line: string): string[] {
  return line.match(/(?:"[^"]*"|[^;])+/g) ?? [];
}

function classifyWords(dialect: Dialect, typed: string[]): Verdict {
  const shown = quote(typed.join(' '));
  const danger = findEffect(dialect.dangerous, typed);
  if (danger && matchCommand(dialect.recoverable, typed) === undefined)
    return dangerous(`${shown} ${danger}.`);
  const change = findEffect(dialect.writes, typed);
  if (change) return write(`${shown} ${change}.`);
  if (matchCommand(dialect.reads, typed) === undefined) {
    return write(`${shown} is not a command that only reads, so it may change the device.`);
  }
  if (
    matchCommand(FILE_READERS, typed) !== undefined &&
    typed.some((word) => KEY_FILE.test(word) || /:\/\/|\*|^(t?ftp|scp|https?):/i.test(word))
  ) {
    return write(`${shown} may open a private key or reach another host.`);
  }
  if (matchCommand(dialect.heavy, typed) !== undefined)
    return heavyRead(`${shown} only reads, but can load the device.`);
  return read(`${shown} only reads.`);
}

function checkFilters(dialect: Dialect, [command = '', ...filters]: string[]): Verdict | undefined {
  let inSearch = false;
  let quotes = command.split('"').length - 1;
  let previous = command;
  for (const filter of filters) {
    const typed = words(filter);
    const joined = /\S$/.test(previous) && /^\S/.test(filter);
    const inPattern: boolean = inSearch && (dialect.searchTakesLine === true || joined || quotes % 2 === 1);
    const isSearch = matchCommand(dialect.searches, typed) !== undefined;
    const known = isSearch || matchCommand(dialect.filters, typed) !== undefined;
    const acts = matchCommand(ACTING_FILTERS, typed) !== undefined;
    if (!known && (acts || !inPattern)) {
      return write(`The filter ${quote(filter.trim())} may save or send the output, or run another program.`);
    }
    inSearch = isSearch || inPattern;
    quotes += filter.split('"').length - 1;
    previous = filter;
  }
  return undefined;
}

/** Looks for characters that a device, or the shell under it, gives a meaning of its own. */
function checkCharacters(dialect: Dialect, statement: string): Verdict | undefined {
  if (statement.includes('?'))
    return write('A `?` asks for help and leaves the rest of the line typed but not run.');
  if (/[;`]|\$\(/.test(statement))
    return write('It holds `;`, a backtick or `$(`, which could start another command.');
  const pipe = statement.indexOf('|');
  const exposed = dialect.searchTakesLine && pipe >= 0 ? statement.slice(0, pipe) : statement;
  const unquoted = exposed.replace(/"[^"\\]*"/g, '');
  if (unquoted.includes('>')) return write('With `>`, it saves its output to a file.');
  return /[<&]/.test(unquoted) ? write('It holds `<` or `&`, which could start another command.') : undefined;
}

function classifyStatement(
  dialect: Dialect,
  statement: string,
  rules: PlatformRule[],
  shell?: ShellClassifier,
): (Verdict | undefined)[] {
  const stages = statement.split('|');
  const all = words(stages[0] ?? '');
  const typed = all.slice(matchCommand(dialect.prefixes, all) ?? 0);
  const shellWords = matchCommand(dialect.shells, all);
  if (shellWords !== undefined) {
    const script = words(statement)
      .slice(shellWords)
      .join(' ')
      .replace(/^"(.*)"$/, '$1');
    return [write("It opens the device's own shell."), ...(shell?.(script) ?? [])];
  }
  const firstInShell = stages.findIndex(
    (stage, index) => index > 0 && matchCommand(dialect.shellFilters, words(stage)) !== undefined,
  );
  const own = firstInShell < 0 ? stages : stages.slice(0, firstInShell);
  const piped = firstInShell < 0 ? [] : (shell?.(`cat | ${stages.slice(firstInShell).join('|')}`) ?? []);
  const verdict = applyRules(classifyWords(dialect, typed), rules, {
    exact: typed,
    loose: [all],
    abbreviated: true,
  });
  const printsSecret = contentOfStatement(dialect, typed, stages.slice(1)) === 'bare';
  return [
    ...piped.filter((part) => part.class !== 'read-only'),
    { ...verdict, ...mergeFacts([{ contacts: contactsOfStatement(typed), printsSecret }, ...piped]) },
    checkFilters(dialect, own),
    checkCharacters(dialect, statement),
  ];
}

/** Classifies each command in the lines typed at a device's prompt. */
export function classifyDeviceCommands(
  dialect: Dialect,
  text: string,
  rules: PlatformRule[],
  shell?: ShellClassifier,
): Verdict[] {
  const statements = text
    .split('\n')
    .flatMap(splitChain)
    .filter((statement) => statement.trim() !== '');
  if (statements.length > MAX_COMMANDS) throw new OverLimit(`holds more than ${MAX_COMMANDS} commands`);
  return statements
    .flatMap((statement) => classifyStatement(dialect, statement, rules, shell))
    .filter((verdict) => verdict !== undefined);
}
