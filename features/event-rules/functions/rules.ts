import { z } from 'zod';
import { byId } from '../../../core/common/schemas';
import { pageOf, pageRequest } from '../../../core/store/page';
import { defineFunction } from '../../../engine/gate/operation';
import { explainEvent, explanation, firingFilter, firingRow, listFirings } from '../firings';
import {
  createRule,
  deleteRule,
  eventRule,
  getRule,
  loadPolicy,
  modifyRule,
  moveRule,
  newRule,
  position,
  ruleChanges,
} from '../rules';
import { adminRead, adminWrite } from './common';

function changesRule(verb: string): ReturnType<typeof adminWrite<{ id: number }>> {
  return adminWrite(async ({ id }, db) => `${verb} the event rule "${(await getRule(db, id)).name}"`);
}

function switchRule<Verb extends 'enable' | 'disable'>(verb: Verb) {
  const enabled = verb === 'enable';
  return defineFunction({
    ...changesRule(enabled ? 'Enables' : 'Disables'),
    name: `${verb}-epp-rule`,
    replacedBy: 'modify-epp-rule',
    description: enabled ? 'Switch a rule on.' : 'Switch a rule off, keeping its position.',
    route: { method: 'POST', path: `/v1/event-rules/:id/${verb}` },
    input: byId,
    output: eventRule,
    handler: (context, { id }) => modifyRule(context, id, { enabled }),
  });
}

export const ruleFunctions = [
  defineFunction({
    ...adminRead,
    name: 'get-event-processing-policy',
    description: 'The rules, in order.',
    route: { method: 'GET', path: '/v1/event-rules' },
    input: pageRequest,
    output: pageOf(eventRule),
    async handler({ db }, { after = 0, limit }) {
      const rest = (await loadPolicy(db)).filter((rule) => rule.position > after);
      return {
        items: rest.slice(0, limit),
        next: rest.length > limit ? (rest[limit - 1]?.position ?? null) : null,
      };
    },
  }),
  defineFunction({
    ...adminWrite<{ name: string }>(({ name }) => `Adds the event rule "${name}"`),
    name: 'create-epp-rule',
    description:
      'Add a rule, at the end unless a position is given. Conditions that are left out match everything.',
    route: { method: 'POST', path: '/v1/event-rules', status: 201 },
    input: newRule,
    output: eventRule,
    handler: createRule,
  }),
  defineFunction({
    ...changesRule('Changes'),
    name: 'modify-epp-rule',
    description: 'Change the fields of a rule that are given.',
    route: { method: 'PATCH', path: '/v1/event-rules/:id' },
    input: ruleChanges.extend(byId.shape),
    output: eventRule,
    handler: (context, { id, ...changes }) => modifyRule(context, id, changes),
  }),
  defineFunction({
    ...changesRule('Deletes'),
    name: 'delete-epp-rule',
    description: 'Delete a rule. The record of its firings stays.',
    route: { method: 'DELETE', path: '/v1/event-rules/:id' },
    input: byId,
    handler: ({ db }, { id }) => deleteRule(db, id),
  }),
  switchRule('enable'),
  switchRule('disable'),
  defineFunction({
    ...changesRule('Moves'),
    name: 'move-epp-rule',
    description: 'Move a rule to another position.',
    route: { method: 'POST', path: '/v1/event-rules/:id/move' },
    input: byId.extend({ position }),
    output: eventRule,
    handler: ({ db }, input) => moveRule(db, input.id, input.position),
  }),
  defineFunction({
    ...adminRead,
    name: 'list-rule-firings',
    description: 'When rules fired, on what, and what they did. Newest first.',
    route: { method: 'GET', path: '/v1/rule-firings' },
    input: firingFilter,
    output: pageOf(firingRow),
    handler: ({ db }, filter) => listFirings(db, filter),
  }),
  defineFunction({
    ...adminRead,
    name: 'explain-event',
    description:
      'Which rules fired on an event and what they did, and why each other rule does not match it.',
    route: { method: 'GET', path: '/v1/events/:id/explanation' },
    input: z.object({ id: z.int().min(1) }),
    output: explanation,
    handler: ({ db }, { id }) => explainEvent(db, id),
  }),
];
