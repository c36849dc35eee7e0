import type { ReplyOf } from '../../api/types';
import type { MapNode, NetworkMap } from '../topology/layout';
import { type MapMark, markOfLink } from '../topology/marks';

export type PathReport = ReplyOf<'check-path'>;
export type Hop = PathReport['forward']['hops'][number];

const WORST_LAST: MapMark['tone'][] = ['info', 'good', 'warn', 'bad'];

function hopsOf({ forward, back }: PathReport): Hop[] {
  return [...forward.hops, ...back.hops];
}

/** The map shows the last mark of a node or a link, so the worst come last. */
export function marksOf(report: PathReport): MapMark[] {
  const marks = hopsOf(report).flatMap(({ node, next, problem, unknown, drops }): MapMark[] => [
    { node, tone: problem ? 'bad' : unknown ? 'warn' : 'good', note: problem ?? unknown },
    ...(next
      ? [{ node, peer: next, tone: problem ? 'bad' : drops ? 'warn' : 'good', note: drops } as const]
      : []),
  ]);
  return marks.sort((one, other) => WORST_LAST.indexOf(one.tone) - WORST_LAST.indexOf(other.tone));
}

/** Adds the path's nodes and links that LLDP and CDP did not find. */
export function withPath(map: NetworkMap, report: PathReport): NetworkMap {
  const hops = hopsOf(report);
  const nodes = new Map(map.nodes.map((node) => [node.id, node]));
  for (const { nodeId: id, node: name } of hops) {
    const added: MapNode = { id, name, status: 'unknown', outside: false, x: null, y: null, note: '' };
    nodes.set(id, nodes.get(id) ?? added);
  }
  const whole = { ...map, nodes: [...nodes.values()], links: [...map.links] };
  for (const { nodeId, node, out = null, next } of hops) {
    const far = whole.nodes.find(({ name }) => name === next);
    const mark: MapMark = { node, peer: next, tone: 'info' };
    if (far && !whole.links.some((link) => markOfLink([mark], whole, link)))
      whole.links.push({
        from: { nodeId, name: node, port: out },
        to: { nodeId: far.id, name: far.name, port: null },
      });
  }
  return whole;
}
