import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import {
  addAlarmComment,
  alarmDetails,
  findAlarm,
  getAlarm,
  handleAlarm,
} from '../../core/estate/alarm-handling';
import type { AlarmState } from '../../core/estate/alarms';
import { defineFunction, type Skill } from '../../engine/gate/operation';

function stateChange<Verb extends string>(
  verb: Verb,
  state: Exclude<AlarmState, 'outstanding'>,
  description: string,
) {
  return defineFunction({
    name: `${verb}-alarm`,
    description,
    route: { method: 'POST', path: `/v1/alarms/:id/${verb}` },
    right: 'signed-in',
    effect: {
      // The gate checks the `control` right, not this function, so that a read-only operator can still propose the
      // call.
      async assess({ db, actor }, { id }) {
        const { alarm, object } = await findAlarm(db, actor, id);
        return {
          effect: 'write',
          reason: `Marks ${alarm.severity} alarm ${id} as ${state}: ${shorten(alarm.message, 200)}`,
          targets: [{ id: object.id, name: object.name }],
        };
      },
    },
    input: byId,
    output: byId.extend({ state: z.literal(state) }),
    async handler({ db, actor }, { id }) {
      await handleAlarm(db, actor, id, state);
      return { id, state };
    },
  });
}

export const skill = {
  name: 'alarm-management',
  description: 'Details of an alarm or a node; poll a node; comment on, acknowledge or end an alarm.',
  folder: __dirname,
  functions: [
    defineFunction({
      name: 'get-alarm-details',
      description: 'One alarm with what its source sent, and its comments.',
      route: { method: 'GET', path: '/v1/alarms/:id' },
      right: 'signed-in',
      effect: 'read',
      input: byId,
      output: alarmDetails,
      handler: ({ db, actor }, { id }) => getAlarm(db, actor, id),
    }),
    stateChange('acknowledge', 'acknowledged', 'Mark an alarm as being worked on. It stays active.'),
    stateChange('resolve', 'resolved', 'End an alarm whose cause is fixed.'),
    stateChange('terminate', 'terminated', 'End an alarm that is false or no longer matters.'),
    defineFunction({
      name: 'add-alarm-comment',
      description: 'Add a comment to an alarm.',
      route: { method: 'POST', path: '/v1/alarms/:id/comments', status: 201 },
      right: 'signed-in',
      effect: {
        usually: 'note',
        async assess({ db, actor }, { id }) {
          const { object } = await findAlarm(db, actor, id);
          return { effect: 'note', targets: [{ id: object.id, name: object.name }] };
        },
      },
      input: byId.extend({ text: z.string().trim().min(1).max(4000) }),
      output: byId,
      handler: async ({ db, actor, redact, call }, { id, text }) =>
        addAlarmComment(db, actor, { alarmId: id, text: await redact(text), runId: call?.runId }),
    }),
  ],
} satisfies Skill;
