import { shorten } from '../../../core/common/text';
import { describeChange, type StateChange } from '../../snapshots';
import { compare, peerGroups } from '../compare';
import { type Finding, topic } from '../finding';
import { groupBy, isRouter } from '../network';
import type { Evidence } from './check';
import { WEIGHT } from './difference';
import { meaningOf } from './meaning';

/** The parts whose states are worth a finding. The other states are judged as they are now. */
const TELLING_STATES = ['listeners', 'units', 'daemons', 'mounts', 'certificates'];

/** One change for each fact, and none for a fact that is as it was. */
function netChanges(changes: StateChange[]): StateChange[] {
  const byFact = groupBy(changes, ({ nodeId, part, component, key }) => [
    JSON.stringify([nodeId, part, component, key]),
  ]);
  return [...byFact.values()].flatMap((steps) => {
    const [first, last] = [steps[0], steps.at(-1)];
    if (!first || !last) return [];
    // Something that came and went, or was taken away and put back, is no longer a difference.
    return first.before === last.after ? [] : { ...last, before: first.before };
  });
}

export function* checkChanges(evidence: Evidence): Iterable<Finding> {
  const nodes = new Map(evidence.network.nodes.map((node) => [node.nodeId, node]));
  for (const change of netChanges(evidence.changes)) {
    const node = nodes.get(change.nodeId);
    if (
      !node ||
      change.key === 'more' ||
      (change.nature === 'state' && !TELLING_STATES.includes(change.part))
    )
      continue;
    const meaning = meaningOf(change, node, evidence);
    if (!meaning) continue;
    const when = `seen at ${change.firstSeenAt.toISOString().slice(0, 16)}Z`;
    const summary = `Changed ${shorten(describeChange(change), 200)} (${[when, change.by?.summary].filter(Boolean).join(', ')}).`;
    yield { ...meaning, node, summary, role: 'change' };
  }
}

/** Files that were written within this time of /etc/hostname came with the node. */
const SETUP_MS = 5000;

/** A file's time shows an edit that no earlier snapshot can. */
export function* checkFileTimes(evidence: Evidence): Iterable<Finding> {
  const { network, changes, since } = evidence;
  for (const node of network.nodes) {
    const setUpAt = Date.parse(node.files?.find(({ path }) => path === '/etc/hostname')?.modifiedAt ?? '');
    for (const { path, hash, modifiedAt = '' } of node.files ?? []) {
      const time = Date.parse(modifiedAt);
      if (!hash || !(time > since.getTime() && time > setUpAt + SETUP_MS)) continue;
      if (changes.some(({ nodeId, component }) => nodeId === node.nodeId && component === path)) continue;
      const meaning = meaningOf(
        { part: 'files', component: path, key: 'content', before: '', after: hash },
        node,
        evidence,
      );
      if (!meaning || meaning.weight < WEIGHT.possible) continue;
      const summary = `${path} was written at ${modifiedAt}.`;
      yield { ...meaning, node, summary, weight: meaning.weight - 6, role: 'change' };
    }
  }
}

/** What one node alone has or lacks among its peers. This stands in for history where there is none. */
export function* checkOddOnes(evidence: Evidence): Iterable<Finding> {
  for (const peers of peerGroups(evidence.network.nodes).filter(({ length }) => length > 2)) {
    for (const {
      part,
      trait,
      usual,
      odd: [odd, another],
    } of compare(peers)) {
      if (!odd || another || usual === undefined || ['interfaces', 'packages', 'system'].includes(part))
        continue;
      const { node, trait: own } = odd;
      const { component, key } = own ?? trait;
      const difference = { part, component, key, before: usual, after: own?.value ?? null };
      const meaning = meaningOf(difference, node, evidence);
      if (!meaning || meaning.weight < WEIGHT.possible || (part === 'files' && usual === null)) continue;
      const what = own
        ? `"${`${component} ${key}`.trim()}" is ${shorten(own.value, 40)}`
        : `It lacks "${trait.name}"`;
      const theirs =
        own && usual !== null ? `have ${shorten(usual, 40)}` : own ? 'do not have it' : 'all have it';
      const summary = `${what}, but its ${peers.length - 1} peers ${theirs}.`;
      const isTelling =
        part === 'listeners' ||
        meaning.kind === 'permissions' ||
        (part === 'firewall' && meaning.weight >= WEIGHT.likely);
      if (part === 'firewall' && !isRouter(node)) meaning.topics.push(topic.services(node));
      yield { ...meaning, node, summary, weight: isTelling ? 60 : meaning.weight, role: 'oddity' };
    }
  }
}
