import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { defineOperation } from '../../engine/gate/operation';
import { cancelChange, deleteDraft } from './drafts';
import { requestChange } from './own-task';
import { secretOperations } from './secrets/routes';
import { changeDetail, getChange } from './views';

const right = 'use-assistant';

export const operations = [
  ...secretOperations,
  defineOperation({
    name: 'request-change',
    description: 'Submit a draft for approval. Once approved, it is carried out in your name',
    route: { method: 'POST', path: '/v1/changes/:id/submit', status: 202 },
    right,
    input: byId,
    output: changeDetail,
    async handler(context, { id }) {
      await requestChange(context, id);
      return getChange(context.db, context.actor, id);
    },
  }),
  defineOperation({
    name: 'cancel-change',
    description: 'Begin no further node, and roll back those that are not yet confirmed',
    route: { method: 'POST', path: '/v1/changes/:id/cancel' },
    right,
    input: byId,
    output: changeDetail,
    async handler({ db, actor }, { id }) {
      await cancelChange(db, actor, id);
      return getChange(db, actor, id);
    },
  }),
  defineOperation({
    name: 'delete-change',
    description: 'Delete a draft of your own',
    route: { method: 'DELETE', path: '/v1/changes/:id' },
    right,
    input: byId,
    output: z.void(),
    handler: ({ db, actor }, { id }) => deleteDraft(db, actor, id),
  }),
];
