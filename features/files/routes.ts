import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { findObject } from '../../core/estate/objects';
import { objectIn } from '../../engine/gate/audit';
import { defineOperation } from '../../engine/gate/operation';
import { rootSpec } from './roots';

export const ownRoots = z.object({
  roots: z.array(rootSpec).max(100).describe('Each as /path, then ;ro or ;nofollow or both'),
});

export const operations = [
  defineOperation({
    name: 'get-file-roots',
    description: 'The root folders that were set directly on this object',
    route: { method: 'GET', path: '/v1/objects/:id/file-roots' },
    right: 'administer',
    input: byId,
    output: ownRoots,
    async handler({ db, actor }, { id }) {
      await findObject(db, actor, id);
      return { roots: await db.column<string>`select unnest(roots) from file_roots where object_id = ${id}` };
    },
  }),
  defineOperation({
    name: 'set-file-roots',
    description:
      'Set the folders that can be reached on the nodes at or below an object. Inherited folders still apply',
    route: { method: 'PUT', path: '/v1/objects/:id/file-roots' },
    right: 'administer',
    input: ownRoots.extend(byId.shape),
    output: ownRoots,
    auditedOn: objectIn('id'),
    async handler({ db, actor }, { id, roots }) {
      await findObject(db, actor, id);
      await db.run`
        insert into file_roots (object_id, roots) values (${id}, ${roots})
        on conflict (object_id) do update set roots = excluded.roots`;
      return { roots };
    },
  }),
];
