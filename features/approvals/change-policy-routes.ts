import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { type EstateObject, findObject } from '../../core/estate/objects';
import { postMessage } from '../../core/messages/post';
import { recordAudit } from '../../engine/gate/audit';
import {
  changePolicy,
  changePolicyView,
  getChangePolicy,
  setChangePolicy,
  setOverride,
} from '../../engine/gate/change-policy';
import { type Context, defineOperation } from '../../engine/gate/operation';

/** The usual audit row leaves out free text, but here the text is what matters. */
async function auditInFull(
  { db, actor }: Context,
  operation: string,
  { id, name }: EstateObject,
  details: object,
): Promise<void> {
  const assessment = { effect: 'write' as const, targets: [{ id, name }] };
  await recordAudit(db, { userId: actor.id, operation, assessment, result: 'done', details });
}

export const operations = [
  defineOperation({
    name: 'get-change-policy',
    description: "An object's own change policy, and the policy that applies to it now",
    route: { method: 'GET', path: '/v1/objects/:id/change-policy' },
    right: 'signed-in',
    input: byId,
    output: changePolicyView,
    handler: async ({ db, actor }, { id }) => getChangePolicy(db, await findObject(db, actor, id)),
  }),
  defineOperation({
    name: 'set-change-policy',
    description: 'Replace the change policy of a container or a node. Inherited policies still apply',
    route: { method: 'PUT', path: '/v1/objects/:id/change-policy' },
    right: 'administer',
    input: changePolicy.extend(byId.shape),
    output: changePolicyView,
    audited: false,
    async handler(context, { id, ...policy }) {
      const object = await findObject(context.db, context.actor, id);
      await setChangePolicy(context.db, id, policy);
      await auditInFull(context, 'set-change-policy', object, policy);
      return getChangePolicy(context.db, object);
    },
  }),
  defineOperation({
    name: 'override-change-policy',
    description:
      'In an emergency, lift the change policies at and below an object for a while. 0 minutes ends the override',
    route: { method: 'POST', path: '/v1/objects/:id/override' },
    right: 'administer',
    input: byId.extend({
      reason: z.string().trim().min(1).max(500),
      minutes: z.int().min(0).max(1440).default(60),
    }),
    output: changePolicyView,
    audited: false,
    async handler(context, { id, minutes, ...input }) {
      const { db, actor } = context;
      const object = await findObject(db, actor, id);
      const reason = await context.redact(input.reason);
      await setOverride(db, id, reason, minutes);
      await auditInFull(context, 'override-change-policy', object, { reason, minutes });
      if (minutes > 0) {
        const title = `${actor.name} lifted the change policy of ${object.name} for ${minutes} minutes`;
        await postMessage(db, {
          type: 'alert',
          title,
          body: reason,
          to: { right: 'approve' },
          objectIds: [id],
          link: `/objects/${id}`,
        });
      }
      return getChangePolicy(db, object);
    },
  }),
];
