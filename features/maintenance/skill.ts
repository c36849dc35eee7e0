import { byId } from '../../core/common/schemas';
import { pluralize } from '../../core/common/text';
import {
  endMaintenance,
  getWindow,
  listWindows,
  maintenanceWindow,
  newWindow,
  startMaintenance,
  windowFilter,
} from '../../core/estate/maintenance';
import { findObject } from '../../core/estate/objects';
import { pageOf } from '../../core/store/page';
import { defineFunction, type Skill } from '../../engine/gate/operation';

const start = defineFunction({
  name: 'start-maintenance',
  description: 'Suppress the alarms of an object and all below it, now or later, for a time.',
  input: newWindow,
  output: maintenanceWindow,
  right: 'signed-in',
  route: { method: 'POST', path: '/v1/maintenance', status: 201 },
  effect: {
    async assess({ db, actor }, { object, minutes }) {
      const { id, name } = await findObject(db, actor, object);
      const reason = `It suppresses the alarms of ${name} and all below it for ${pluralize(minutes, 'minute')}.`;
      return { effect: 'write', reason, targets: [{ id, name }] };
    },
  },
  handler: async ({ db, actor, redact }, input) =>
    startMaintenance(db, actor, { ...input, reason: await redact(input.reason) }),
});

const end = defineFunction({
  name: 'end-maintenance',
  description: 'End a window now, or call off one that has not begun.',
  input: byId,
  output: maintenanceWindow,
  right: 'signed-in',
  route: { method: 'POST', path: '/v1/maintenance/:id/end' },
  effect: {
    async assess({ db, actor }, { id }) {
      const { objectId, object } = await getWindow(db, actor, id);
      const reason = `It ends the maintenance of ${object}, and releases the alarms that still fire.`;
      return { effect: 'write', reason, targets: [{ id: objectId, name: object }] };
    },
  },
  handler: ({ db, actor }, { id }) => endMaintenance(db, actor, id),
});

const list = defineFunction({
  name: 'list-maintenance',
  description: 'List maintenance windows, newest first.',
  input: windowFilter,
  output: pageOf(maintenanceWindow),
  right: 'signed-in',
  route: { method: 'GET', path: '/v1/maintenance' },
  effect: 'read',
  handler: ({ db, actor }, filter) => listWindows(db, actor, filter),
});

export const skill = {
  name: 'maintenance',
  description: 'Start, schedule and end maintenance windows, which suppress alarms.',
  folder: __dirname,
  functions: [start, end, list],
} satisfies Skill;
