import { z } from 'zod';
import { findObject } from '../../../core/estate/objects';
import { pageOf, pageRequest } from '../../../core/store/page';
import { defineFunction } from '../../../engine/gate/operation';
import { detailRedactor } from '../../alerts';
import {
  createTemplate,
  customEvent,
  deleteTemplate,
  eventName,
  eventTemplate,
  getTemplate,
  listTemplates,
  modifyTemplate,
  raiseCustomEvent,
  templateChanges,
  templateFields,
} from '../templates';
import { adminRead, adminWrite } from './common';

const byName = z.object({ name: eventName });

function changesTemplate(verb: string): ReturnType<typeof adminWrite<{ name: string }>> {
  return adminWrite(({ name }) => `${verb} the event template ${name}`);
}

export const templateFunctions = [
  defineFunction({
    ...adminRead,
    name: 'list-event-templates',
    description: "The kinds of event: Nocturne's own, then custom ones.",
    route: { method: 'GET', path: '/v1/event-templates' },
    input: pageRequest,
    output: pageOf(eventTemplate),
    handler: ({ db }, page) => listTemplates(db, page),
  }),
  defineFunction({
    ...adminRead,
    name: 'get-event-template',
    replacedBy: 'list-event-templates',
    description: 'One kind of event.',
    route: { method: 'GET', path: '/v1/event-templates/:name' },
    input: byName,
    output: eventTemplate,
    handler: ({ db }, { name }) => getTemplate(db, name),
  }),
  defineFunction({
    ...changesTemplate('Adds'),
    name: 'create-event-template',
    description: 'Define a custom kind of event.',
    route: { method: 'POST', path: '/v1/event-templates', status: 201 },
    input: templateFields,
    output: eventTemplate,
    handler: createTemplate,
  }),
  defineFunction({
    ...changesTemplate('Changes'),
    name: 'modify-event-template',
    description: 'Change the fields of a custom template that are given.',
    route: { method: 'PATCH', path: '/v1/event-templates/:name' },
    input: templateChanges,
    output: eventTemplate,
    handler: modifyTemplate,
  }),
  defineFunction({
    ...changesTemplate('Deletes'),
    name: 'delete-event-template',
    description: 'Delete a custom template that no rule names.',
    route: { method: 'DELETE', path: '/v1/event-templates/:name' },
    input: byName,
    handler: ({ db }, { name }) => deleteTemplate(db, name),
  }),
  defineFunction({
    name: 'raise-event',
    description: 'Raise a custom event on an object. Rules act on it.',
    route: { method: 'POST', path: '/v1/events', status: 201 },
    right: 'signed-in',
    input: customEvent,
    output: z.object({ id: z.int() }),
    effect: {
      async assess({ db, actor }, input) {
        const { id, name } = await findObject(db, actor, input.object);
        return { effect: 'write', reason: `Raises the event ${input.name}`, targets: [{ id, name }] };
      },
    },
    handler: async (context, input) =>
      raiseCustomEvent(context, input, await detailRedactor(context.redact)(input.details)),
  }),
];
