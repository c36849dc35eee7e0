import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineOperation } from '../gate/operation';
import { runOperatorNow } from './advance';
import {
  getObservation,
  listObservations,
  observationDetail,
  observationFilter,
  observationState,
  observationView,
  reviewObservation,
} from './observations';
import { createOperator, deleteOperator, editOperator, operatorFields, resetOperator } from './operators';
import {
  executionFilter,
  executionView,
  getOperator,
  listExecutions,
  listOperators,
  operatorView,
} from './views';

const right = 'manage-operators';

export const operations = [
  defineOperation({
    name: 'create-operator',
    description: 'Add an operator. If it is enabled, its first iteration starts at once',
    route: { method: 'POST', path: '/v1/operators', status: 201 },
    right,
    input: operatorFields.partial().required({ name: true }),
    output: operatorView,
    handler: async (context, fields) =>
      getOperator(context.db, context.actor, await createOperator(context, fields)),
  }),
  defineOperation({
    name: 'list-operators',
    description: 'All operators',
    route: { method: 'GET', path: '/v1/operators' },
    right,
    input: pageRequest,
    output: pageOf(operatorView),
    handler: ({ db, actor }, page) => listOperators(db, actor, page),
  }),
  defineOperation({
    name: 'get-operator',
    description: 'An operator, with its memento, focus and watch list',
    route: { method: 'GET', path: '/v1/operators/:id' },
    right,
    input: byId,
    output: operatorView,
    handler: ({ db, actor }, { id }) => getOperator(db, actor, id),
  }),
  defineOperation({
    name: 'edit-operator',
    description:
      'Change the fields that are given. Enabling makes it due at once; disabling stops its iteration',
    route: { method: 'PATCH', path: '/v1/operators/:id' },
    right,
    input: operatorFields.partial().extend(byId.shape),
    output: operatorView,
    async handler(context, { id, ...fields }) {
      await editOperator(context, id, fields);
      return getOperator(context.db, context.actor, id);
    },
  }),
  defineOperation({
    name: 'run-operator',
    description: 'Start an iteration now, or as soon as the current one ends',
    route: { method: 'POST', path: '/v1/operators/:id/run', status: 202 },
    right,
    input: byId,
    output: operatorView,
    async handler(context, { id }) {
      await runOperatorNow(context, id);
      return getOperator(context.db, context.actor, id);
    },
  }),
  defineOperation({
    name: 'reset-operator',
    description: 'Clear the memento, focus, watch list and iteration count of an operator',
    route: { method: 'POST', path: '/v1/operators/:id/reset' },
    right,
    input: byId,
    output: z.void(),
    handler: (context, { id }) => resetOperator(context, id),
  }),
  defineOperation({
    name: 'delete-operator',
    description: 'Remove an operator, with its observations and execution log',
    route: { method: 'DELETE', path: '/v1/operators/:id' },
    right,
    input: byId,
    output: z.void(),
    handler: (context, { id }) => deleteOperator(context, id),
  }),
  defineOperation({
    name: 'list-executions',
    description: "An operator's iterations and skips, newest first",
    route: { method: 'GET', path: '/v1/operators/:id/executions' },
    right,
    input: executionFilter,
    output: pageOf(executionView),
    handler: ({ db, actor }, filter) => listExecutions(db, actor, filter),
  }),
  defineOperation({
    name: 'list-observations',
    description: 'What operators have found, newest first',
    route: { method: 'GET', path: '/v1/observations' },
    right: 'signed-in',
    input: observationFilter,
    output: pageOf(observationView),
    handler: ({ db, actor }, filter) => listObservations(db, actor, filter),
  }),
  defineOperation({
    name: 'get-observation',
    description: 'An observation with its evidence and history',
    route: { method: 'GET', path: '/v1/observations/:id' },
    right: 'signed-in',
    input: byId,
    output: observationDetail,
    handler: ({ db, actor }, { id }) => getObservation(db, actor, id),
  }),
  defineOperation({
    name: 'review-observation',
    description: 'Acknowledge or dismiss an observation. The operator is told why it was dismissed',
    route: { method: 'PATCH', path: '/v1/observations/:id' },
    right: 'use-assistant',
    input: byId.extend({ state: observationState, reason: z.string().trim().max(1000).optional() }),
    output: observationDetail,
    async handler(context, review) {
      await reviewObservation(context, review);
      return getObservation(context.db, context.actor, review.id);
    },
  }),
];
