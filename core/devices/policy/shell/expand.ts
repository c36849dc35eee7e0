import type { ParsedScript, TestExpression, Word, WordPart } from 'unbash';
import { OverLimit } from '../limits';
import { type ContentSecrecy, mostSecret, stripped } from '../secrets/content';
import type { SecretFlow } from '../secrets/flow';
import { namesSecret } from '../secrets/names';
import { quote, type Verdict, write } from '../verdict';
import { type Arg, literal, TOKEN, UNKNOWN } from './call';

export interface Expander {
  variables: Map<string, Arg>;
  readonly secrets: SecretFlow;
  /** Classifies a substituted script and says what is known of its output. */
  substitute(script: ParsedScript | undefined, fed: boolean): Arg;
  report(verdict: Verdict): void;
  count(words: Arg[]): void;
}

/** Ordered from the most certain kind of word to the least certain. */
const KINDS: Arg['kind'][] = ['literal', 'token', 'glob', 'unknown'];
const MAX_ALTERNATIVES = 256;
const MAX_WORD_LENGTH = 65_536;
const WEB_ADDRESS = /^(https?:\/\/|[\w.-]+:\d+\/|localhost\/)/;
const PLAIN_VARIABLES = new Set([
  '?',
  '$',
  '#',
  'USER',
  'LOGNAME',
  'UID',
  'EUID',
  'PPID',
  'HOSTNAME',
  'RANDOM',
]);

function join(left: Arg, right: Arg): Arg {
  if (left.text.length + right.text.length > MAX_WORD_LENGTH) throw new OverLimit('expands to too much text');
  const kind = KINDS.indexOf(left.kind) > KINDS.indexOf(right.kind) ? left.kind : right.kind;
  return { text: left.text + right.text, kind, content: mostSecret([left.content, right.content]) };
}

function contentOfVariable(name: string, { variables, secrets }: Expander): ContentSecrecy {
  const isSpelledOut = variables.get(name)?.kind === 'literal';
  return namesSecret(name) && !isSpelledOut ? 'bare' : secrets.variables.get(name);
}

function variable(name: string, quoted: boolean, expander: Expander): Arg {
  return { ...valueOfVariable(name, quoted, expander), content: contentOfVariable(name, expander) };
}

