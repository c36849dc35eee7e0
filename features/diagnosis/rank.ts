import { z } from 'zod';
import { id } from '../../core/common/schemas';
import { pluralize, shorten } from '../../core/common/text';
import { causeKind } from '../../engine/loop/causes';
import type { Snapshot } from '../snapshots';
import { CHECKS } from './checks';
import type { Evidence } from './checks/check';
import { WEIGHT } from './checks/difference';
import { type Finding, portTopics, topic, topicsOn } from './finding';
import { groupBy, isRouter } from './network';

const MAX_EFFECTS = 2;
/** Of one check on one node. A node's findings are compared in pairs, so thousands would take minutes. */
const MAX_FINDINGS = 300;
/** An oddity of this weight needs nothing more than to lie where the symptom is. */
const STRONG_ODDITY = 60;
/** Only a finding with this score can explain an effect. */
const EXPLAINS_FROM = 40;

export const suspect = z.object({
  nodeId: id,
  node: z.string(),
  component: z.string(),
  kind: causeKind,
  summary: z.string(),
  isFault: z
    .boolean()
    .describe('Something is wrong in the state of the node. Otherwise it has only changed, or is unusual'),
  score: z.int().describe('From 0 to 100. It orders the suspects, and is not a probability'),
  effects: z.array(z.string()).optional().describe('What else was seen that this would explain'),
});
export type Suspect = z.output<typeof suspect>;

interface Scored extends Finding {
  score: number;
  effects: string[];
  isFault?: boolean;
}

/** Where the symptom is: the topics and the nodes that its traffic touches. */
interface Scene {
  topics: Set<string>;
  nodes: Set<Snapshot>;
}

function sceneOf({ symptom, network }: Evidence): Scene {
  const hops = symptom.flows.flatMap(({ forward, back }) => [...forward, ...back]);
  const ends = [...symptom.nodes, ...hops.filter(({ arrived }) => arrived).map(({ node }) => node)];
  const ownPorts = [...symptom.nodes].flatMap((node) =>
    network
      .portsOf(node)
      .filter(({ name }) => !isRouter(node) || hops.length === 0 || symptom.words.has(name.toLowerCase())),
  );
  return {
    topics: new Set([
      ...hops.flatMap(topicsOn),
      ...portTopics(...ownPorts),
      ...ends.map(topic.services),
      ...symptom.addresses.map(topic.address),
      ...(symptom.kinds.has('dhcp') ? [topic.dhcp] : []),
    ]),
    nodes: new Set([...symptom.nodes, ...hops.map(({ node }) => node)]),
  };
}

/** A topic that is one interface or one address, and not all of a node's sessions or programs. */
function isExact(name: string): boolean {
  return name.startsWith('port ') || name.startsWith('address ');
}

function sharedTopics(one: Finding, other: Finding): string[] {
  return one.topics.filter((name) => other.topics.includes(name));
}

/** Undefined for an oddity that nothing supports. `signs` are the faults and effects that share a topic with it. */
function scoreOf(
  finding: Finding,
  signs: Finding[],
  scene: Scene,
  { symptom }: Evidence,
): number | undefined {
  const { role, weight, kind, node, topics } = finding;
  if (weight <= WEIGHT.harmless) return weight;
  const isAtScene = topics.some((name) => scene.topics.has(name));
  const isOnNode = scene.nodes.has(node);
  const isWorded = symptom.kinds.has(kind);
  const effects = signs.filter((sign) => sign.role === 'effect');
  if (role === 'oddity' && effects.length === 0) {
    const isPointedTo = (isAtScene && weight >= STRONG_ODDITY) || ((isAtScene || isOnNode) && isWorded);
    // The symptom's service may depend on a server that the symptom does not name.
    const isOnServer = symptom.flows.length > 0 && topics.includes(topic.services(node));
    if (!isPointedTo) return isOnServer && weight >= STRONG_ODDITY ? weight - 25 : undefined;
  }
  const nearness = isAtScene ? 12 : isOnNode ? 7 : 0;
  const closeness = (found: Finding[]): number =>
    found.some((sign) => sharedTopics(finding, sign).some(isExact)) ? 1 : found.length > 0 ? 0.6 : 0;
  const support = role === 'change' ? 22 * closeness(signs) : role === 'effect' ? 0 : 6 * closeness(effects);
  const bonus = nearness + support + (isWorded ? 6 : 0);
  return weight + (weight < WEIGHT.possible ? bonus / 2 : bonus) - (role === 'oddity' ? 6 : 0);
}

