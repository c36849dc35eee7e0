import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import { type Command, parse } from 'unbash';
import { literal, texts } from '../../devices/policy/shell/call';
import { parseOptions } from '../../devices/policy/shell/options';

const FOLLOW = /^(?:-[a-zA-Z\d]*f[a-zA-Z\d]*|--follow(?:=.*)?)$/;

type Test = (args: string[]) => boolean;
const having =
  (option: RegExp): Test =>
  (args) =>
    args.some((arg) => option.test(arg));
const lacking =
  (option: RegExp): Test =>
  (args) =>
    !having(option)(args);
const both =
  (first: Test, second: Test): Test =>
  (args) =>
    first(args) && second(args);
/** `vmstat 1` goes on for ever, and `vmstat 1 5` does not. */
const hasIntervalOnly: Test = (args) => args.filter((arg) => /^\d+$/.test(arg)).length === 1;

/** For each group of programs: whether these arguments make it run until it is interrupted. */
const ENDLESS: [string, Test][] = [
  ['ping ping4 ping6 arping', lacking(/^-[a-zA-Z\d]*[cwV]\d*$/)],
  ['fping', having(/^(?:-l|--loop)$/)],
  ['tcpdump', lacking(/^-[a-zA-Z]*[crDdL]\d*$/)],
  ['tail', both(having(/^(?:-[a-zA-Z\d]*[fF][a-zA-Z\d]*|--follow(?:=.*)?)$/), lacking(/^--pid/))],
  ['journalctl', having(/^(?:-[abeklmqrx]*f\w*|--follow)$/)],
  ['dmesg', having(/^(?:-[a-zA-Z]*[wW][a-zA-Z]*|--follow(?:-new)?)$/)],
  ['watch', () => true],
  ['top', lacking(/^-[a-zA-Z]*n\d*$/)],
  ['vmstat iostat mpstat pidstat sar', hasIntervalOnly],
  ['free', both(having(/^(?:-[a-z]*s\d*|--seconds.*)$/), lacking(/^(?:-[a-z]*c\d*|--count.*)$/))],
  ['ip bridge udevadm nft', having(/^monitor$/)],
  ['conntrack ss', having(/^(?:-E|--events?)$/)],
  ['docker podman kubectl crictl', both(having(/^logs$/), having(FOLLOW))],
  ['docker podman', both(having(/^(?:stats|events)$/), lacking(/^--(?:no-stream|until.*|stream=false)$/))],
  ['kubectl', having(/^(?:-w|--watch(?:-only)?)$/)],
];

/** Programs that run another, each with its options that take a value. `timeout` is left out, as it sets an end. */
const WRAPPERS = new Map([
  ['sudo', '-u -g -p --user --group'],
  ['env', '-u'],
  ['nice', '-n'],
  ['ionice', '-c -n'],
  ['stdbuf', '-i -o -e'],
  ['nsenter', '-t --target'],
  ['busybox', ''],
]);
const SHELLS = /^(?:ba|da)?sh$/;

/** One command often goes to many nodes, and parsing a long one takes milliseconds. */
const recent = new LRUCache<string, string[]>({
  max: 100,
  memoMethod: (command) => [...new Set(commandsIn(parse(command)).map(wordsOf).flatMap(endlessIn))],
});

/** The programs in a Linux command that would never end by themselves, such as `ping` with no count. */
export function endlessPrograms(command: string): string[] {
  return recent.memo(command);
}

function commandsIn(node: unknown): Command[] {
  if (typeof node !== 'object' || node === null) return [];
  return 'type' in node && node.type === 'Command'
    ? [node as Command]
    : Object.values(node).flatMap(commandsIn);
}

function wordsOf({ name, args }: Command): string[] {
  return [name, ...args].map((word) => (word?.type === 'Word' ? word.value : ''));
}

function endlessIn([path = '', ...args]: string[]): string[] {
  const name = posix.basename(path);
  if (ENDLESS.some(([names, test]) => names.split(' ').includes(name) && test(args))) return [name];
  if (SHELLS.test(name)) return endlessPrograms(args.find((arg) => !arg.startsWith('-')) ?? '');
  // As in `ip netns exec blue ping`, `ip vrf exec mgmt ping` and `docker exec web tail`.
  if (/^(?:ip|docker|podman|kubectl)$/.test(name) && args.includes('exec')) {
    return endlessIn(
      operandsOf(args.slice(args.indexOf('exec') + 1), '-n -c -u')
        .slice(1)
        .filter((arg) => arg !== '--'),
    );
  }
  const values = WRAPPERS.get(name);
  return values === undefined
    ? []
    : endlessIn(
        operandsOf(
          args.filter((arg) => !/^\w+=/.test(arg)),
          values,
        ),
      );
}

/** The first argument that is not an option, and all that follow it. */
function operandsOf(args: string[], values: string): string[] {
  return texts(parseOptions(args.map(literal), { values }, 0).operands);
}
