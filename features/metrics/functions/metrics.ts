import { z } from 'zod';
import { byId } from '../../../core/common/schemas';
import { classify } from '../../../core/devices/policy';
import { findNode, objectRef } from '../../../core/estate/objects';
import { pageOf } from '../../../core/store/page';
import { type Assessment, defineFunction } from '../../../engine/gate/operation';
import { checkDefinition, DEFAULTS, metricChanges, newMetric } from '../definition';
import { checkChanges, createMetric, deleteMetric, editMetric } from '../edit';
import { history, historyRequest, readMetricHistory } from '../history';
import { findMetric, listMetrics, metricDetails, metricFilter, metricRow } from '../views';

export const deleted = z.object({ deleted: z.int() });

export function changeTo({ nodeId, node }: { nodeId: number; node: string }, reason: string): Assessment {
  return { effect: 'write', reason, targets: [{ id: nodeId, name: node }] };
}

export const metricFunctions = [
  defineFunction({
    name: 'get-metrics',
    description: 'Metrics with their latest values and states.',
    route: { method: 'GET', path: '/v1/metrics' },
    right: 'signed-in',
    effect: 'read',
    input: metricFilter,
    output: pageOf(metricRow),
    handler: ({ db, actor }, filter) => listMetrics(db, actor, filter),
  }),
  defineFunction({
    name: 'get-metric-details',
    description: 'How a metric is collected, and its anomaly profile.',
    route: { method: 'GET', path: '/v1/metrics/:id' },
    right: 'signed-in',
    effect: 'read',
    input: byId,
    output: metricDetails,
    handler: ({ db, actor }, { id }) => findMetric(db, actor, id),
  }),
  defineFunction({
    name: 'get-historical-data',
    description: "A metric's history. Each point is [time, mean, min, max].",
    route: { method: 'GET', path: '/v1/metrics/:id/history' },
    right: 'signed-in',
    effect: 'read',
    input: historyRequest,
    output: history,
    handler: ({ db, actor }, request) => readMetricHistory(db, actor, request),
  }),
  defineFunction({
    name: 'create-metric',
    description: 'Start collecting a metric on a node.',
    route: { method: 'POST', path: '/v1/metrics', status: 201 },
    right: 'signed-in',
    effect: {
      async assess(context, { node: ref, ...given }) {
        const node = await findNode(context.db, context.actor, ref);
        const metric = { ...DEFAULTS, ...given };
        await checkDefinition(context, node.platform, metric);
        const reason = `Collects "${metric.name}" by ${metric.origin} every ${metric.intervalSeconds} s from now on`;
        const { contacts } = classify(node.platform, metric.command ?? '');
        return { ...changeTo({ nodeId: node.id, node: node.name }, reason), contacts };
      },
    },
    input: newMetric.extend({ node: objectRef }),
    output: byId,
    handler: async ({ db, actor }, { node, ...given }) =>
      createMetric(db, (await findNode(db, actor, node)).id, { ...DEFAULTS, ...given }),
  }),
  defineFunction({
    name: 'edit-metric',
    description: 'Change a metric. What is left out is kept.',
    route: { method: 'PATCH', path: '/v1/metrics/:id' },
    right: 'signed-in',
    effect: {
      async assess(context, { id, ...changes }) {
        const { before } = await checkChanges(context, id, changes);
        const { platform } = await findNode(context.db, context.actor, before.nodeId);
        const { contacts } = classify(platform, changes.command ?? '');
        return { ...changeTo(before, `Changes the metric "${before.name}"`), contacts };
      },
    },
    input: metricChanges.extend(byId.shape),
    output: metricDetails,
    async handler(context, { id, ...changes }) {
      await editMetric(context, id, changes);
      return findMetric(context.db, context.actor, id);
    },
  }),
  defineFunction({
    name: 'delete-metric',
    description: 'Delete a metric with its history and thresholds.',
    route: { method: 'DELETE', path: '/v1/metrics/:id' },
    right: 'signed-in',
    effect: {
      async assess({ db, actor }, { id }) {
        const metric = await findMetric(db, actor, id);
        return changeTo(metric, `Deletes the metric "${metric.name}" with its history and thresholds`);
      },
    },
    input: byId,
    output: deleted,
    async handler(context, { id }) {
      await deleteMetric(context, id);
      return { deleted: id };
    },
  }),
];
