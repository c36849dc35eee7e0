import { MAX_ITEMS } from '../../../devices/policy/limits';
import { stripped } from '../../../devices/policy/secrets/content';
import {
  type Arg,
  isLiteral,
  literal,
  type ProgramCall,
  texts,
  UNKNOWN,
} from '../../../devices/policy/shell/call';
import {
  hasOption,
  listed,
  optionValues,
  parseOptions,
  type Syntax,
} from '../../../devices/policy/shell/options';
import { byName } from '../../../devices/policy/shell/program';
import {
  checkOwnWords,
  prefix,
  viaShell,
  type Wrapper,
  writingWrapper,
} from '../../../devices/policy/shell/wrapping';
import { quote, read, type Verdict, write } from '../../../devices/policy/verdict';
import { words } from '../../../devices/policy/wildcard';
import { policy as frrPolicy } from '../../frr/policy';
import { runEmbeddedCommands } from './embedded';
import { classifyFind } from './find';
import { DOCKER, KUBECTL } from './programs/containers';

function shell(call: ProgramCall): Verdict {
  const syntax = { flags: '-c -e -u -x -l --login --norc --noprofile', values: '-o' };
  const parsed = parseOptions(call.args, syntax, 0);
  const [script] = parsed.operands;
  if (script && hasOption(parsed, '-c')) {
    call.runScript(script);
    const plain = optionValues(parsed, '-o').every(({ text }) => listed('pipefail errexit nounset', text));
    if (plain && listed('sh bash dash ash', call.name))
      return checkOwnWords(call, syntax, parsed, parsed.operands);
  } else if (!script && call.input?.text) call.runScript(literal(call.input.text));
  return write(`${quote(call.name)} runs a script that cannot be inspected.`);
}

function switchUser(call: ProgramCall): Verdict | undefined {
  const syntax = { flags: '-l --login', values: '-c --command -u --user' };
  const parsed = parseOptions(call.args, syntax);
  if (hasOption(parsed, '-u --user')) return prefix(syntax)(call);
  const scripts = optionValues(parsed, '-c --command');
  for (const script of scripts) call.runScript(script);
  const users = parsed.operands.filter(({ text }) => text !== '-');
  return scripts.length > 0 && users.length <= 1 ? checkOwnWords(call, syntax, parsed, []) : undefined;
}

/** What xargs may add to its command. Split at spaces, the tail of a file name could be anything. */
function itemsFor({ input }: ProgramCall, splits: boolean): Arg[] {
  if (!input?.items)
    return [
      ...words(input?.text ?? '')
        .slice(0, MAX_ITEMS)
        .map(literal),
      { ...UNKNOWN, content: input?.content },
    ];
  const tails: Arg[] = splits && input.items[0]?.kind === 'glob' ? [{ text: '*.found', kind: 'glob' }] : [];
  return [...input.items, ...tails];
}

function xargs(call: ProgramCall): Verdict {
  const syntax = {
    flags: '-0 -r -t -x --null --no-run-if-empty --verbose',
    values: '-I -n -L -P -d -s -E -a --max-args --max-procs --delimiter',
    writes: '-a',
  };
  const parsed = parseOptions(call.args, syntax, 0);
  const mark = optionValues(parsed, '-I').at(-1)?.text;
  const items = hasOption(parsed, '-d --delimiter')
    ? [UNKNOWN]
    : itemsFor(call, !hasOption(parsed, '-0 --null'));
  const command = parsed.operands.flatMap((arg): Arg[] => {
    if (!mark || !arg.text.includes(mark)) return [arg];
    if (arg.text === mark) return items;
    const plain = isLiteral(arg) && items.every(({ kind }) => kind === 'token');
    return [{ text: arg.text.replaceAll(mark, '*'), kind: plain ? 'token' : 'unknown' }];
  });
  // A later -n or -L cancels -I, and the input is then appended after all.
  const appends = !mark || hasOption(parsed, '-n -L --max-args');
  if (command.length > 0) call.run(appends ? [...command, ...items] : command);
  return checkOwnWords(call, syntax, parsed, parsed.operands);
}

/** `docker exec` and its like: the command inside is classified as it would be on the host. */
function containerExec(global: Syntax): Wrapper {
  const syntax = {
    flags: '-i -t -T -q --interactive --tty --stdin --quiet',
    values: '-u --user -c --container -n --namespace --context -f --file',
  };
  return (call) => {
    const verbs = texts(parseOptions(call.args, global).operands.slice(0, 2));
    const depth = listed('compose container', verbs[0] ?? '') ? 1 : 0;
    if (verbs[depth] !== 'exec') return undefined;
    const parsed = parseOptions(call.args, syntax, depth + 2);
    const command = parsed.operands.slice(depth + 2);
    call.run(command);
    return checkOwnWords(call, syntax, parsed, command);
  };
}

