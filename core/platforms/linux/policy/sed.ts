import { isLiteral, type ProgramCall, texts } from '../../../devices/policy/shell/call';
import { optionValues, type Parsed } from '../../../devices/policy/shell/options';
import { checkOpeningAll } from '../../../devices/policy/shell/paths';
import { type Verdict, write } from '../../../devices/policy/verdict';

/** Reads a sed script from left to right, accepting only the commands that change nothing but its output. */
class SedScript {
  private position = 0;

  constructor(private readonly text: string) {}

  onlyPrints(): boolean {
    for (this.take(/[\s;]*/y); this.position < this.text.length; this.take(/[\s;]*/y)) {
      if (!this.address()) return false;
      if (this.take(/ *, */y) && !this.address()) return false;
      this.take(/[ !]*/y);
      if (!this.command()) return false;
    }
    return true;
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text)?.[0];
    this.position += match?.length ?? 0;
    return match;
  }

  /** Moves past the closing delimiter. In a regular expression, one inside brackets does not close it. */
  private delimited(delimiter: string, isRegex: boolean): boolean {
    for (let char = this.take(/\\.|./y); char !== undefined; char = this.take(/\\.|./y)) {
      if (char === delimiter) return true;
      if (char === '[' && isRegex && !this.take(/\^?\]?(\[:\w+:\]|\[(?![:.=])|[^[\]\n])*\]/y)) return false;
    }
    return false;
  }

  private address(): boolean {
    const opening = this.take(/\/|\\[|#,@%]/y);
    if (opening && !this.delimited(opening.slice(-1), true)) return false;
    this.take(opening ? /[IM]*/y : /[\d$+~]*/y);
    return true;
  }

  private command(): boolean {
    const opening = this.take(/[sy][/|#,@%:!~_=+]/y);
    if (!opening) return this.take(/[{}]|[pPdDnNgGhHxz=]|[qQl] ?\d*|[:btT] ?\w*(?=[;\n]|$)/y) !== undefined;
    const delimiter = opening.slice(1);
    if (!this.delimited(delimiter, opening.startsWith('s')) || !this.delimited(delimiter, false))
      return false;
    return this.take(/[gpiImM\d]* *(?=[;}\n]|$)/y) !== undefined;
  }
}

export function checkSed(call: ProgramCall, parsed: Parsed): Verdict | undefined {
  const given = optionValues(parsed, '-e --expression');
  const scripts = given.length > 0 ? given : parsed.operands.slice(0, 1);
  if (!scripts.every(isLiteral) || !new SedScript(texts(scripts).join('\n')).onlyPrints()) {
    return write('The `sed` script may write a file, open another or run a command.');
  }
  const files = parsed.operands.slice(given.length > 0 ? 0 : 1);
  return checkOpeningAll(files, call.directories);
}
