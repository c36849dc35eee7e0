import { pluralize } from '../../core/common/text';
import type { Target } from '../../engine/gate/operation';
import { type Entry, joinEntries } from './abridge';
import { differences } from './differences';
import { comparableLines, withoutVolatile } from './volatile';

/** `nonzero` is a read that finished with an exit status other than 0. It counts as a normal answer. */
const HEADINGS = {
  unreached: 'No answer from',
  failed: 'Failed on',
  nonzero: 'Non-zero exit status on',
  ok: 'Output of',
};
type Status = keyof typeof HEADINGS;

export interface NodeResult {
  target: Target;
  status: Status;
  text: string;
}

interface Group {
  status: Status;
  text: string;
  /** The text without what differs on every node. */
  general: string;
  names: string[];
}

const LEGEND = {
  '<node>': "stands for a node's own name",
  '<age>': 'is a time that was not compared',
  '<n>': 'is a counter that was not compared',
};

const NAMES_OF_MAJORITY = 5;
/** The preview of a long result always keeps this many characters from its start. */
const SURELY_SEEN = 4500;
/** The parts that make the same error differ between nodes: the address, the port and the credential id. */
const SOCKET = /(?<=\bat )\S+:\d+|(?<=\bE[A-Z_]{4,20} )[\w.:%-]+$/g;
const CREDENTIAL_ID = /(?<=\/credentials\/)\d+/g;

interface Options {
  nameAll?: boolean;
  /** The command of a read. With it, ages and counters are ignored. */
  command?: string;
}

export function summariseResults(results: NodeResult[], options?: Options): string {
  return joinEntries(entriesOf(results, options));
}

/**
 * Returns one entry for each distinct output. Failures and small groups come first, with all their node names. The
 * largest successful group names only a few nodes, unless `nameAll` is set. Outputs that are much like it are shown as
 * their differences from it.
 */
export function entriesOf(results: NodeResult[], { nameAll = false, command }: Options = {}): Entry[] {
  const rank = ({ status }: Group): number => Object.keys(HEADINGS).indexOf(status);
  const groups = group(results, command).sort((a, b) => rank(a) - rank(b) || a.names.length - b.names.length);
  const common = groups.findLast(({ status }) => status === 'ok');
  const entries = groups.map((one): Entry => {
    const { status, names, text } = one;
    const listed =
      one === common && names.length > NAMES_OF_MAJORITY && !nameAll
        ? `${names.slice(0, NAMES_OF_MAJORITY).join(', ')} and all not named above`
        : names.join(', ');
    const diff = common && one !== common && status === 'ok' ? differences(common, one) : undefined;
    const like = diff === undefined ? '' : `\nAs on ${common?.names[0]}, except:`;
    return { heading: `## ${heading(status, names)}: ${listed}${like}`, body: diff ?? text };
  });

  const problems = groups.filter(({ status }) => status !== 'ok').length;
  const mayBeCut = problems > 1 && joinEntries(entries.slice(0, problems)).length > SURELY_SEEN;
  const overview = [totals(results, groups), ...(mayBeCut ? listNodeNames(results) : [])];
  return [...overview.map((line) => ({ heading: line })), ...entries];
}

function heading(status: Status, names: string[]): string {
  return `${HEADINGS[status]} ${pluralize(names.length, 'node')}`;
}

function namesWith(results: NodeResult[], status: Status): string[] {
  return results.filter((result) => result.status === status).map(({ target }) => target.name);
}

function totals(results: NodeResult[], groups: Group[]): string {
  const count = (status: Status): number => namesWith(results, status).length;
  const legend = Object.entries(LEGEND)
    .flatMap(([token, meaning]) =>
      groups.some(({ text }) => text.includes(token)) ? ` ${token} ${meaning}.` : [],
    )
    .join('');
  const answered =
    count('nonzero') > 0
      ? `${count('ok') + count('nonzero')} answered (${count('nonzero')} with a non-zero exit status)`
      : `${count('ok')} succeeded`;
  return (
    `${pluralize(results.length, 'node')}: ${answered}, ${count('failed')} failed, ` +
    `${count('unreached')} gave no answer. ${pluralize(groups.length, 'distinct result')}.${legend}`
  );
}

/**
 * Lists the nodes with a problem before long outputs can push them out of the preview. The shortest list goes first.
 */
function listNodeNames(results: NodeResult[]): string[] {
  return (['unreached', 'failed', 'nonzero'] as const)
    .map((status) => ({ status, names: namesWith(results, status) }))
    .filter(({ names }) => names.length > 0)
    .sort((a, b) => a.names.length - b.names.length)
    .map(({ status, names }) => `${heading(status, names)} in all: ${names.join(', ')}`);
}

function group(results: NodeResult[], command?: string): Group[] {
  const steady = results.map((result) =>
    command && result.status === 'ok' ? withoutVolatile(command, result.text) : result.text,
  );
  const repeats = new Map<string, number>();
  for (const text of steady) repeats.set(text, (repeats.get(text) ?? 0) + 1);

  const groups = new Map<string, Group>();
  for (const [index, { status, text, target }] of results.entries()) {
    const own = steady[index] ?? text;
    // If other nodes print the same text, the node's name is part of the answer, as in `ntp server core1` on core1.
    const general =
      status !== 'unreached' && repeats.get(own) !== 1 ? own : generalised({ target, status, text: own });
    const key = `${status} ${comparableLines(general).join('\n')}`;
    const known = groups.get(key);
    if (known) {
      known.names.push(target.name);
      if (known.text !== text) known.text = general;
    } else {
      groups.set(key, { status, text, general, names: [target.name] });
    }
  }
  return [...groups.values()];
}

/** Replaces the parts of the text that differ on every node. A node's name inside a longer name is not replaced. */
function generalised({ target, status, text }: NodeResult): string {
  const withoutAddresses =
    status === 'unreached' ? text.replace(SOCKET, '<address>').replace(CREDENTIAL_ID, '<id>') : text;
  return withoutAddresses.replaceAll(target.name, (name, start: number) => {
    const after = withoutAddresses.slice(start + name.length, start + name.length + 2);
    const standsAlone = !/[\w.-]/.test(withoutAddresses.charAt(start - 1)) && !/^([\w-]|\.\d)/.test(after);
    return standsAlone ? '<node>' : name;
  });
}
