import { z } from 'zod';
import { id } from '../../core/common/schemas';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineOperation } from '../../engine/gate/operation';
import { holdView } from '../../engine/revocation/holds';
import { cancelHold, listHolds, releaseHold } from './holds';

function decision<Verb extends string>(verb: Verb, decide: typeof releaseHold, description: string) {
  return defineOperation({
    name: `${verb}-holds`,
    description,
    route: { method: 'POST', path: `/v1/holds/${verb}` },
    right: 'use-assistant',
    input: z.object({ ids: z.array(id).min(1).max(1000) }),
    output: z.void(),
    async handler(context, { ids }) {
      for (const holdId of new Set(ids.toSorted((a, b) => a - b))) await decide(context, holdId);
    },
  });
}

export const operations = [
  defineOperation({
    name: 'list-holds',
    description:
      "Work that is on hold after a restore or a revocation. Admins see everyone's, and others see their own",
    route: { method: 'GET', path: '/v1/holds' },
    right: 'use-assistant',
    input: pageRequest,
    output: pageOf(holdView),
    handler: ({ db, actor }, page) => listHolds(db, actor, page),
  }),
  decision('release', releaseHold, 'Let held work go on, all or none. Each change needs a new approval'),
  decision(
    'cancel',
    cancelHold,
    'End held work, all or none. After a restore, a task that repeats keeps its schedule',
  ),
];
