import { z } from 'zod';
import { findNode } from '../../core/estate/objects';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { backupFunctions } from './backup-functions';
import { assessCollection, collect, collectionReport, whichNodes } from './collect';
import { loadNodeFacts, nodeFacts } from './facts';
import { hardware } from './hardware';
import { interfaces } from './interfaces';
import { software } from './software';
import { system } from './system';
import {
  byNode,
  componentRow,
  findPackage,
  freshness,
  freshnessOf,
  interfaceRow,
  listCollected,
  listRequest,
  packageMatches,
  packageRow,
  packageSearch,
} from './views';

function listing<
  Row extends { id: number },
  Name extends string,
  Part extends 'hardware' | 'software' | 'interfaces',
>(name: Name, description: string, part: Part, row: z.ZodType<Row>) {
  return defineFunction({
    name,
    description,
    route: { method: 'GET', path: `/v1/objects/:node/${part}` },
    right: 'signed-in',
    effect: 'read',
    input: listRequest,
    output: freshness.extend({ items: z.array(row), next: z.int().nullable() }),
    handler: ({ db, actor }, request) => listCollected<Row>(db, actor, part, request),
  });
}

export const skill = {
  name: 'inventory',
  description: 'Hardware, packages, interfaces; configuration backups and diffs.',
  folder: __dirname,
  functions: [
    defineFunction({
      name: 'refresh-inventory',
      description:
        'Read facts, hardware, packages and interfaces from a node, or from all that meet the criteria, by SSH or SNMP.',
      route: { method: 'POST', path: '/v1/inventory/refresh' },
      right: 'use-assistant',
      remote: true,
      effect: { usually: 'read', assess: assessCollection },
      input: whichNodes,
      output: collectionReport,
      handler: (context) => collect(context, [system, hardware, software, interfaces]),
    }),
    defineFunction({
      name: 'get-node-facts',
      description: "A node's vendor, model, serial number, MAC address and OS version.",
      route: { method: 'GET', path: '/v1/objects/:node/facts' },
      right: 'signed-in',
      effect: 'read',
      input: byNode,
      output: nodeFacts.extend(freshness.shape),
      async handler({ db, actor }, { node }) {
        const { id } = await findNode(db, actor, node);
        return { ...(await loadNodeFacts(db, id)), ...(await freshnessOf(db, id, [system.name])) };
      },
    }),
    listing(
      'get-node-hardware-components',
      "A node's chassis, modules, processors and disks.",
      'hardware',
      componentRow,
    ),
    listing('get-node-software-packages', "A node's installed packages.", 'software', packageRow),
    listing(
      'get-node-interfaces',
      "A node's interfaces, with state and addresses.",
      'interfaces',
      interfaceRow,
    ),
    defineFunction({
      name: 'find-software-package',
      description: 'Which nodes have a package, and in which version.',
      route: { method: 'GET', path: '/v1/inventory/packages' },
      right: 'signed-in',
      effect: 'read',
      input: packageSearch,
      output: packageMatches,
      handler: ({ db, actor }, search) => findPackage(db, actor, search),
    }),
    ...backupFunctions,
  ],
} satisfies Skill;
