import { type Contact, looksLikeHost, probeContact, requestsToUrls } from '../../devices/policy/contacts';
import { checkNesting, MAX_COMMANDS, OverLimit } from '../../devices/policy/limits';
import { findEffect, matchCommand } from '../../devices/policy/network/dialect';
import { applyRules, type PlatformRule } from '../../devices/policy/rules';
import { namesSecret } from '../../devices/policy/secrets/names';
import {
  dangerous,
  heavyRead,
  mergeFacts,
  quote,
  read,
  type Verdict,
  write,
} from '../../devices/policy/verdict';
import { words } from '../../devices/policy/wildcard';
import {
  DANGEROUS,
  DANGEROUS_IN_MENU,
  EDITS,
  HEAVY,
  MENUS,
  PRINT_OPTIONS,
  READS,
  SCRIPTING,
  TOP_MENUS,
} from './policy-tables';

const [menus, edits, topMenus] = [MENUS, EDITS, TOP_MENUS].map(words) as [string[], string[], string[]];
const CLOSERS: Record<string, string> = { '[': ']', '{': '}' };

/** Takes a script apart into its commands, those in brackets, braces and quotes included.
 * Each comes back with its quoted text emptied, and a mark where a nested command stood. */
function split(script: string): { statements: string[]; balanced: boolean } {
  const statements: string[] = [];
  const outer: { text: string; quoted: boolean; closer: string }[] = [];
  let text = '';
  let quoted = false;
  const finish = (): void => {
    if (text.trim() !== '') statements.push(text.trim());
    text = '';
  };
  for (let index = 0; index < script.length; index++) {
    const char = script[index] ?? '';
    const opens = quoted ? char === '[' && script[index - 1] === '$' : char in CLOSERS;
    if (char === '\\' && quoted) index++;
    else if (char === '"') {
      text += char;
      quoted = !quoted;
    } else if (opens) {
      outer.push({ text, quoted, closer: CLOSERS[char] ?? '' });
      checkNesting(outer.length);
      [text, quoted] = ['', false];
    } else if (quoted) {
      // An expression inside quotes is not followed, and the device ends the command at a line break.
      if (char === '\n' || (char === '(' && script[index - 1] === '$')) text += '\\';
    } else if (char === outer.at(-1)?.closer) {
      const mark = text.trim() === 'find' ? '(all)' : '(value)';
      finish();
      ({ text, quoted } = outer.pop() ?? { text, quoted });
      text += mark;
    } else if (char === ';' || char === '\n') finish();
    else text += char;
  }
  finish();
  return {
    statements: [...statements, ...outer.map(({ text }) => text)],
    balanced: outer.length === 0 && !quoted,
  };
}

/** The slashes of a version 7 path count as spaces. */
function toWords(text: string): string[] {
  return words(text).flatMap((word) =>
    /^[a-z/][\w/-]*$/i.test(word) ? word.split('/').filter(Boolean) : [word],
  );
}

function isMenu(word: string, index: number, path: string[]): boolean {
  if (menus.includes(word)) return true;
  const underTop = index === 1 && topMenus.some((menu) => menu.startsWith(path[0] ?? ''));
  const mayEdit = !underTop && edits.some((edit) => edit.startsWith(word));
  return !mayEdit && menus.some((menu) => menu.startsWith(word));
}

function findDanger(typed: string[], verbAt: number): string | undefined {
  const ofSystem = verbAt === 0 || matchCommand('sy[stem]|di[sk]|pa[rtitions]', typed) !== undefined;
  const byVerb = ofSystem ? findEffect(DANGEROUS, typed.slice(verbAt)) : undefined;
  return byVerb ?? findEffect(DANGEROUS_IN_MENU, typed.slice(0, 4));
}

/** What stops a reading command from being a read, as the end of a sentence. */
function findSideEffect(verb: string, args: string[]): string | undefined {
  if (args.some((word) => /^(f|fi|fil|file|append)(=|$)/.test(word))) return 'saves its output to a file';
  if (args.some((word) => /^(show-s|contents|private-key)/.test(word))) return 'may show private keys';
  if (/ping|traceroute/.test(verb) && args.some((word) => word.includes('('))) {
    return 'could carry local data to another host';
  }
  const mayBeMenu = verb === 'pr' && matchCommand(PRINT_OPTIONS, args) === undefined;
  return mayBeMenu ? 'may name a menu with `pr`; write `print` in full' : undefined;
}

