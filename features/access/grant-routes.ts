import { z } from 'zod';
import { OBJECT_RIGHTS } from '../../core/access/actor';
import { id } from '../../core/common/schemas';
import { grant, listGrants, removeGrant, setGrant } from '../../core/estate/grants';
import { pageOf } from '../../core/store/page';
import { objectIn } from '../../engine/gate/audit';
import { defineOperation } from '../../engine/gate/operation';

const holder = z.object({ objectId: id, principalId: id.describe('A user or a group') });

export const operations = [
  defineOperation({
    name: 'list-grants',
    description: 'Who has which rights on an object, inherited ones included.',
    route: { method: 'GET', path: '/v1/objects/:objectId/grants' },
    right: 'administer',
    input: z.object({ objectId: id }),
    output: pageOf(grant),
    handler: async ({ db, actor }, { objectId }) => ({
      items: await listGrants(db, actor, objectId),
      next: null,
    }),
  }),
  defineOperation({
    name: 'set-grant',
    description: 'Set the rights of a user or group on an object and everything below it.',
    route: { method: 'PUT', path: '/v1/objects/:objectId/grants/:principalId' },
    right: 'administer',
    input: holder.extend({ rights: z.array(z.enum(OBJECT_RIGHTS)).min(1) }),
    output: z.void(),
    auditedOn: objectIn('objectId'),
    handler: ({ db, actor }, input) => setGrant(db, actor, input),
  }),
  defineOperation({
    name: 'remove-grant',
    description: 'Remove the rights granted on this object. Inherited rights still apply.',
    route: { method: 'DELETE', path: '/v1/objects/:objectId/grants/:principalId' },
    right: 'administer',
    input: holder,
    output: z.void(),
    auditedOn: objectIn('objectId'),
    handler: ({ db }, { objectId, principalId }) => removeGrant(db, objectId, principalId),
  }),
];
