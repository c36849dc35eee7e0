import { MAX_ITEMS } from '../../../devices/policy/limits';
import { type Arg, literal, type ProgramCall, texts, UNKNOWN } from '../../../devices/policy/shell/call';
import { listed } from '../../../devices/policy/shell/options';
import { checkOpening, excludesKeys, isSystemPath, namesKey } from '../../../devices/policy/shell/paths';
import { dangerous, heavyRead, quote, read, type Verdict, write } from '../../../devices/policy/verdict';

const RUNS = '-exec -execdir -ok -okdir';
const WRITES = '-delete -fprint -fprint0 -fprintf -fls -files0-from -execdir -okdir';
const NARROWS = '-name -iname -path -regex -mtime -mmin -atime -ctime -size -newer -empty -user -xtype';
const WIDENS = '-o -or ! -not ,';

interface Search {
  roots: Arg[];
  /** Its own tests and actions, without the commands that it runs. */
  tests: string[];
  commands: Arg[][];
}

function parseSearch(args: Arg[]): Search {
  const own: Arg[] = [];
  const commands: Arg[][] = [];
  let command: Arg[] | undefined;
  for (const arg of args) {
    if (command) {
      if (arg.text === ';' || (arg.text === '+' && command.at(-1)?.text === '{}')) command = undefined;
      else command.push(arg);
      continue;
    }
    if (own.length > 0 || !/^-([HLP-]|O\d)$/.test(arg.text)) own.push(arg);
    if (!listed(RUNS, arg.text)) continue;
    command = [];
    commands.push(command);
  }
  const firstTest = own.findIndex((arg) => /^[-(!]/.test(arg.text));
  const roots = firstTest < 0 ? own : own.slice(0, firstTest);
  return { roots: roots.length > 0 ? roots : [literal('.')], tests: texts(own), commands };
}

const uses = ({ tests }: Search, list: string): string | undefined =>
  tests.find((test) => listed(list, test));

/** Globs that stand for the files that a search finds. One of them is a key file if the search could find one. */
function standIns(search: Search, directories: string[]): Arg[] {
  const { roots, tests } = search;
  if (roots.length > MAX_ITEMS) return [UNKNOWN];
  const firstAction = tests.findIndex((test) => listed(`${RUNS} -print -print0`, test));
  const before = firstAction < 0 ? tests : tests.slice(0, firstAction);
  const names = before.filter((_, index) => listed('-name -iname -path', before[index - 1] ?? ''));
  const sparesKeys = names.some(excludesKeys) && !uses(search, WIDENS);
  return roots.flatMap((root) => {
    const risky = !sparesKeys && (names.some(namesKey) || checkOpening(root, directories, true));
    const endings = [uses(search, NARROWS) ? '*.found' : '*', ...(risky ? ['*/*.key'] : [])];
    const kind = root.kind === 'unknown' ? 'unknown' : 'glob';
    return endings.map((ending): Arg => ({ text: `${root.text}/${ending}`, kind }));
  });
}

/** The files whose names a `find` prints, unless it prints anything else. */
export function foundFiles(args: Arg[], directories: string[]): Arg[] | undefined {
  const search = parseSearch(args);
  return uses(search, `${RUNS} -printf -ls`) ? undefined : standIns(search, directories);
}

/** No action has a dot or a slash in its name, so `*.log` cannot expand to one. */
function mayBeAction({ kind, text }: Arg): boolean {
  if (kind === 'token') return /^\**-/.test(text);
  return kind === 'unknown' || (kind === 'glob' && /^[-*?][^./]*$/.test(text));
}

export function classifyFind(call: ProgramCall): Verdict {
  const search = parseSearch(call.args);
  const files = standIns(search, call.directories);
  const fill = (arg: Arg): Arg[] => {
    if (arg.text === '{}') return files;
    return [arg.text.includes('{}') ? { ...arg, kind: 'unknown' } : arg];
  };
  for (const command of search.commands) call.run(command.flatMap(fill));

  const system = search.roots.find((root) => isSystemPath(root, call.directories));
  if (system && uses(search, '-delete') && !uses(search, NARROWS)) {
    return dangerous(`It deletes everything under the system directory ${quote(system.text)}.`);
  }
  const action = uses(search, WRITES);
  if (action) return write(`With ${quote(action)}, \`find\` can delete or change files.`);
  if (call.args.some(mayBeAction)) {
    return write('What `find` does depends on an argument that is only known when it runs.');
  }
  if (system && !uses(search, '-maxdepth'))
    return heavyRead(`Searching all of ${quote(system.text)} can load the host.`);
  return read('`find` only lists files.');
}