function valueOfVariable(name: string, quoted: boolean, expander: Expander): Arg {
  if (name === 'HOME') return { text: '~', kind: 'glob' };
  const value = expander.variables.get(name) ?? (PLAIN_VARIABLES.has(name) ? TOKEN : UNKNOWN);
  // Unquoted, a value is split at spaces and globbed again.
  if (quoted || !/^$|[\s[]/.test(value.text)) {
    return !quoted && value.kind === 'literal' && /[*?]/.test(value.text)
      ? { ...value, kind: 'glob' }
      : value;
  }
  return UNKNOWN;
}

function braces(text: string): Arg[] {
  const body = text.slice(1, -1);
  const range = /^(\d{1,4})\.\.(\d{1,4})$/.exec(body);
  if (range) {
    const [from, to] = [Number(range[1]), Number(range[2])];
    if (to < from || to - from >= MAX_ALTERNATIVES) return [TOKEN];
    return Array.from({ length: to - from + 1 }, (_, index) => literal(String(from + index)));
  }
  if (!body.includes(',') || !/^[\w,./:=@+*?-]*$/.test(body)) return [UNKNOWN];
  return body.split(',').map((choice) => ({ text: choice, kind: /[*?]/.test(choice) ? 'glob' : 'literal' }));
}

/** Bash evaluates the contents of any variable named in arithmetic, and that can run commands. */
export function checkArithmetic(text: string, expander: Expander): void {
  if (/^[\d\s()+*/%<>=!&|^-]*$/.test(text)) return;
  expander.report(write(`Arithmetic on values that are not plain numbers can run commands: ${quote(text)}.`));
}

function expandParameter(part: Extract<WordPart, { type: 'ParameterExpansion' }>, expander: Expander): Arg {
  const { operation } = part;
  if (operation && 'operand' in operation && operation.operand) expandWord(operation.operand, expander);
  const harmless =
    !operation ||
    ['Remove', 'CaseModification'].includes(operation.type) ||
    /^:?[-+]$/.test(operation.operator);
  if (!harmless || part.index || part.prefix === '!') {
    expander.report(write(`The expansion ${quote(part.text)} can set variables or run commands.`));
  }
  // A length, or a word that only says that the variable is set, shows nothing of the value.
  if (part.prefix === '#' || /^\$\{\w+:?\+[^$`]*$/.test(part.text)) return UNKNOWN;
  return { ...UNKNOWN, content: stripped(contentOfVariable(part.parameter, expander)) };
}

function expandPart(part: WordPart, quoted: boolean, expander: Expander): Arg[] {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return [literal(part.value)];
    case 'AnsiCQuoted':
      // Bash ends the string at a NUL.
      return [part.value.includes('\0') ? UNKNOWN : literal(part.value)];
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandParts(part.parts, true, expander);
    case 'Glob': {
      const inside = expandParts(part.parts ?? [], false, expander);
      if (inside.some((arg) => arg.kind === 'unknown')) return [UNKNOWN];
      return [{ text: part.kind === 'star' ? '*' : '?', kind: 'glob' }];
    }
    case 'SimpleExpansion':
      return [variable(part.text.slice(1), quoted, expander)];
    case 'ParameterExpansion':
      if (part.operation || part.index || part.prefix) return [expandParameter(part, expander)];
      return [variable(part.parameter, quoted, expander)];
    case 'CommandExpansion':
      return [expander.substitute(part.script, false)];
    case 'ProcessSubstitution': {
      const { content } = expander.substitute(part.script, part.operator === '>');
      return [{ text: '/dev/fd/63', kind: 'token', content }];
    }
    case 'ArithmeticExpansion':
      checkArithmetic(part.text.slice(1), expander);
      return [TOKEN];
    case 'BraceExpansion':
      expandParts(part.parts ?? [], false, expander);
      return braces(part.text);
    case 'ExtendedGlob':
      expandParts(part.parts ?? [], false, expander);
      return [UNKNOWN];
  }
}

export function expandParts(parts: readonly WordPart[], quoted: boolean, expander: Expander): Arg[] {
  let results = [literal('')];
  for (const part of parts) {
    const endings = expandPart(part, quoted, expander);
    expander.count(endings);
    results = results.flatMap((start) => endings.map((ending) => join(start, ending)));
    if (results.length > 1) expander.count(results);
    if (results.length > MAX_ALTERNATIVES) results = [UNKNOWN];
  }
  return results;
}

function questionAsText(part: WordPart): WordPart {
  return part.type === 'Glob' && part.kind === 'question' ? { ...part, type: 'Literal' } : part;
}

/** The words that bash makes of one word. Commands substituted into it are classified on the way. */
export function expandWord(word: Word, expander: Expander): Arg[] {
  expander.count([literal(word.text)]);
  if (!word.parts) return [literal(word.value)];
  // The `?` of a web address is no glob in practice, as no file has such a name.
  const parts = WEB_ADDRESS.test(word.text) ? word.parts.map(questionAsText) : word.parts;
  const results = expandParts(parts, false, expander);
  if (word.parts.every((part) => part.type === 'DoubleQuoted') && !word.text.includes('@')) {
    return results.map((arg) => ({ ...arg, quoted: true }));
  }
  return results.length > 1 ? results.filter((arg) => arg.text !== '') : results;
}

/** Expands a word in a position where bash does not split it. */
export function expandToOne(word: Word, expander: Expander): Arg {
  const [only, ...others] = expandWord(word, expander);
  return only && others.length === 0 ? only : UNKNOWN;
}

/** Classifies the inside of `[[ ]]`, whose numeric comparisons are arithmetic. */
export function classifyTest(test: TestExpression, expander: Expander): void {
  if (test.type === 'TestLogical') for (const operand of test.operands) classifyTest(operand, expander);
  else if (test.type === 'TestNot') classifyTest(test.operand, expander);
  else if (test.type === 'TestGroup') classifyTest(test.expression, expander);
  else {
    const sides = test.type === 'TestUnary' ? [test.operand] : [test.left, test.right];
    const values = sides.map((side) => expandToOne(side, expander));
    if (!/^-(eq|ne|lt|le|gt|ge|v|R)$/.test(test.operator)) return;
    for (const { kind, text } of values)
      checkArithmetic(kind === 'literal' || kind === 'token' ? text : '$value', expander);
  }
}
