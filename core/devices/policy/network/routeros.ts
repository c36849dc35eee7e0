import { checkNesting, MAX_COMMANDS, OverLimit } from '../limits';
import type { CommandRule } from '../rule-schema';
import { applyRules } from '../rules';
import { dangerous, heavyRead, quote, read, type Verdict, write } from '../verdict';
import { words } from '../wildcard';
import { findEffect, matchCommand } from './dialect';
import {
  DANGEROUS,
  DANGEROUS_IN_MENU,
  EDITS,
  HEAVY,
  MENUS,
  READS,
  SCRIPTING,
  TOP_MENUS,
} from './routeros-tables';

const [menus, edits, topMenus] = [MENUS, EDITS, TOP_MENUS].map(words) as [string[], string[], string[]];
const CLOSERS: Record<string, string> = { '[': ']', '{': '}' };

interface Statement {
  /** With quoted text emptied, and each nested command replaced by a mark. */
  text: string;
  /** Inside brackets, a command starts from the menu of the command around it. */
  nested: boolean;
}

/** Takes a script apart into its commands, those in brackets, braces and quoted text included. */
function split(script: string): { statements: Statement[]; balanced: boolean } {
  const statements: Statement[] = [];
  const outer: { text: string; quoted: boolean; closer: string }[] = [];
  let text = '';
  let quoted = false;
  const finish = (): void => {
    if (text.trim() !== '') statements.push({ text: text.trim(), nested: outer.length > 0 });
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
    statements: [...statements, ...outer.map(({ text }) => ({ text, nested: false }))],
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

function judgeWords(typed: string[], { text, nested }: Statement): Verdict {
  const shown = quote(text.replaceAll(/\((all|value)\)/g, '[…]'));
  const isRead = (word: string): boolean => word.length > 1 && matchCommand(READS, [word]) !== undefined;
  const lower = typed.map((word) => word.toLowerCase());
  const at = lower.findIndex((word, index) => isRead(word) || !isMenu(word, index, lower));
  const [verb = '', ...args] = at < 0 ? [] : lower.slice(at);
  const inMenu = at === 0 || !['interface', 'int'].includes(lower[0] ?? '');
  const danger =
    (inMenu ? findEffect(DANGEROUS, [verb]) : undefined) ?? findEffect(DANGEROUS_IN_MENU, lower.slice(0, 4));
  const reads = isRead(verb) || matchCommand(SCRIPTING, lower) !== undefined;
  if (danger && !reads) return dangerous(`${shown} ${danger}.`);
  if (at < 0 && !nested)
    return write(`${shown} is not a whole command, and may leave the session in another menu.`);
  if (!reads && (lower[0] !== 'tool' || matchCommand(HEAVY, [verb]) === undefined)) {
    return write(`${shown} is not a command that only reads, so it may change the device.`);
  }
  if (args.some((word) => /^(f|fi|fil|file|append)(=|$)/.test(word)))
    return write(`${shown} saves its output to a file.`);
  if (args.some((word) => /^(show-s|contents|private-key)/.test(word)))
    return write(`${shown} may show private keys.`);
  return reads ? read(`${shown} only reads.`) : heavyRead(`${shown} only reads, but can load the device.`);
}

function checkCharacters({ text }: Statement): Verdict | undefined {
  if (/[?\\#]|(^|[\s(=])\$/.test(text))
    return write('It holds `?`, `\\`, `#` or `$`, whose effect cannot be followed.');
  return /\(\s*[:/]|\bdo=/.test(text) ? write('It may run further commands as it goes.') : undefined;
}

export function judgeRouterOs(script: string, rules: CommandRule[]): Verdict[] {
  const { statements, balanced } = split(script);
  if (statements.length > MAX_COMMANDS) throw new OverLimit(`holds more than ${MAX_COMMANDS} commands`);
  const own = rules
    .filter((rule) => rule.platform === 'routeros')
    .map((rule) => ({ ...rule, pattern: toWords(rule.pattern).join(' ') }));
  const verdicts = statements.flatMap((statement) => {
    const typed = toWords(statement.text);
    const verdict = applyRules(judgeWords(typed, statement), own, {
      exact: typed,
      loose: [],
      abbreviated: true,
    });
    return [verdict, checkCharacters(statement)].filter((found) => found !== undefined);
  });
  // These run the text that they are given.
  const deferred = [...script.matchAll(/:(?:execute|parse) +(?:script=)?"([^"]*)"/g)];
  verdicts.push(...deferred.flatMap((match) => judgeRouterOs(match[1] ?? '', rules)));
  return balanced
    ? verdicts
    : [...verdicts, write('A quote or bracket is left open, so the command is incomplete.')];
}