function classifyWords(spelled: string[], text: string): Verdict {
  const shown = quote(text.replaceAll(/\((all|value)\)/g, '[…]'));
  const typed = spelled.map((word) => word.toLowerCase());
  const isRead = (word: string): boolean => matchCommand(READS, [word]) !== undefined;
  const verbAt = typed.findIndex((word, index) => isRead(word) || !isMenu(word, index, typed));
  if (verbAt < 0) return write(`${shown} is not a whole command, and may leave the session in another menu.`);
  const [verb = '', ...args] = typed.slice(verbAt);
  const heavy = matchCommand(HEAVY, [verb]) !== undefined;
  if (!heavy && !isRead(verb) && matchCommand(SCRIPTING, typed) === undefined) {
    const danger = findDanger(typed, verbAt);
    if (danger) return dangerous(`${shown} ${danger}.`);
    return write(`${shown} is not a command that only reads, so it may change the device.`);
  }
  const effect = findSideEffect(verb, args);
  if (effect) return write(`${shown} ${effect}.`);
  return heavy ? heavyRead(`${shown} only reads, but can load the device.`) : read(`${shown} only reads.`);
}

function checkCharacters(text: string): Verdict | undefined {
  if (/[?\\#]|(^|[\s(=])\$/.test(text))
    return write('It holds `?`, `\\`, `#` or `$`, whose effect cannot be followed.');
  return /\(\s*[:/]|\bdo=/.test(text) ? write('It may run further commands as it goes.') : undefined;
}

/** A statement has its quoted text emptied, so any quoted text of the script may be its host. */
function contactsOf(typed: string[], script: string): Contact[] {
  if (matchCommand('... fet[ch]', typed) !== undefined) return requestsToUrls(script);
  if (matchCommand('... ping|:ping|traceroute|:resolve', typed) === undefined) return [];
  const quoted = typed.some((word) => word.includes('"'))
    ? script.split('"').filter((_, index) => index % 2 === 1)
    : [];
  return [...typed.map((word) => word.replace(/^[\w-]+=/, '')), ...quoted]
    .filter(looksLikeHost)
    .map(probeContact);
}

/** RouterOS prints only the value for `get`, as in `:put [/ppp secret get 0 password]`. */
function getsSecret(typed: string[]): boolean {
  const verbAt = typed.indexOf('get');
  const property = typed.at(-1)?.replace(/^value-name=/, '') ?? '';
  if (verbAt < 0 || verbAt === typed.length - 1) return false;
  return namesSecret(property) || (property === 'name' && typed.some((word) => word.startsWith('comm')));
}

export function classifyRouterOs(script: string, rules: PlatformRule[]): Verdict[] {
  const { statements, balanced } = split(script);
  if (statements.length > MAX_COMMANDS) throw new OverLimit(`holds more than ${MAX_COMMANDS} commands`);
  const own = rules.map((rule) => ({ ...rule, pattern: toWords(rule.pattern).join(' ') }));
  const verdicts = statements.flatMap((statement) => {
    const typed = toWords(statement);
    const verdict = applyRules(classifyWords(typed, statement), own, {
      exact: typed,
      loose: [],
      abbreviated: true,
    });
    const facts = mergeFacts([{ contacts: contactsOf(typed, script), printsSecret: getsSecret(typed) }]);
    return [{ ...verdict, ...facts }, checkCharacters(statement)].filter((found) => found !== undefined);
  });
  // These run the text that they are given.
  const deferred = [...script.matchAll(/:(?:execute|parse) +(?:script=)?"([^"]*)"/g)];
  verdicts.push(...deferred.flatMap((match) => classifyRouterOs(match[1] ?? '', rules)));
  return balanced
    ? verdicts
    : [...verdicts, write('A quote or bracket is left open, so the command is incomplete.')];
}