function isSameCause(one: Finding, other: Finding): boolean {
  if (one.node !== other.node || one.kind !== other.kind) return false;
  const isChangeOfIt = [one, other].some(
    ({ role, weight }) => role === 'change' && weight >= WEIGHT.possible,
  );
  return one.component === other.component || (isChangeOfIt && sharedTopics(one, other).some(isExact));
}

/** Joins the findings about one thing. A fault that a change made is far more likely than either alone. */
function merged(scored: Scored[]): Scored[] {
  const groups: Scored[][] = [];
  for (const own of groupBy(scored, ({ node }) => [node]).values()) {
    const start = groups.length;
    for (const finding of own) {
      const group = groups.slice(start).find(([first]) => first && isSameCause(first, finding));
      if (group) group.push(finding);
      else groups.push([finding]);
    }
  }
  return groups.flatMap((group) => {
    const changes = group.filter(({ role }) => role === 'change');
    const state =
      group.find(({ role }) => role !== 'change' && role !== 'effect') ??
      group.find(({ role }) => role === 'effect');
    const [best] = group;
    if (!best) return [];
    const shown = [state, ...changes.slice(0, state ? 1 : 2)].flatMap((one) => one?.summary ?? []);
    const rest = changes.length - shown.length + (state ? 1 : 0);
    const isConfirmed = state && changes.some(({ weight }) => weight >= WEIGHT.possible);
    return {
      ...(state ?? best),
      summary: [...shown, ...(rest > 0 ? [`${pluralize(rest, 'more change')} there.`] : [])].join(' '),
      isFault: group.some(({ role }) => role === undefined || role === 'effect'),
      topics: group.flatMap(({ topics }) => topics),
      role: group.every(({ role }) => role === 'effect') ? 'effect' : undefined,
      score: best.score + (isConfirmed ? 18 : 0),
    };
  });
}

function byScore(findings: Scored[]): Scored[] {
  return findings.sort((one, other) => other.score - one.score);
}

/** Each effect goes to the best cause that shares a topic with it. One that nothing explains stays a suspect. */
function folded(findings: Scored[]): Scored[] {
  const causes = findings.filter(({ role }) => role !== 'effect');
  const unexplained = findings.filter((effect) => {
    if (effect.role !== 'effect') return false;
    const cause = causes.find((one) => one.score >= EXPLAINS_FROM && sharedTopics(one, effect).length > 0);
    cause?.effects.push(`${effect.node.node}: ${shorten(effect.summary, 120)}`);
    if (cause && cause.score <= effect.score) cause.score = effect.score + 1;
    return !cause;
  });
  return byScore([...causes, ...unexplained]);
}

function toSuspect({ node, component, kind, summary, score, effects, isFault = false }: Scored): Suspect {
  const more = effects.length - MAX_EFFECTS;
  const listed = [...effects.slice(0, MAX_EFFECTS), ...(more > 0 ? [`${more} more`] : [])];
  return {
    nodeId: node.nodeId,
    node: node.node,
    component: shorten(component, 120),
    kind,
    summary: shorten(summary, 400),
    isFault,
    score: Math.round(Math.min(score, 100)),
    ...(listed.length > 0 && { effects: listed }),
  };
}

function bounded(findings: Finding[]): Finding[] {
  if (findings.length <= MAX_FINDINGS) return findings;
  const heaviestFirst = findings.toSorted((one, other) => other.weight - one.weight);
  return [...groupBy(heaviestFirst, ({ node }) => [node]).values()].flatMap((own) =>
    own.slice(0, MAX_FINDINGS),
  );
}

/** Runs every check, and ranks what they find. Changes that have nothing to do with a symptom or a fault are no suspects by themselves. */
export function rankSuspects(evidence: Evidence, checks = CHECKS): Suspect[] {
  const findings = checks.flatMap((check) => bounded([...check(evidence)]));
  const signs = groupBy(
    findings.filter(({ role }) => role === undefined || role === 'effect'),
    ({ topics }) => topics,
  );
  const scene = sceneOf(evidence);
  const scored = findings.flatMap((finding): Scored[] => {
    const related = finding.topics
      .flatMap((name) => signs.get(name) ?? [])
      .filter((sign) => sign !== finding);
    const score = scoreOf(finding, related, scene, evidence);
    return score === undefined ? [] : [{ ...finding, score, effects: [] }];
  });
  const ranked = folded(byScore(merged(byScore(scored))));
  if (!ranked.some(({ score }) => score >= WEIGHT.possible - 6)) return [];
  return ranked.filter(({ score }) => score > WEIGHT.harmless).map(toSuspect);
}
