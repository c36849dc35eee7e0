import { z } from 'zod';
import { objectRef } from '../../core/estate/objects';
import { objectIn } from '../../engine/gate/audit';
import { defineOperation } from '../../engine/gate/operation';
import { getMap, mapMark, markNode, networkMap } from './map';

export const operations = [
  defineOperation({
    name: 'get-network-map',
    description: 'The linked nodes of a container, with their links, saved positions and notes.',
    route: { method: 'GET', path: '/v1/topology/map' },
    right: 'signed-in',
    input: z.object({ container: objectRef.optional() }),
    output: networkMap,
    handler: ({ db, actor }, { container }) => getMap(db, actor, container),
  }),
  defineOperation({
    name: 'mark-network-map',
    description: "Save a node's position or note on the map, for everyone who can see it.",
    route: { method: 'PATCH', path: '/v1/topology/map/:node' },
    right: 'signed-in',
    input: mapMark,
    output: z.void(),
    auditedOn: objectIn('node'),
    handler: async ({ db, actor, redact }, { note, ...rest }) =>
      markNode(db, actor, { ...rest, note: note && (await redact(note)) }),
  }),
];
