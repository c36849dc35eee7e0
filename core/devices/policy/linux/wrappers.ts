import { quote, read, type Verdict, write } from '../verdict';
import { type Arg, type Call, isLiteral, literal, texts, UNKNOWN } from './call';
import { judgeFind } from './find';
import { has, listed, type Parsed, parseOptions, type Syntax, valuesOf } from './options';
import { byName } from './program';
import { DOCKER, KUBECTL } from './programs/containers';

/** Hands on what a program runs and returns the verdict on the program itself, or nothing if it runs nothing. */
type Wrapper = (call: Call) => Verdict | undefined;

const handsOn = ({ name }: Call): Verdict => read(`${quote(name)} only runs the command after it.`);
const joined = (args: Arg[]): Arg => ({
  text: texts(args).join(' '),
  kind: args.every(isLiteral) ? 'literal' : 'unknown',
});

/** Passes a wrapper whose own words, which end where `command` starts, are all known to be harmless. */
function checkOwnWords(call: Call, syntax: Syntax, { options }: Parsed, command: Arg[]): Verdict {
  const stranger = options.find(({ name }) => !listed(syntax.flags, name) && !listed(syntax.values, name));
  if (stranger) return write(`${quote(call.name)} is not known to be harmless with ${quote(stranger.name)}.`);
  if (call.args.slice(0, call.args.length - command.length).every(isLiteral)) return handsOn(call);
  return write(`What ${quote(call.name)} runs depends on an argument that is only known when it runs.`);
}

function runWithVariables(call: Call, command: Arg[]): void {
  const start = command.findIndex((arg) => !/^\w+=/.test(arg.text));
  for (const arg of start < 0 ? command : command.slice(0, start)) {
    const [name = '', ...value] = arg.text.split('=');
    call.assign(name, { ...arg, text: value.join('=') });
    if (!isLiteral(arg)) call.report(write(`The value given to ${quote(name)} could split into a command.`));
  }
  if (start >= 0) call.run(command.slice(start));
}

/** A program that runs the rest of its arguments, after `skip` operands of its own. */
function prefix(syntax: Syntax, skip = 0): Wrapper {
  return (call) => {
    const parsed = parseOptions(call.args, syntax, 0);
    const command = parsed.operands.slice(skip);
    if (command.length === 0) return undefined;
    runWithVariables(call, command);
    return checkOwnWords(call, syntax, parsed, command);
  };
}

/** A wrapper that is a write in itself. What it runs is still judged, as that may be dangerous. */
function changing(effect: string, wrapper: Wrapper): Wrapper {
  return (call) => {
    wrapper(call);
    return write(`${quote(call.name)} ${effect}.`);
  };
}

/** A program that joins its operands into a line for a shell. */
function viaShell(syntax: Syntax, skip = 0): Wrapper {
  return (call) => {
    const parsed = parseOptions(call.args, syntax, skip);
    const command = parsed.operands.slice(skip);
    if (command.length === 0) return undefined;
    call.runScript(joined(command));
    return checkOwnWords(call, syntax, parsed, command);
  };
}

function shell(call: Call): Verdict {
  const syntax = { flags: '-c -e -u -x -l --login --norc --noprofile', values: '-o' };
  const parsed = parseOptions(call.args, syntax, 0);
  const [script] = parsed.operands;
  if (script && has(parsed, '-c')) {
    call.runScript(script);
    const plain = valuesOf(parsed, '-o').every(({ text }) => listed('pipefail errexit nounset', text));
    if (plain && listed('sh bash dash ash', call.name))
      return checkOwnWords(call, syntax, parsed, parsed.operands);
  } else if (!script && call.input?.text) call.runScript(literal(call.input.text));
  return write(`${quote(call.name)} runs a script that cannot be inspected.`);
}

function switchUser(call: Call): Verdict | undefined {
  const syntax = { flags: '-l --login', values: '-c --command -u --user' };
  const parsed = parseOptions(call.args, syntax);
  if (has(parsed, '-u --user')) return prefix(syntax)(call);
  const scripts = valuesOf(parsed, '-c --command');
  for (const script of scripts) call.runScript(script);
  const users = parsed.operands.filter(({ text }) => text !== '-');
  return scripts.length > 0 && users.length <= 1 ? checkOwnWords(call, syntax, parsed, []) : undefined;
}

