import { isLiteral, type ProgramCall } from '../../../devices/policy/shell/call';
import type { Parsed } from '../../../devices/policy/shell/options';
import { checkOpeningAll } from '../../../devices/policy/shell/paths';
import { type Verdict, write } from '../../../devices/policy/verdict';
import { runEmbeddedCommands } from './embedded';

const TOKEN = /[ \t]+|"(?:\\.|[^"\\\n])*"|\w+|\|\||&&|>=|\+\+|--|./sy;
/** Awks disagree on whether a slash inside brackets ends the expression, so only an escaped one is accepted there. */
const BRACKETS = /\[(?:\^|(?!\^))(?:\]|(?!\]))(?:\[:\w+:\]|\\[^\]\n]|\[(?!:)|[^[\]/\\\n])*\]/;
const REGEX = new RegExp(String.raw`/(?:\\.|${BRACKETS.source}|[^[/\\\n])*/`, 'y');
const FORBIDDEN = new Set(['system', 'getline', 'ARGV', 'ARGC', 'SYMTAB', '|', '@', '#', '\\', '"']);
const BEFORE_REGEX = /^([\n{}(,;!~=?:<>*%^+-]|&&|\|\||>=|print|printf|return|else|do|case|exit)?$/;
const BEFORE_DIVISION = /^(?!length$|in$)[\w)\]"]/;

/**
 * Whether an awk program only prints: it has no `system`, pipe or `getline`, and no `>` at the top level of a
 * print.
 */
function onlyPrints(program: string): boolean {
  const brackets: string[] = [];
  let printDepth: number | undefined;
  let previous = '';
  for (let position = 0; position < program.length; ) {
    const startsRegex = program[position] === '/' && BEFORE_REGEX.test(previous);
    const pattern = startsRegex ? REGEX : TOKEN;
    pattern.lastIndex = position;
    const token = pattern.exec(program)?.[0];
    // A number may run straight into a name, as in `1system("...")`.
    if (!token || FORBIDDEN.has(token) || /^\d.*(system|getline|print|ARG|SYMTAB)/.test(token)) return false;
    position += token.length;
    if (/^[ \t]/.test(token)) continue;
    if (token === '/' && !BEFORE_DIVISION.test(previous)) return false;
    if (token.startsWith('>') && printDepth === brackets.length) return false;
    if (token === 'print' || token === 'printf') printDepth = brackets.length;
    const endsLine = token === '\n' && /^[\w)\]"]/.test(previous);
    if (token === ';' || token === '}' || endsLine) printDepth = undefined;
    if (token === '(') brackets.push(previous);
    const closesCondition = token === ')' && /^(if|while|for)$/.test(brackets.pop() ?? '');
    // After a condition, a slash starts an expression in some awks and divides in others.
    previous = closesCondition ? 'in' : token;
  }
  return true;
}

export function checkAwk(call: ProgramCall, { operands: [program, ...files] }: Parsed): Verdict | undefined {
  if (!program || !isLiteral(program) || !onlyPrints(program.text)) {
    runEmbeddedCommands(call);
    return write('The `awk` program may write a file, open another or run a command.');
  }
  if (files.some((file) => file.text.startsWith('/inet')))
    return write('`awk` would open a network connection.');
  return checkOpeningAll(files, call.directories);
}
