import { z } from 'zod';
import { byId, id } from '../../core/common/schemas';
import { pluralize } from '../../core/common/text';
import { byObject, type EstateObject, findObject, ROOT_ID } from '../../core/estate/objects';
import { type Assessment, type Context, defineFunction } from '../../engine/gate/operation';
import { assignIncident } from './assignment';
import {
  addComment,
  createIncident,
  createIncidentFromAlarms,
  findAlarms,
  linkAlarms,
  setIncidentState,
} from './handling';
import { MAX_TITLE_LENGTH } from './records';
import { findIncident, incidentState } from './views';

const right = 'signed-in';
const title = z.string().trim().min(1).max(MAX_TITLE_LENGTH);
const description = z.string().trim().max(4000).default('');
const alarmIds = z.array(id).min(1).max(1000);

function writeTo({ id, name }: EstateObject, reason: string): Assessment {
  return { effect: 'write', reason, targets: [{ id, name }] };
}

/** The gate checks the `control` right, not this function, so that a read-only operator can still propose the call. */
async function changeTo({ db, actor }: Context, incidentId: number, what: string): Promise<Assessment> {
  const { incident, object } = await findIncident(db, actor, incidentId);
  return writeTo(object, `${what} incident ${incidentId}: ${incident.title}`);
}

/** Checks the alarms first, so that nobody is asked to approve linking an alarm that the requester cannot see. */
async function linkTo(
  context: Context,
  incidentId: number,
  ids: number[],
  what: string,
): Promise<Assessment> {
  const assessment = await changeTo(context, incidentId, `Links ${what} to`);
  await findAlarms(context.db, context.actor, ids);
  return assessment;
}

export const incidentEditFunctions = [
  defineFunction({
    name: 'create-incident',
    description: 'Open an incident on an object.',
    route: { method: 'POST', path: '/v1/incidents', status: 201 },
    right,
    input: byObject.extend({ title, description }),
    output: byId,
    effect: {
      assess: async ({ db, actor }, { object }) =>
        writeTo(await findObject(db, actor, object), 'Opens an incident'),
    },
    handler: async ({ db, actor, redact }, input) =>
      createIncident(db, actor, {
        ...input,
        title: await redact(input.title),
        description: await redact(input.description),
      }),
  }),
  defineFunction({
    name: 'create-incident-from-alarms',
    description: "Open an incident that links these alarms. It takes the worst one's object and message.",
    route: { method: 'POST', path: '/v1/incidents/from-alarms', status: 201 },
    right,
    input: z.object({ alarmIds, title: title.optional(), description }),
    output: byId,
    effect: {
      async assess({ db, actor }, input) {
        const [worst] = await findAlarms(db, actor, input.alarmIds);
        const object = await findObject(db, actor, worst.objectId ?? ROOT_ID);
        return writeTo(object, `Opens an incident with ${pluralize(input.alarmIds.length, 'alarm')}`);
      },
    },
    handler: async ({ db, actor, redact }, input) =>
      createIncidentFromAlarms(db, actor, {
        ...input,
        title: await redact(input.title ?? ''),
        description: await redact(input.description),
      }),
  }),
  defineFunction({
    name: 'link-alarm-to-incident',
    replacedBy: 'link-alarms-to-incident',
    description: 'Link one alarm to an incident.',
    route: { method: 'PUT', path: '/v1/incidents/:id/alarms/:alarmId' },
    right,
    input: byId.extend({ alarmId: id }),
    output: byId,
    effect: {
      assess: (context, input) => linkTo(context, input.id, [input.alarmId], `alarm ${input.alarmId}`),
    },
    async handler({ db, actor }, input) {
      await linkAlarms(db, actor, input.id, [input.alarmId]);
      return { id: input.id };
    },
  }),
  defineFunction({
    name: 'link-alarms-to-incident',
    description: 'Link several alarms to an incident.',
    route: { method: 'POST', path: '/v1/incidents/:id/alarms' },
    right,
    input: byId.extend({ alarmIds }),
    output: byId,
    effect: {
      assess: (context, input) =>
        linkTo(context, input.id, input.alarmIds, pluralize(input.alarmIds.length, 'alarm')),
    },
    async handler({ db, actor }, input) {
      await linkAlarms(db, actor, input.id, input.alarmIds);
      return { id: input.id };
    },
  }),
  defineFunction({
    name: 'assign-incident',
    description: 'Give an incident to a user who can see it.',
    route: { method: 'POST', path: '/v1/incidents/:id/assign' },
    right,
    input: byId.extend({
      user: z.string().trim().min(1).max(100).nullable().describe('A name, or null for nobody'),
    }),
    output: byId,
    effect: {
      assess: (context, input) => changeTo(context, input.id, `Assigns to ${input.user ?? 'nobody'}`),
    },
    async handler({ db, actor }, input) {
      await assignIncident(db, actor, input.id, input.user);
      return { id: input.id };
    },
  }),
  defineFunction({
    name: 'set-incident-state',
    description: 'Move an incident to another state.',
    route: { method: 'POST', path: '/v1/incidents/:id/state' },
    right,
    input: byId.extend({ state: incidentState }),
    output: byId.extend({ state: incidentState }),
    effect: { assess: (context, input) => changeTo(context, input.id, `Marks as ${input.state}`) },
    async handler({ db, actor }, input) {
      await setIncidentState(db, actor, input.id, input.state);
      return input;
    },
  }),
  defineFunction({
    name: 'add-incident-comment',
    description: 'Record a finding on an incident.',
    route: { method: 'POST', path: '/v1/incidents/:id/comments', status: 201 },
    right,
    input: byId.extend({ text: z.string().trim().min(1).max(4000) }),
    output: byId,
    effect: {
      usually: 'note',
      assess: async (context, input) => ({
        ...(await changeTo(context, input.id, 'Comments on')),
        effect: 'note',
      }),
    },
    handler: async ({ db, actor, redact, call }, input) =>
      addComment(db, actor, { incidentId: input.id, text: await redact(input.text), runId: call?.runId }),
  }),
];
