import { type Arg, isLiteral, literal, type ProgramCall, texts } from '../../../devices/policy/shell/call';
import { findOption, isOption, listed, parseOptions } from '../../../devices/policy/shell/options';
import {
  checkWriting,
  isDisk,
  isSystemPath,
  isVitalFile,
  resolveAll,
} from '../../../devices/policy/shell/paths';
import { byName, matchVerb } from '../../../devices/policy/shell/program';
import { dangerous, quote, type Verdict } from '../../../devices/policy/verdict';

/** Says what a call destroys, as the rest of a sentence, or nothing if it is an ordinary change. */
type Danger = (call: ProgramCall) => string | undefined;

const STOPS_HOST = 'reboots or stops the host';
const ERASES_DISK = 'erases a disk or its partitions';
const ERASES_DATA = 'destroys stored data for good';

const operandsOf = ({ args }: ProgramCall): Arg[] => args.filter((arg) => !isOption(arg));
const given = ({ args }: ProgramCall, options: string): boolean =>
  findOption(args, {}, options) !== undefined;

const always =
  (effect: string): Danger =>
  () =>
    effect;
const withOption =
  (options: string, effect: string): Danger =>
  (call) =>
    given(call, options) ? effect : undefined;
const unlessOption =
  (options: string, effect: string): Danger =>
  (call) =>
    given(call, options) ? undefined : effect;

/** The subcommand may follow the values of options, so it is looked for from every operand on. */
function withVerb(verbs: string, effect: string): Danger {
  return (call) => {
    const operands = operandsOf(call);
    const starts = operands.slice(0, 8).keys();
    return [...starts].some((start) => matchVerb(verbs, operands.slice(start))) ? effect : undefined;
  };
}

function removes(call: ProgramCall): string | undefined {
  const recursive = given(call, '-r -R --recursive');
  const target = operandsOf(call).find(
    (arg) =>
      isVitalFile(arg, call.directories) ||
      ((recursive || arg.text.endsWith('*')) && isSystemPath(arg, call.directories)),
  );
  return target && `deletes ${quote(target.text)}, which the host cannot do without`;
}

function moves(call: ProgramCall): string | undefined {
  const sources = given(call, '-t --target-directory') ? [] : operandsOf(call).slice(0, -1);
  const source = sources.find(
    (arg) => isSystemPath(arg, call.directories) || isVitalFile(arg, call.directories),
  );
  return source && `moves ${quote(source.text)}, which the host cannot do without`;
}

function changesOwnership(call: ProgramCall): string | undefined {
  const target = operandsOf(call).find(
    (arg) => isSystemPath(arg, call.directories) && !/^\/(srv|opt|var\/l..\/)/.test(arg.text),
  );
  if (!target || !(given(call, '-R --recursive') || target.text === '/')) return undefined;
  return `changes access to everything under ${quote(target.text)}, which cannot be undone`;
}

function overwrites(targets: (call: ProgramCall) => Arg[]): Danger {
  return (call) => {
    const appends = call.name === 'tee' && given(call, '-a --append');
    const target = targets(call).find(
      (arg) => checkWriting(arg, call.directories, appends)?.class === 'dangerous',
    );
    return target && `overwrites ${quote(target.text)}, which can stop the host or leave it unusable`;
  };
}

/** Restoring /etc/passwd from a copy is a repair; only emptying it, or writing over a disk, is blocked. */
function copyTargets(call: ProgramCall): Arg[] {
  const operands = operandsOf(call);
  const empties = /^\/dev\//.test(operands[0]?.text ?? '');
  return operands.slice(-1).filter((target) => empties || isDisk(target, call.directories));
}

const assigned =
  (key: string) =>
  (call: ProgramCall): Arg[] =>
    call.args
      .filter(({ text }) => text.startsWith(key))
      .map((arg) => ({ ...arg, text: arg.text.slice(key.length) }));

function killsEverything({ args }: ProgramCall): string | undefined {
  const words = texts(args);
  const targets = words.slice(listed('-s -n', words[0] ?? '') ? 2 : Number(words[0]?.startsWith('-')));
  if (targets.includes('-1')) return 'kills every process';
  const reloads = words.some((word) => /^-?(SIG)?HUP$|^-[01]$/.test(word));
  return targets.includes('1') && !reloads ? 'kills the init process' : undefined;
}

function dropsData({ args, input }: ProgramCall): string | undefined {
  const statements = [...texts(args), input?.text ?? ''].join(' ');
  const drops =
    /\bdrop\s+(database|schema|keyspace|table)\b|\btruncate\s+\w|\bdropDatabase\b|\bflush(all|db)\b/i;
  return drops.test(statements) ? ERASES_DATA : undefined;
}

