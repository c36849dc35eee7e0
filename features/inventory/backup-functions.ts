import { z } from 'zod';
import { id } from '../../core/common/schemas';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineFunction } from '../../engine/gate/operation';
import {
  backupContent,
  backupDiff,
  backupRow,
  backupStatus,
  compareBackups,
  getBackupContent,
  getBackupStatus,
  linesRequest,
  listBackups,
} from './backups';
import { assessCollection, collect, collectionReport, whichNodes } from './collect';
import { configuration } from './configuration';
import { byNode } from './views';

const path = '/v1/objects/:node/backups';

/** Reading a backup needs the same right as asking the device for its configuration. */
export const backupFunctions = [
  defineFunction({
    name: 'start-backup',
    description:
      'Save the configuration of a network device, or of all that meet the criteria, if it changed.',
    route: { method: 'POST', path: '/v1/backups' },
    right: 'use-assistant',
    remote: true,
    effect: { usually: 'read', assess: assessCollection },
    input: whichNodes,
    output: collectionReport.extend({ changed: z.array(z.string()).describe('Nodes with a new version') }),
    async handler(context) {
      const { db, assessment } = context;
      const [before] = await db.column<number>`select coalesce(max(id), 0) from config_backups`;
      const report = await collect(context, [configuration]);
      const changed = await db.column<string>`
        select name from objects
        where id = any(${assessment.targets?.map((target) => target.id)})
          and id in (select node_id from config_backups where id > ${before})
        order by name`;
      return { changed, ...report };
    },
  }),
  defineFunction({
    name: 'get-backup-status',
    description: "When a node's configuration was last saved and last changed, and why saving failed.",
    route: { method: 'GET', path: `${path}/status` },
    right: 'signed-in',
    effect: 'read',
    input: byNode,
    output: backupStatus,
    handler: (context, { node }) => getBackupStatus(context, node),
  }),
  defineFunction({
    name: 'get-backup-list',
    description: "The saved versions of a node's configuration, newest first.",
    route: { method: 'GET', path },
    right: 'signed-in',
    effect: 'read',
    input: byNode.extend(pageRequest.shape),
    output: pageOf(backupRow),
    handler: (context, { node, ...page }) => listBackups(context, node, page),
  }),
  defineFunction({
    name: 'get-backup-content',
    description: 'The text of a saved configuration, with placeholders for its secrets.',
    route: { method: 'GET', path: `${path}/content` },
    right: 'use-assistant',
    effect: 'read',
    input: byNode.extend({
      backupId: id.optional().describe('The latest by default'),
      ...linesRequest.shape,
    }),
    output: backupContent,
    handler: getBackupContent,
  }),
  defineFunction({
    name: 'compare-backups',
    description: "A unified diff of two versions of a node's configuration.",
    route: { method: 'GET', path: `${path}/diff` },
    right: 'use-assistant',
    effect: 'read',
    input: byNode.extend({
      from: id.optional().describe('By default the version before `to`'),
      to: id.optional().describe('The latest by default'),
      ...linesRequest.shape,
    }),
    output: backupDiff,
    handler: compareBackups,
  }),
];
