import { z } from 'zod';
import { findNode, objectRef } from '../../core/estate/objects';
import { pageRequest } from '../../core/store/page';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import type { InventoryPart } from '../inventory';
import {
  assessCollection,
  byNode,
  collect,
  collectionReport,
  freshness,
  freshnessOf,
  interfaces,
  system,
  whichNodes,
} from '../inventory';
import { peer, peersOf } from './links';
import { locate, location } from './locate';
import { showOnMap } from './marks';
import { cdp, lldp } from './neighbours';
import { cablePath, findPath, routeTrace, traceRoute } from './paths';
import { routes } from './routing-table';
import { arp, macTable } from './tables';

/** A node's own name and addresses are collected too, because its neighbours' reports are matched against them. */
const PARTS: InventoryPart[] = [system, interfaces, lldp, cdp, arp, macTable];

const nodePeers = freshness.extend({
  note: z.string().optional().describe('From the map'),
  items: z.array(peer),
  next: z.int().nullable(),
});

export const skill = {
  name: 'topology',
  description: 'What is cabled to what, where an IP or MAC is, paths; highlight the map.',
  folder: __dirname,
  functions: [
    defineFunction({
      name: 'discover-topology',
      description: 'Read LLDP, CDP, ARP and MAC tables from a node, or from all that meet the criteria.',
      route: { method: 'POST', path: '/v1/topology/discover' },
      right: 'use-assistant',
      remote: true,
      effect: { usually: 'read', assess: assessCollection },
      input: whichNodes.extend({
        routes: z
          .boolean()
          .default(false)
          .describe('Route tables too. Not on a router with a full Internet table'),
      }),
      output: collectionReport,
      handler: (context, input) => collect(context, input.routes ? [...PARTS, routes] : PARTS),
    }),
    defineFunction({
      name: 'get-node-peers',
      description: 'What is cabled to each port of a node, and its status.',
      route: { method: 'GET', path: '/v1/objects/:node/peers' },
      right: 'signed-in',
      effect: 'read',
      input: byNode.extend(pageRequest.shape),
      output: nodePeers,
      async handler({ db, actor }, { node, limit, after = 0 }) {
        const { id } = await findNode(db, actor, node);
        const peers = await peersOf(db, actor, id);
        const [note] =
          await db.column<string>`select note from map_marks where node_id = ${id} and note <> ''`;
        return {
          ...(await freshnessOf(db, id, [lldp.name, cdp.name])),
          note,
          items: peers.slice(after, after + limit),
          next: after + limit < peers.length ? after + limit : null,
        };
      },
    }),
    defineFunction({
      name: 'locate-address',
      description: 'The switch port where an IP or MAC address is plugged in, and the node that owns it.',
      route: { method: 'GET', path: '/v1/topology/locate' },
      right: 'signed-in',
      effect: 'read',
      input: z.object({ address: z.string().max(100).describe('In any spelling') }),
      output: location,
      handler: ({ db, actor }, { address }) => locate(db, actor, address),
    }),
    defineFunction({
      name: 'find-network-path',
      description: 'The shortest chain of cables between two nodes, with ports and statuses.',
      route: { method: 'GET', path: '/v1/topology/path' },
      right: 'signed-in',
      effect: 'read',
      input: z.object({ from: objectRef, to: objectRef }),
      output: cablePath,
      handler: ({ db, actor }, { from, to }) => findPath(db, actor, from, to),
    }),
    defineFunction({
      name: 'trace-route',
      description: 'Follow the collected route tables from a node to an address. No packet is sent.',
      route: { method: 'GET', path: '/v1/topology/route' },
      right: 'signed-in',
      effect: 'read',
      input: z.object({
        from: objectRef,
        to: z.string().min(1).max(255).describe('An IPv4 address or a node'),
      }),
      output: routeTrace,
      handler: ({ db, actor }, { from, to }) => traceRoute(db, actor, from, to),
    }),
    showOnMap,
  ],
} satisfies Skill;