function xargs(call: Call): Verdict {
  const syntax = {
    flags: '-0 -r -t -x --null --no-run-if-empty --verbose',
    values: '-I -n -L -P -d -s -E --max-args --max-procs --delimiter',
  };
  const parsed = parseOptions(call.args, syntax, 0);
  const marks = texts(valuesOf(parsed, '-I'));
  const command = parsed.operands.map(
    (arg): Arg => (marks.some((mark) => arg.text.includes(mark)) ? { ...arg, kind: 'unknown' } : arg),
  );
  // A later -n or -L cancels -I, and the input is then appended after all.
  const appends = marks.length === 0 || has(parsed, '-n -L --max-args');
  if (command.length > 0) call.run(appends ? [...command, UNKNOWN] : command);
  return checkOwnWords(call, syntax, parsed, command);
}

/** `docker exec` and its like: the command inside is judged as it would be on the host. */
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

function ipNetnsExec(call: Call): Verdict | undefined {
  if (!/^(netns|vrf) exec$/.test(texts(call.args.slice(0, 2)).join(' '))) return undefined;
  return prefix({}, 3)(call);
}

function vtysh(call: Call): Verdict {
  const syntax = { flags: '-E --echo -u --user', values: '-c --command -d --daemon -N --pathspace' };
  const parsed = parseOptions(call.args, syntax);
  const commands = texts(valuesOf(parsed, '-c --command'));
  if (commands.length === 0) return write('`vtysh` without `-c` opens a session or applies a configuration.');
  call.runVtysh(commands.join('\n'));
  return checkOwnWords(call, syntax, parsed, []);
}

function changeDirectory(call: Call): Verdict {
  const [directory = literal('~')] = parseOptions(call.args, {}).operands;
  call.enter(directory);
  return read('`cd` changes nothing on the host.');
}

function setVariables(call: Call): Verdict {
  const syntax = call.name === 'read' ? { flags: '-r', values: '-d -n -t' } : {};
  const parsed = parseOptions(call.args, syntax, 0);
  for (const arg of parsed.operands) {
    const [name = '', value] = arg.text.split(/=(.*)/s);
    call.assign(name, value === undefined ? UNKNOWN : { ...arg, text: value });
  }
  return checkOwnWords(call, syntax, parsed, parsed.operands);
}

const sudo = prefix({
  flags: '-n -E -H -S -k -i --non-interactive --set-home --stdin --login',
  values: '-u -g -p --user --group --prompt',
});
const env = prefix({ flags: '-i --ignore-environment', values: '-u --unset' });

export const WRAPPERS = byName<Wrapper>({
  'sudo doas': sudo,
  env,
  'command builtin exec': (call) =>
    /^-p?[vV]$/.test(call.args[0]?.text ?? '') ? undefined : prefix({ flags: '-p' })(call),
  busybox: prefix({}),
  time: prefix({ flags: '-p -v --verbose --portability', values: '-f --format' }),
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
  find: judgeFind,
  vtysh,
  ip: ipNetnsExec,
  'docker podman nerdctl docker-compose': containerExec(DOCKER),
  'kubectl oc': containerExec(KUBECTL),
  'cd pushd': changeDirectory,
  'read export': setVariables,
  eval: changing('runs text as a command', viaShell({})),
  'nohup setsid systemd-run pkexec unshare strace ltrace': changing(
    'starts or attaches to a process in a way that can outlast or disturb it',
    prefix({ values: '-u -p -o -e --unit --user' }),
  ),
  'chroot flock chrt': changing('runs a command in a changed setting', prefix({ values: '-w' }, 1)),
  'at batch': changing('schedules a command', (call) => shell({ ...call, args: [] })),
  ssh: changing(
    'runs commands on another host, outside the rights and records kept for that node',
    viaShell({ values: '-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w' }, 1),
  ),
});
