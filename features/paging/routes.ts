import { z } from 'zod';
import { findObject, objectRef } from '../../core/estate/objects';
import { objectIn } from '../../engine/gate/audit';
import { defineOperation } from '../../engine/gate/operation';
import { getPolicy, newSteps, policyView, setPolicy } from './policies';
import { getWatchStatus, watchStatus } from './watch-status';

const byObject = z.object({ object: objectRef });

export const operations = [
  defineOperation({
    name: 'get-watch-status',
    description: 'Whether Nocturne is watching and could page someone, and why not',
    route: { method: 'GET', path: '/v1/watch-status' },
    right: 'signed-in',
    input: z.object({}),
    output: watchStatus,
    handler: ({ db }) => getWatchStatus(db),
  }),
  defineOperation({
    name: 'get-escalation-policy',
    description: "The escalation policy that applies to an object: its own, or the nearest container's",
    route: { method: 'GET', path: '/v1/objects/:object/escalation-policy' },
    right: 'signed-in',
    input: byObject,
    output: policyView,
    handler: async ({ db, actor }, { object }) => getPolicy(db, await findObject(db, actor, object)),
  }),
  defineOperation({
    name: 'set-escalation-policy',
    description: "Replace a container's escalation policy",
    route: { method: 'PUT', path: '/v1/objects/:object/escalation-policy' },
    right: 'administer',
    input: byObject.extend({ steps: newSteps }),
    output: policyView,
    auditedOn: objectIn('object'),
    async handler({ db, actor }, { object, steps }) {
      const container = await findObject(db, actor, object);
      await setPolicy(db, container, steps);
      return getPolicy(db, container);
    },
  }),
];
