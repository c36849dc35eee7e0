import { z } from 'zod';
import {
  bulkChanges,
  deleteObjects,
  forEachObject,
  manyObjects,
  updateObjects,
} from '../../core/estate/bulk';
import { newWindow, startMaintenance } from '../../core/estate/maintenance';
import { findObjects } from '../../core/estate/objects';
import { type Context, defineOperation, type NamedObject } from '../../engine/gate/operation';
import { tellFeatures } from './routes';

const terms = {
  right: 'signed-in',
  output: z.void(),
  auditedOn: ({ db, actor }: Context, { objects }: { objects: number[] }): Promise<NamedObject[]> =>
    findObjects(db, actor, objects, 'read'),
} as const;

export const operations = [
  defineOperation({
    ...terms,
    name: 'update-objects',
    description:
      'Move, tag, manage or set the login of up to 1,000 objects: all of them or none. Needs "modify" on each.',
    route: { method: 'POST', path: '/v1/bulk/update' },
    input: bulkChanges,
    handler: updateObjects,
  }),
  defineOperation({
    ...terms,
    name: 'delete-objects',
    description:
      'Delete up to 1,000 objects: all of them or none. All that a container holds must be named too. Needs "modify" on each.',
    route: { method: 'POST', path: '/v1/bulk/delete' },
    input: manyObjects,
    handler: ({ db, actor, features }, { objects }) =>
      deleteObjects(db, actor, objects, tellFeatures(features)),
  }),
  defineOperation({
    ...terms,
    name: 'start-bulk-maintenance',
    description:
      'Start or schedule a maintenance window on each of up to 1,000 objects: all of them or none. Needs "control" on each.',
    route: { method: 'POST', path: '/v1/bulk/maintenance' },
    input: manyObjects.extend(newWindow.omit({ object: true }).shape),
    async handler({ db, actor, redact }, { objects, ...window }) {
      const reason = await redact(window.reason);
      await forEachObject(await findObjects(db, actor, objects, 'control'), ({ id }) =>
        startMaintenance(db, actor, { ...window, reason, object: id }),
      );
    },
  }),
];
