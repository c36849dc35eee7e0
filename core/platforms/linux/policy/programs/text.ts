import { isLiteral, literal, type ProgramCall, texts } from '../../../../devices/policy/shell/call';
import { hasOption, optionValues, type Parsed } from '../../../../devices/policy/shell/options';
import { checkOpeningAll, excludesKeys } from '../../../../devices/policy/shell/paths';
import type { Program, Programs } from '../../../../devices/policy/shell/program';
import { quote, type Verdict, write } from '../../../../devices/policy/verdict';
import { checkAwk } from '../awk';
import { checkSed } from '../sed';

const SEARCH_VALUES = `-e -f -m -A -B -C --regexp --file --max-count --include --exclude --exclude-dir --context
  --after-context --before-context`;
const NAMES_ONLY = '-l -L -c -q --files-with-matches --files-without-match --count --quiet';

/** The first operand of a search is its pattern. A search that prints no lines cannot show a key. */
function search(isRecursive: boolean, namesOnly: string): Program['check'] {
  return (call, parsed) => {
    const patternGiven = hasOption(parsed, '-e -f --regexp --file');
    const files = parsed.operands.filter((arg, index) => patternGiven || index > 0 || arg.kind === 'glob');
    const patternFiles = optionValues(parsed, '-f --file');
    const recursive = isRecursive || parsed.options.some(({ name }) => /^-([rRd]|-rec|-der|-dir)/.test(name));
    const included = texts(optionValues(parsed, '--include'));
    const skipsKeys = included.length > 0 && included.every(excludesKeys) && !hasOption(parsed, '--exclude');
    const showsTree = recursive && !skipsKeys && !hasOption(parsed, namesOnly);
    const searched = files.length === 0 && recursive && !(isRecursive && call.input) ? [literal('.')] : files;
    return checkOpeningAll([...searched, ...patternFiles], call.directories, showsTree);
  };
}

/** A filter such as `.key` is not a file. */
function checkJq(call: ProgramCall, { operands }: Parsed): Verdict | undefined {
  const files = operands.filter((arg) => !isLiteral(arg) || !/^\.[^/]*$|[|(]/.test(arg.text));
  return checkOpeningAll(files, call.directories);
}

function checkPrintf({ args }: ProgramCall): Verdict | undefined {
  const format = args.find(({ text }) => text !== '--');
  if (!format || (isLiteral(format) && !/^-v|%[^a-zA-Z%]{0,20}[hlLjzt]{0,2}n/.test(format.text)))
    return undefined;
  return write('This `printf` can set a variable, which can change what later commands do.');
}

/** `-v` evaluates an array index, so nothing may be able to become `-v` and a word after it. */
function checkTest({ name, args }: ProgramCall): Verdict | undefined {
  const risky = args.some((arg, index) => {
    if (arg.kind !== 'unknown') return arg.text === '-v';
    const next = args[index + 1];
    return !arg.quoted || (next !== undefined && !/^(\]|[=!]=?|-\w+)$/.test(next.text));
  });
  return risky
    ? write(`${quote(name)} can be made to run commands by \`-v\` or by a value that is not known.`)
    : undefined;
}

const grep: Program = {
  values: `${SEARCH_VALUES} -d -D`,
  opensNoFiles: true,
  heavy: 'on-system-paths',
  check: search(false, NAMES_ONLY),
};

export const text: Programs = {
  'echo true false : seq expr basename dirname tr yes sleep exit break continue factor cal numfmt uuidgen help':
    {
      inert: true,
    },
  'cat tac nl rev fold fmt expand unexpand paste join comm cmp od hexdump strings base64 base32 zcat bzcat xzcat':
    {},
  'zstdcat lz4cat pr column col zdiff bc': {},
  'head tail': { values: '-n -c --lines --bytes' },
  cut: { values: '-d -f -c -b' },
  'wc md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum sum': {
    inert: true,
    writes: '--files0-from',
  },
  'grep egrep fgrep zgrep zegrep zfgrep bzgrep xzgrep zstdgrep': grep,
  rg: {
    ...grep,
    values: `${SEARCH_VALUES} -g -t -T -r -E -M -j --glob --type`,
    flags: '--pretty',
    writes: '--pre --hostname-bin',
    check: search(true, '-l -c -q --files --files-with-matches --count'),
  },
  diff: { values: '-U -C -I -x', recursive: true },
  sort: { values: '-k -t -S -T', writes: '-o --output --compress-program --files0-from' },
  uniq: { values: '-f -s -w', maxOperands: 1 },
  shuf: { values: '-n -i', writes: '-o --output' },
  xxd: { values: '-l -s -c -g', writes: '-r', maxOperands: 1 },
  iconv: { values: '-f -t', writes: '-o --output' },
  tee: { operands: /^\/dev\/(null|stdout|stderr)$/ },
  'less more zless zmore': {
    flags: '-N -S -R -r -F -X -n -i -I -E -e -f -M -m -s',
    values: '-p',
    strict: true,
    operands: /^([^+]|\+[FG\d]+$)/,
  },
  jq: { opensNoFiles: true, check: checkJq },
  yq: { values: '-o -p -I', flags: '-r -P -C -M', strict: true, operands: /^(?!.*(load|eval\W|system))/s },
  xmllint: { flags: '--format --noout', values: '--xpath', strict: true, operands: /^[^:]*$/ },
  sed: {
    flags: '-n -E -r -s -u -z --quiet --silent --regexp-extended --posix --null-data',
    values: '-e --expression',
    writes: '-i --in-place',
    strict: true,
    opensNoFiles: true,
    check: checkSed,
  },
  'awk gawk mawk nawk': {
    values: '-F -v --field-separator --assign',
    strict: true,
    opensNoFiles: true,
    check: checkAwk,
  },
  printf: { inert: true, check: checkPrintf },
  'test [': { inert: true, check: checkTest },
  set: { flags: '-e -u -x -o', strict: true, operands: /^(pipefail|errexit|nounset|xtrace)$/ },
};
