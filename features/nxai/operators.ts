import { z } from 'zod';
import { id, timestamp } from '../../core/common/schemas';
import { SEVERITIES } from '../../core/estate/severity';
import { type Page, pageRequest } from '../../core/store/page';
import type { Operation, Route } from '../../engine/gate/operation';
import { type Observation, observationState } from '../../engine/operators/observations';
import { type OperatorView, operatorView } from '../../engine/operators/views';
import { alias, call, callForAll, operationNamed, translation } from './translate';

const LAST_SECOND_OF_9999 = 253_402_300_799;

const operator = operatorView.extend({ executing: z.boolean(), watchList: z.string(), memento: z.string() });

const observation = z.object({
  id,
  timestamp,
  instanceId: id,
  severity: z.int().describe('0 (normal) to 4 (critical)'),
  title: z.string(),
  body: z.string(),
  objectId: z.int().describe('0 for none'),
  references: z.array(z.string()),
  state: observationState,
});

function toOperator(view: OperatorView): z.output<typeof operator> {
  const memento = view.memento ?? '';
  return {
    ...view,
    executing: view.state === 'running',
    watchList: view.watchList.join('\n'),
    memento: typeof memento === 'string' ? memento : JSON.stringify(memento),
  };
}

function toObservation(view: Observation): z.output<typeof observation> {
  return {
    id: view.id,
    timestamp: view.lastSeenAt,
    instanceId: view.operatorId,
    severity: SEVERITIES.indexOf(view.severity),
    title: view.recoveredAt ? `Recovered: ${view.title}` : view.title,
    body: view.body ?? '',
    objectId: view.objectId ?? 0,
    references: view.evidence.map((cited) => `${cited.type}:${cited.id}`),
    state: view.state,
  };
}

function returningOperator(name: string, route: Route): Operation {
  return translation({
    ...operationNamed(name),
    route,
    output: operator,
    handler: async (context, input) => toOperator(await call(context, name, input)),
  });
}

export const operatorOperations: Operation[] = [
  translation({
    ...operationNamed('list-operators'),
    route: { method: 'GET', path: '/v1/ai/operators' },
    input: z.object({}),
    output: z.array(operator),
    handler: async (context) => (await callForAll<OperatorView>(context, 'list-operators')).map(toOperator),
  }),
  returningOperator('create-operator', { method: 'POST', path: '/v1/ai/operators', status: 201 }),
  returningOperator('get-operator', { method: 'GET', path: '/v1/ai/operators/:id' }),
  returningOperator('edit-operator', { method: 'PATCH', path: '/v1/ai/operators/:id' }),
  alias('delete-operator', { method: 'DELETE', path: '/v1/ai/operators/:id' }),
  alias('reset-operator', { method: 'POST', path: '/v1/ai/operators/:id/reset-memento' }),
  translation({
    ...operationNamed('list-observations'),
    route: { method: 'GET', path: '/v1/ai/observations' },
    input: pageRequest.pick({ limit: true }).extend({
      instance: id.optional(),
      object: id.optional(),
      state: observationState.optional(),
      since: z
        .union([z.int().min(0).max(LAST_SECOND_OF_9999), z.iso.datetime({ offset: true })])
        .optional()
        .describe('Unix seconds or ISO 8601'),
    }),
    output: z.array(observation),
    async handler(context, { instance, object, since, ...filter }) {
      const { items } = await call<Page<Observation>>(context, 'list-observations', {
        ...filter,
        operatorId: instance,
        objectId: object,
        since: typeof since === 'number' ? new Date(since * 1000).toISOString() : since,
      });
      return items.map(toObservation);
    },
  }),
  translation({
    ...operationNamed('review-observation'),
    route: { method: 'PUT', path: '/v1/ai/observations/:id/state' },
    output: z.void(),
    handler: async (context, review) => void (await call(context, 'review-observation', review)),
  }),
];
