import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import { objectRef, selectNodes } from '../../core/estate/objects';
import { defineFunction } from '../../engine/gate/operation';
import { compare, peerKey } from './compare';
import { commonest } from './network';
import { coverage, live, MAX_NODES, readOf, snapshotsOf } from './scope';

const difference = z.object({
  part: z.string(),
  what: z.string(),
  usual: z.string().optional().describe('What most of the nodes have. Missing if there is no majority'),
  odd: z.array(z.object({ node: z.string(), value: z.string() })),
});

const ABSENT = 'absent';

export const compareNodes = defineFunction({
  name: 'compare-nodes',
  description:
    "Find the odd one among nodes that should be alike. Each node's own addresses and names are ignored.",
  route: { method: 'POST', path: '/v1/diagnosis/compare' },
  right: 'use-assistant',
  remote: true,
  effect: {
    usually: 'read',
    async assess({ db, actor }, { nodes: names }) {
      const named = await selectNodes(db, actor, { names });
      if (named.length > MAX_NODES)
        throw new Refusal('too-large', `${named.length} nodes were named; the limit is ${MAX_NODES}`);
      const [only, another] = named;
      if (!only || another) return readOf(named);
      const peers = (await selectNodes(db, actor, {})).filter(
        ({ id, name, platform }) =>
          id !== only.id && peerKey(name, platform) === peerKey(only.name, only.platform),
      );
      return readOf([only, ...peers].slice(0, MAX_NODES));
    },
  },
  input: z.object({
    nodes: z
      .array(objectRef)
      .min(1)
      .max(MAX_NODES)
      .describe('One node alone is compared with those named like it'),
    live,
    limit: z.int().min(1).max(500).default(30),
  }),
  output: coverage.extend({
    note: z.string().optional(),
    oddest: z.string().optional().describe('The node that is most often the only one to differ'),
    differences: z.array(difference),
    more: z.int().describe('How many differences are left out'),
  }),
  async handler(context, { live: isLive, limit }) {
    const { snapshots, coverage } = await snapshotsOf(context, isLive);
    const found = compare(snapshots);
    return {
      note:
        snapshots.length < 2 ? 'Nothing was compared. That needs snapshots of two or more nodes.' : undefined,
      oddest: commonest(
        found.flatMap(({ odd }) => (odd.length === 1 ? odd.map(({ node }) => node.node) : [])),
      ),
      differences: found.slice(0, limit).map(({ part, trait, usual, odd }) => ({
        part,
        what: shorten(trait.name, 200),
        usual: usual === null ? ABSENT : usual,
        odd: odd.map(({ node, trait: own }) => ({
          node: node.node,
          value: shorten(own?.name.includes('<') ? own.key : (own?.value ?? ABSENT), 200),
        })),
      })),
      more: Math.max(found.length - limit, 0),
      ...coverage,
    };
  },
});
