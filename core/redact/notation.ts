import { abbreviationsOf } from '../common/abbreviations';

/**
 * The notation of secret patterns: a regular expression that ignores case, in which a space is any run of
 * blanks, parentheses only group, `(?<secret>…)` marks what to hide, and these names stand for their parts.
 * A keyword such as `<sec[ret]>` may be abbreviated, and is written as in the command policy's tables.
 * A repeat is bounded if anything after it can fail to match, which keeps the time linear.
 */
const QUOTED = String.raw`"(?:[^"\\]|\\.){0,8192}"|'[^']{0,8192}'`;
const PARTS: Record<string, string> = {
  ' ': String.raw`[ \t\xa0]{1,80}`,
  /** Optional blanks. */
  '<_>': String.raw`[ \t\xa0]{0,80}`,
  /** The start of a statement: indented, commented out, in a diff, after grep's prefix or after a prompt. */
  '<start>': String.raw`^(?:[\w-]{0,80}[./][\w./-]{1,200}:(?:\d+:)?|\d{1,9}[:\t-]|[\w@.()/-]{1,80}[#>])?\s{0,80}(?:[-+<>!#;]\s{0,80})?`,
  /** The end of a statement, or the start of a comment on it. */
  '<end>': String.raw`(?=\s{0,80}(?:;|$|\s[!#]))`,
  '<word>': String.raw`(?:"[^"]{0,200}"|\S{1,200})`,
  /** Any further words of the same statement, as few as possible. */
  '<words>': String.raw`(?:\s{1,8}[^\s|;]{1,120}){0,16}?`,
  /** The digit that Cisco-like platforms use to say how the next word is encrypted. */
  '<type>': String.raw`(?:(?:\d|10|8a)\s+(?=\S))?`,
  /** One word or quoted string. */
  '<secret>': String.raw`(${QUOTED}|\S{1,8192})`,
  /** The same in a shell command or a file whose statements end in a semicolon. */
  '<argument>': String.raw`(${QUOTED}|[^\s;][^\s;"'\x60]{0,8192})`,
  /** A secret that is typed in clear may hold spaces. It ends before a comment. */
  '<phrase>': String.raw`((?:${QUOTED})(?=\s|$)|\S{1,8192}(?: {1,8}[^\s!#]\S{0,200}){0,32}?)`,
  /** All the rest of the line. */
  '<rest>': String.raw`((?:${QUOTED})(?=[\s;,]|$)|\S(?:.*\S)?)`,
};

const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\(\?<secret>|\((?!\?)|<[\w-]+(?:\[[\w-]+\])?>| /g;
/** V8 runs out of stack on `x{8,}` over megabytes, but not on `x{8}x*`. */
const OPEN_REPEAT = /(\[[^[\]]+\]|\\\w)\{(\d+),\}/g;

export function compilePattern(pattern: string, flags = ''): RegExp {
  const source = pattern.replace(OPEN_REPEAT, '$1{$2}$1*').replace(TOKEN, (token) => {
    if (token === '(?<secret>') return '(';
    if (token === '(') return '(?:';
    if (token.endsWith(']>')) return `(?:${abbreviationsOf(token.slice(1, -1)).reverse().join('|')})`;
    return PARTS[token] ?? token;
  });
  return new RegExp(source, `i${flags}`);
}

export interface RedactionRule {
  /** Lower-case texts, separated by `|`. The patterns are tried only on lines that contain one of them. */
  hints: string;
  /** A further test that a line must pass, where many costly patterns share a common hint. */
  needs?: string;
  patterns: string[];
  /** For wording that prose shares with configuration: says whether this value is a secret. */
  accept?: (value: string, onNetworkDevice: boolean) => boolean;
}

/** Lines that are secret because of a line above them. */
interface Section extends Omit<RedactionRule, 'needs'> {
  opens: string;
  /** The section lasts while lines match this; without it, while they are indented below the opening line. */
  lasts?: string;
}

export interface RedactionTopic {
  rules: RedactionRule[];
  sections?: Section[];
}

/** Patterns are written raw, so that a backslash is typed once. */
export const r = String.raw;
