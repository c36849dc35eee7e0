import { type Arg, literal, texts } from '../shell/call';
import { hasOption, optionValues, type Parsed, parseOptions } from '../shell/options';
import { byName } from '../shell/program';
import { type ContentSecrecy, encoded, stripped } from './content';
import { findsOnlyPlainSettings, mentionsSecret, namesIn, namesSecret } from './names';

/** What a text tool prints. `read` gives the content of some files, or of its input if there are none. */
type Filter = (args: Arg[], read: (files: Arg[], recursive?: boolean) => ContentSecrecy) => ContentSecrecy;

/** What is left of a text when only the lines that match a pattern are kept. */
export function searched(content: ContentSecrecy, pattern: string): ContentSecrecy {
  if (content === 'bare') return content;
  if (content === 'log') {
    const settings = pattern.match(/[\w-]{1,80}(?="?[=:])/g) ?? [];
    return settings.some(namesSecret) ? 'named' : content;
  }
  // Words with spaces between them are a message, such as "Failed password".
  const isMessage = content !== 'named' && /^[a-z]+( [a-z]+)+ ?$/i.test(pattern);
  if (mentionsSecret(pattern) && !isMessage && (content || !/community/i.test(pattern))) return 'named';
  return findsOnlyPlainSettings(pattern) ? undefined : content;
}

/** The script that is given by an option, or else by the first operand, and the files that remain. */
function scriptAndFiles(parsed: Parsed, options: string, separator: string): [string, Arg[]] {
  const given = optionValues(parsed, options);
  if (given.length > 0) return [texts(given).join(separator), parsed.operands];
  return [parsed.operands[0]?.text ?? '', parsed.operands.slice(1)];
}

const grep: Filter = (args, read) => {
  const parsed = parseOptions(args, { values: '-e -f -m -A -B -C -g --regexp --include --exclude' });
  if (hasOption(parsed, '-c -l -L -q --count --files-with-matches --files-without-match --quiet'))
    return undefined;
  const [pattern, files] = scriptAndFiles(parsed, '-e --regexp', '|');
  const content = read(files, hasOption(parsed, '-r -R --recursive'));
  if (hasOption(parsed, '-v --invert-match')) return content;
  const showsOtherLines = parsed.options.some(({ name }) => /^-([ABCz\d]|-.*context)/.test(name));
  if (showsOtherLines && content === 'named') return hasOption(parsed, '-o') ? 'bare' : content;
  if (!hasOption(parsed, '-o --only-matching')) return searched(content, pattern);

  const leftOut = /\(\?<=(.*?)\)/.exec(pattern)?.[1] ?? /^(.*)\\K/.exec(pattern)?.[1];
  if (leftOut) return stripped(searched(content, leftOut));
  // A match that is only a name, or that begins with the name, leaves no value on its own.
  const keepsName = /^\^(\[\^=\]|\[[A-Za-z\d_-]+\]|\\w)[*+]=?$|^\^?[A-Za-z_]{3}/.test(pattern);
  return keepsName ? searched(content, pattern) : stripped(content);
};

const cut: Filter = (args, read) => {
  const parsed = parseOptions(args, { values: '-d -f -c -b --delimiter --fields --characters --bytes' });
  const content = read(parsed.operands);
  if (hasOption(parsed, '--complement')) return stripped(content);
  const fields = texts(optionValues(parsed, '-f --fields')).join();
  const columns = texts(optionValues(parsed, '-c -b --characters --bytes')).join();
  // The start of a line holds the name.
  return /^1(-\d*)?$/.test(fields) || /^1?-\d*$/.test(columns) ? content : stripped(content);
};

const awk: Filter = (args, read) => {
  const [program, files] = scriptAndFiles(parseOptions(args, { values: '-F -v' }), '-e', '\n');
  if (program.includes('ENVIRON'))
    return mentionsSecret(program) ? 'bare' : stripped(/ENVIRON\["/.test(program) ? read(files) : 'named');
  const [, condition = '', action = ''] = /^([^{]*)(.*)$/s.exec(program) ?? [];
  const pattern = /^\s*(?:\$[01] *(?:~|==) *)?[/"](.*)[/"]\s*$/.exec(condition)?.[1];
  const isOneRule = action.split('{').length <= 2;
  const selects = pattern && (isOneRule || mentionsSecret(pattern));
  const content = selects ? searched(read(files), pattern) : read(files);
  const takesApart = /\$(?![01]\b)|sub(str)?\s*\(|split|match|\$[01]\s*=[^=]|[RF]S\s*=/.test(action);
  return takesApart ? stripped(content) : content;
};

const SUBSTITUTION = /s([/|#,@%:!])((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1/g;
/** These drop a value, a comment or blanks, and leave each name where it is. */
const KEEPS_NAME =
  /^(=|:|#|\\s\*#| \*#)\.\*\$?$|^\^?( |\\s|\\t|\\r|\[\[:(space|blank):\]\]|export |#)[*+]?\$?$/;

const sed: Filter = (args, read) => {
  const parsed = parseOptions(args, { values: '-e --expression' });
  if (parsed.options.some(({ name }) => /^(-i|--in-place)$/.test(name))) return undefined;
  const [script, files] = scriptAndFiles(parsed, '-e --expression', '\n');
  const substitutions = [...script.slice(0, 2000).matchAll(SUBSTITUTION)];
  const patterns = substitutions.map(([, , pattern = '']) => pattern);
  const address = /^\/(.*?)\/(?![,!])/.exec(script)?.[1];
  const selector =
    address ?? (patterns.length === 1 ? patterns[0]?.replace(/(\\?\(|\.\*).*/, '') : undefined);
  const selects = hasOption(parsed, '-n --quiet') && selector && !script.includes(';');
  const content = selects ? searched(read(files), selector) : read(files);
  if (/(^|[;\n{])\s*y\W/.test(script)) return encoded(content);
  if (patterns.every((pattern) => KEEPS_NAME.test(pattern))) return content;
  return stripped(
    patterns.some(mentionsSecret) && content !== 'log' && content !== 'bare' ? 'named' : content,
  );
};

const tr: Filter = (args, read) => {
  const [from = '', to] = texts(parseOptions(args, {}).operands);
  const onlyLineEnds = /^(\\(0+|[rn])|["'])+$/.test(from) && (to === undefined || to === '\\n');
  return onlyLineEnds || (from === ' ' && to === undefined) ? read([]) : encoded(read([]));
};

/** What a query such as `.database.password` or `//password` picks from a document. */
function picked(content: ContentSecrecy, query: string): ContentSecrecy {
  if (/\|?\s*\b(keys|keys_unsorted|length|type)\s*$/.test(query)) return undefined;
  if (/@base(64|32)\b|explode/.test(query)) return encoded(content);
  const paths = query.split(/[,|+]|\}\s*\{|\)/).map((path) => namesIn(path).at(-1) ?? '');
  // In a document that is not known to hold settings, `auth` is more often a service or a check.
  if (paths.some((name) => namesSecret(name) && (content || name !== 'auth')) || content === 'bare')
    return 'bare';
  if (/^\s*\.?\s*$/.test(query)) return content;
  if (/\.Env\b[[\]]*\s*$/.test(query)) return 'named';
  const last = namesIn(query).at(-1);
  if (last && findsOnlyPlainSettings(last) && !/[,+]/.test(query)) return undefined;
  return stripped(content);
}

const jq: Filter = (args, read) => {
  const [query, files] = scriptAndFiles(parseOptions(args, { values: '-o -p -I' }), '--xpath', '');
  const content = read(files);
  return picked(/\$ENV|\benv\b\s*($|[.|[])/.test(query) ? (content ?? 'named') : content, query);
};

const xmllint: Filter = (args, read) => {
  const parsed = parseOptions(args, { values: '--xpath' });
  return picked(read(parsed.operands), texts(optionValues(parsed, '--xpath')).join());
};

const headOrTail: Filter = (args, read) => {
  const parsed = parseOptions(args, { values: '-n -c --lines --bytes' });
  return hasOption(parsed, '-c --bytes') ? stripped(read(parsed.operands)) : read(parsed.operands);
};

function wholeFiles(change: (content: ContentSecrecy) => ContentSecrecy, values?: string): Filter {
  return (args, read) => change(read(parseOptions(args, { values }).operands));
}

const compressor: Filter = (args, read) => {
  const parsed = parseOptions(args, {});
  if (parsed.operands.length > 0 && !hasOption(parsed, '-c --stdout')) return undefined;
  return hasOption(parsed, '-d --decompress') ? read(parsed.operands) : encoded(read(parsed.operands));
};

const dd: Filter = (args, read) => {
  if (args.some(({ text }) => text.startsWith('of='))) return undefined;
  const files = texts(args).filter((text) => text.startsWith('if='));
  return stripped(read(files.map((text) => literal(text.slice(3)))));
};

const openssl: Filter = (args, read) => {
  if (!/^(base64|enc)$/.test(args[0]?.text ?? '')) return undefined;
  const parsed = parseOptions(args, { wholeWords: true, values: '-in -out' });
  return hasOption(parsed, '-out') ? undefined : encoded(read(optionValues(parsed, '-in')));
};

const copy: Filter = (args, read) =>
  /^\/dev\/(std|tty|fd)/.test(args.at(-1)?.text ?? '') ? read(args.slice(0, -1)) : undefined;

export const FILTERS = byName<Filter>({
  'cat tac nl sort uniq shuf strings less more zcat bzcat xzcat zless diff comm expand vi vim view nano':
    wholeFiles((content) => content, '-k -S -T'),
  'paste join column fmt pr fold': wholeFiles(stripped, '-d -s -w'),
  'base64 base32 basenc xxd od hexdump hd rev iconv uuencode cmp': wholeFiles(encoded, '-w -l -s -f -t -e'),
  'gzip bzip2 xz zstd': compressor,
  'head tail': headOrTail,
  'grep egrep fgrep zgrep rg': grep,
  'awk gawk mawk nawk': awk,
  'jq yq': jq,
  'wc md5sum sha1sum sha256sum sha512sum cksum test [ true false read': () => undefined,
  cp: copy,
  cut,
  sed,
  tr,
  xmllint,
  dd,
  openssl,
});