function ipNetnsExec(call: ProgramCall): Verdict | undefined {
  if (!/^(netns|vrf) exec$/.test(texts(call.args.slice(0, 2)).join(' '))) return undefined;
  return prefix({}, 3)(call);
}

function vtysh(call: ProgramCall): Verdict {
  const syntax = {
    flags: '-E --echo -n --noerror -u --user',
    values: '-c --command -d --daemon -N --pathspace',
  };
  const parsed = parseOptions(call.args, syntax);
  const commands = texts(optionValues(parsed, '-c --command'));
  if (commands.length === 0) return write('`vtysh` without `-c` opens a session or applies a configuration.');
  call.runCli('frr', frrPolicy, commands.join('\n'));
  return checkOwnWords(call, syntax, parsed, []);
}

function changeDirectory(call: ProgramCall): Verdict {
  const [directory = literal('~')] = parseOptions(call.args, {}).operands;
  call.enter(directory);
  return read('`cd` changes nothing on the host.');
}

function setVariables(call: ProgramCall): Verdict {
  const syntax = call.name === 'read' ? { flags: '-r', values: '-d -n -t' } : {};
  const parsed = parseOptions(call.args, syntax, 0);
  for (const arg of parsed.operands) {
    const [name = '', value] = arg.text.split(/=(.*)/s);
    // With several names, `read` splits each line among them.
    const content = arg === parsed.operands[0] ? call.input?.content : stripped(call.input?.content);
    call.assign(name, value === undefined ? { ...UNKNOWN, content } : { ...arg, text: value });
  }
  return checkOwnWords(call, syntax, parsed, parsed.operands);
}

function sudo(call: ProgramCall): Verdict | undefined {
  const syntax = {
    flags: '-n -E -H -S -k -i --non-interactive --set-home --stdin --login',
    values: '-u -g -p --user --group --prompt',
  };
  const parsed = parseOptions(call.args, syntax, 0);
  if (hasOption(parsed, '-l --list')) return undefined;
  if (hasOption(parsed, '-i --login') && parsed.operands.some(({ text }) => /\$\w/.test(text))) {
    call.report(
      write('With `-i`, `sudo` expands variables once more, so the command is only known when it runs.'),
    );
  }
  return prefix(syntax)(call);
}

function interpreter(call: ProgramCall): undefined {
  runEmbeddedCommands(call);
}

export const WRAPPERS = byName<Wrapper>({
  'sudo doas': sudo,
  env: prefix({ flags: '-i --ignore-environment', values: '-u --unset' }),
  'python python3 perl ruby node php': interpreter,
  'command builtin exec': (call) =>
    /^-p?[vV]$/.test(call.args[0]?.text ?? '') ? undefined : prefix({ flags: '-p' })(call),
  busybox: prefix({}),
  time: prefix({ flags: '-p -v --verbose --portability', values: '-f -o --format', writes: '-o' }),
  timeout: prefix({ flags: '-v --foreground --preserve-status', values: '-s -k --signal --kill-after' }, 1),
  nice: prefix({ flags: '-0 -1 -2 -3 -4 -5 -6 -7 -8 -9', values: '-n --adjustment' }),
  ionice: prefix({ flags: '-t', values: '-c -n --class --classdata' }),
  stdbuf: prefix({ values: '-i -o -e --input --output --error' }),
  nsenter: prefix({
    flags: '-n -m -u -i -p -a --net --mount --uts --ipc --pid --all',
    values: '-t --target',
  }),
  watch: viaShell({
    flags: '-d -t -g -e -c -b -p --differences --no-title --color',
    values: '-n --interval',
  }),
  'sh bash dash ash zsh ksh': shell,
  'su runuser': switchUser,
  xargs,
  find: classifyFind,
  vtysh,
  ip: ipNetnsExec,
  'docker podman nerdctl docker-compose': containerExec(DOCKER),
  'kubectl oc': containerExec(KUBECTL),
  'cd pushd': changeDirectory,
  'read export': setVariables,
  eval: writingWrapper('runs text as a command', viaShell({})),
  'nohup setsid systemd-run pkexec unshare strace ltrace': writingWrapper(
    'starts or attaches to a process in a way that can outlast or disturb it',
    prefix({ values: '-u -p -o -e --unit --user' }),
  ),
  'chroot flock chrt': writingWrapper('runs a command in a changed setting', prefix({ values: '-w' }, 1)),
  'at batch': writingWrapper('schedules a command', (call) => shell({ ...call, args: [] })),
  ssh: writingWrapper(
    'runs commands on another host, outside the rights and records kept for that node',
    viaShell({ values: '-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w' }, 1),
  ),
});
