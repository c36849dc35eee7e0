import type { MapMark } from '../../../../features/topology/marks';
import type { MapLink, NetworkMap } from './layout';

export type { MapMark };

const TONES: unknown[] = ['info', 'good', 'warn', 'bad'] satisfies MapMark['tone'][];

function isMark(given: Partial<Record<keyof MapMark, unknown>> | null): given is MapMark {
  const { node, tone, peer = '', note = '' } = given ?? {};
  return TONES.includes(tone) && [node, peer, note].every((text) => typeof text === 'string');
}

/** The marks in the page's address. Anyone can write an address, so what is not a mark is ignored. */
export function parseMarks(param: string): MapMark[] {
  try {
    return JSON.parse(param).filter(isMark);
  } catch {
    return [];
  }
}

export function markOfNode(marks: MapMark[], name: string): MapMark | undefined {
  return marks.findLast(({ node, peer }) => node === name && !peer);
}

export function markOfLink(
  marks: MapMark[],
  { nodes }: NetworkMap,
  { from, to }: MapLink,
): MapMark | undefined {
  if (marks.length === 0) return undefined;
  const [a, b] = [from, to].map((end) => nodes.find(({ id }) => id === end.nodeId)?.name);
  return marks.findLast(
    ({ node, peer }) => peer && ((node === a && peer === b) || (node === b && peer === a)),
  );
}