function mirrorsOver(call: ProgramCall): string | undefined {
  const target = parseOptions(call.args, {}).operands.at(-1) ?? literal('');
  const deletes = call.args.some(({ text }) => text.startsWith('--del'));
  return deletes && isSystemPath(target, call.directories)
    ? `deletes files all over ${quote(target.text)}`
    : undefined;
}

const POWER =
  'reboot|poweroff|halt|kexec|soft-reboot|suspend|hibernate|hybrid-sleep|rescue|emergency|shutdown';
const POWER_TARGETS = `${POWER}|ctrl-alt-del|runlevel0|runlevel1|runlevel6`.replaceAll('|', '.target|');

function changesPowerState({ args }: ProgramCall): string | undefined {
  const { operands } = parseOptions(args, { values: '-H -M --host --machine --message --when --job-mode' });
  const units = `${POWER_TARGETS}.target|systemd-reboot*|systemd-poweroff*|systemd-halt*`;
  return matchVerb(`${POWER}, isolate ${POWER}, start|restart|isolate ${units}`, operands)
    ? STOPS_HOST
    : undefined;
}

/** A file system made in a plain file, such as a swap file, erases no disk. */
function formats(call: ProgramCall): string | undefined {
  const operands = operandsOf(call);
  const onDevice = operands.some(
    (arg) => !isLiteral(arg) || resolveAll(arg, call.directories).some((path) => path.startsWith('/dev/')),
  );
  return onDevice ? ERASES_DISK : undefined;
}

const DANGERS = byName<Danger>({
  'reboot halt poweroff killall5 pm-suspend pm-hibernate': always(STOPS_HOST),
  shutdown: unlessOption('-c -k --show', STOPS_HOST),
  'init telinit': withVerb('0|1|6|s|S', STOPS_HOST),
  kexec: unlessOption('-l -u -p --load --unload', STOPS_HOST),
  'systemctl loginctl': changesPowerState,
  ipmitool: withVerb('power off|cycle|reset|soft|diag', STOPS_HOST),
  kill: killsEverything,
  'pkill killall': withVerb('systemd|init $', 'kills the init process'),
  'mkfs mke2fs mkswap mkdosfs mkntfs blkdiscard sg_format': formats,
  wipefs: (call) =>
    given(call, '-n --no-act') ? undefined : withOption('-a -o --all --offset', ERASES_DISK)(call),
  sgdisk: withOption('-Z -z -o -d --zap --zap-all --clear --delete', ERASES_DISK),
  sfdisk: (call) => (call.input || given(call, '--delete') ? ERASES_DISK : undefined),
  'fdisk gdisk': ({ input }) => (input ? ERASES_DISK : undefined),
  parted: withVerb('mklabel|mktable|rm', ERASES_DISK),
  badblocks: withOption('-w', ERASES_DISK),
  hdparm: withOption(
    '--security-erase --security-erase-enhanced --trim-sector-ranges --write-sector',
    ERASES_DISK,
  ),
  nvme: withVerb('format|sanitize|delete-ns|write-zeroes', ERASES_DISK),
  cryptsetup: withVerb('luksFormat|erase|luksErase', ERASES_DISK),
  mdadm: withOption('--zero-superblock --create -C', ERASES_DISK),
  'lvremove vgremove pvremove dropdb pg_dropcluster': always(ERASES_DATA),
  lvm: withVerb('lvremove|vgremove|pvremove', ERASES_DATA),
  zpool: withVerb('destroy|labelclear', ERASES_DATA),
  zfs: (call) =>
    call.args.some(({ text }) => text.includes('@')) ? undefined : withVerb('destroy', ERASES_DATA)(call),
  ceph: withVerb('osd pool delete|rm, fs rm', ERASES_DATA),
  mysqladmin: withVerb('drop', ERASES_DATA),
  'mysql mariadb psql sqlite3 mongo mongosh cqlsh clickhouse-client redis-cli valkey-cli': dropsData,
  kubeadm: withVerb('reset', "erases the node's cluster configuration"),
  'rm unlink': removes,
  mv: moves,
  rsync: mirrorsOver,
  'chmod chown chgrp': changesOwnership,
  'dd dcfldd': overwrites(assigned('of=')),
  'tee shred truncate wipe': overwrites(operandsOf),
  'cp ddrescue': overwrites(copyTargets),
});

export function findDanger(call: ProgramCall): Verdict | undefined {
  const effect = DANGERS.get(call.name.replace(/^mkfs\..*/, 'mkfs'))?.(call);
  return effect ? dangerous(`${quote(call.name)} ${effect}.`) : undefined;
}
