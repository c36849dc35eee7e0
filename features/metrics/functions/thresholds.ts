import { byId, id } from '../../../core/common/schemas';
import { byObject, findObject, inSubtree } from '../../../core/estate/objects';
import { pageOf, pageRequest } from '../../../core/store/page';
import { sql } from '../../../core/store/sql';
import { type Assessment, type Context, defineFunction } from '../../../engine/gate/operation';
import {
  addThreshold,
  deleteThreshold,
  editThreshold,
  findThreshold,
  listThresholds,
  thresholdFields,
  thresholdRow,
} from '../thresholds';
import { findMetric } from '../views';
import { changeTo, deleted } from './metrics';

const { samples, severity } = thresholdFields.shape;

function assessing(verb: string): { assess(context: Context, input: { id: number }): Promise<Assessment> } {
  return {
    async assess({ db, actor }, input) {
      const threshold = await findThreshold(db, actor, input.id);
      const { metric, condition, value } = threshold;
      return changeTo(
        threshold,
        `${verb} the ${threshold.severity} threshold "${metric}" ${condition} ${value}`,
      );
    },
  };
}

export const thresholdFunctions = [
  defineFunction({
    name: 'get-thresholds',
    replacedBy: 'get-object-thresholds',
    description: "A metric's thresholds.",
    route: { method: 'GET', path: '/v1/metrics/:metricId/thresholds' },
    right: 'signed-in',
    effect: 'read',
    input: pageRequest.extend({ metricId: id }),
    output: pageOf(thresholdRow),
    async handler({ db, actor }, { metricId, ...page }) {
      await findMetric(db, actor, metricId);
      return listThresholds(db, actor, sql`metric_id = ${metricId}`, page);
    },
  }),
  defineFunction({
    name: 'get-object-thresholds',
    description: 'The thresholds of every metric at or below an object.',
    route: { method: 'GET', path: '/v1/objects/:object/thresholds' },
    right: 'signed-in',
    effect: 'read',
    input: pageRequest.extend(byObject.shape),
    output: pageOf(thresholdRow),
    handler: async ({ db, actor }, { object, ...page }) =>
      listThresholds(db, actor, inSubtree((await findObject(db, actor, object)).id), page),
  }),
  defineFunction({
    name: 'add-threshold',
    description: 'Raise an alarm while a metric meets a condition.',
    route: { method: 'POST', path: '/v1/metrics/:metricId/thresholds', status: 201 },
    right: 'signed-in',
    effect: {
      async assess({ db, actor }, { metricId, condition, value, severity: level }) {
        const metric = await findMetric(db, actor, metricId);
        return changeTo(metric, `Raises a ${level} alarm while "${metric.name}" ${condition} ${value}`);
      },
    },
    input: thresholdFields.extend({
      metricId: id,
      samples: samples.default(1),
      severity: severity.default('major'),
    }),
    output: byId,
    handler: ({ db }, { metricId, ...fields }) => addThreshold(db, metricId, fields),
  }),
  defineFunction({
    name: 'edit-threshold',
    description: 'Change a threshold. What is left out is kept.',
    route: { method: 'PATCH', path: '/v1/thresholds/:id' },
    right: 'signed-in',
    effect: assessing('Changes'),
    input: thresholdFields.partial().extend(byId.shape),
    output: thresholdRow,
    async handler({ db, actor }, { id: thresholdId, ...changes }) {
      await editThreshold(db, await findThreshold(db, actor, thresholdId), changes);
      return findThreshold(db, actor, thresholdId);
    },
  }),
  defineFunction({
    name: 'delete-threshold',
    description: 'Delete a threshold, which terminates its alarm.',
    route: { method: 'DELETE', path: '/v1/thresholds/:id' },
    right: 'signed-in',
    effect: assessing('Deletes'),
    input: byId,
    output: deleted,
    async handler({ db }, input) {
      await deleteThreshold(db, input.id);
      return { deleted: input.id };
    },
  }),
];
