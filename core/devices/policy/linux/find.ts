import { dangerous, heavyRead, quote, read, type Verdict, write } from '../verdict';
import { type Arg, type Call, isLiteral, literal, texts } from './call';
import { listed } from './options';
import { checkOpening, isSystemPath, namesKey } from './paths';

const RUNS = '-exec -execdir -ok -okdir';
const WRITES = '-delete -fprint -fprint0 -fprintf -fls -files0-from';
const NARROWS = '-name -iname -path -regex -mtime -mmin -atime -ctime -size -newer -empty -user -xtype';
const WIDENS = '-o -or ! -not ,';

/** Splits the commands of `-exec` from find's own tests. */
function split(args: Arg[]): { own: Arg[]; commands: Arg[][] } {
  const own: Arg[] = [];
  const commands: Arg[][] = [];
  let command: Arg[] | undefined;
  for (const arg of args) {
    if (command) {
      if (arg.text === ';' || (arg.text === '+' && command.at(-1)?.text === '{}')) command = undefined;
      else command.push(arg);
      continue;
    }
    own.push(arg);
    if (!listed(RUNS, arg.text)) continue;
    command = [];
    commands.push(command);
  }
  return { own, commands };
}

/** What `{}` stands for: an unknown file if the search could come upon a private key. */
function foundFile(call: Call, root: Arg, tests: string[]): Arg {
  const firstAction = tests.findIndex((test) => listed(RUNS, test));
  const name = tests.find(
    (_, index) => index < firstAction && listed('-name -iname', tests[index - 1] ?? ''),
  );
  const onlyOtherFiles =
    name !== undefined &&
    /^[\w*.-]*\.\w+$/.test(name) &&
    !namesKey(name) &&
    !tests.some((test) => listed(WIDENS, test));
  const risky =
    (name !== undefined && namesKey(name)) || checkOpening(root, call.directories, true) !== undefined;
  return {
    text: `${root.text}/${onlyOtherFiles ? name : '*/*'}`,
    kind: risky && !onlyOtherFiles ? 'unknown' : 'glob',
  };
}

export function judgeFind(call: Call): Verdict {
  const { own, commands } = split(
    call.args.filter((arg, index) => index > 1 || !listed('-H -L -P', arg.text)),
  );
  const firstTest = own.findIndex((arg) => /^[-(!]/.test(arg.text));
  const named = firstTest < 0 ? own : own.slice(0, firstTest);
  const roots = named.length > 0 ? named : [literal('.')];
  const tests = texts(own);
  for (const command of commands) {
    const files = roots.map((root) => foundFile(call, root, tests));
    const fill = (arg: Arg): Arg[] => {
      if (arg.text === '{}') return files;
      return [arg.text.includes('{}') ? { ...arg, kind: 'unknown' } : arg];
    };
    call.run(command.flatMap(fill));
  }
  if (tests.some((test) => listed('-execdir -okdir', test)))
    call.report(write('`find` runs a command inside each directory that it finds.'));
  const system = roots.find((root) => isSystemPath(root, call.directories));
  const deletes =
    tests.includes('-delete') || commands.some(([program]) => /(^|\/)(rm|shred)$/.test(program?.text ?? ''));
  if (system && deletes && !tests.some((test) => listed(NARROWS, test))) {
    return dangerous(`It deletes everything under the system directory ${quote(system.text)}.`);
  }
  const action = tests.find((test) => listed(WRITES, test));
  if (action) return write(`With ${quote(action)}, \`find\` deletes or writes files.`);
  // No action of find has a dot in its name, so `*.log` cannot expand to one.
  const mayBeAction = (arg: Arg): boolean =>
    arg.kind === 'unknown' || (!isLiteral(arg) && /^[-*?][^./]*$/.test(arg.text) && arg.kind === 'glob');
  if (call.args.some(mayBeAction))
    return write('What `find` does depends on an argument that is only known when it runs.');
  if (system && !tests.includes('-maxdepth'))
    return heavyRead(`Searching all of ${quote(system.text)} can load the host.`);
  return read('`find` only lists files.');
}
