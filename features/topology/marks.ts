import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { findNodes, objectRef } from '../../core/estate/objects';
import { defineFunction } from '../../engine/gate/operation';

const mark = z.object({
  node: objectRef,
  peer: objectRef.optional().describe('Marks the link from node to this one instead'),
  tone: z.enum(['info', 'good', 'warn', 'bad']).default('info'),
  note: z.string().max(200).optional(),
});

/** A highlight on a node or a link, which names the nodes. It lives in the map's address, and is not stored. */
export interface MapMark extends z.output<typeof mark> {
  node: string;
  peer?: string;
}

/** A web server refuses a much longer address. */
const MAX_LINK_LENGTH = 8000;

export function mapLink(marks: MapMark[]): string {
  return `/map?${new URLSearchParams({ marks: JSON.stringify(marks) })}`;
}

export const showOnMap = defineFunction({
  name: 'show-on-map',
  description:
    'Highlight nodes and links on the map, with short notes. In the console, the user gets a link to it.',
  input: z.object({ marks: z.array(mark).min(1).max(40) }),
  right: 'use-assistant',
  notEvidence: true,
  effect: {
    usually: 'read',
    async assess({ db, actor }, { marks }) {
      const nodes = await findNodes(
        db,
        actor,
        marks.flatMap(({ node, peer }) => [node, peer ?? node]),
      );
      return {
        effect: 'read',
        targets: [...new Map(nodes.map(({ id, name }) => [id, { id, name }])).values()],
      };
    },
  },
  async handler({ db, actor, redact }, { marks }) {
    const named: MapMark[] = [];
    for (const { node, peer, tone, note } of marks) {
      const [near, far] = await findNodes(db, actor, peer === undefined ? [node] : [node, peer]);
      // The link is encoded, so the gate could not find a secret in it.
      named.push({ node: near?.name ?? '', peer: far?.name, tone, note: note && (await redact(note)) });
    }
    const link = mapLink(named);
    if (link.length > MAX_LINK_LENGTH) throw new Refusal('too-large', 'Use fewer marks or shorter notes');
    return link;
  },
});
