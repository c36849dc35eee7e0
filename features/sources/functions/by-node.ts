import { z } from 'zod';
import { Refusal } from '../../../core/common/errors';
import { findNode, findObject, holdsRoot, objectRef, ROOT_ID } from '../../../core/estate/objects';
import type { Assessment, Context } from '../../../engine/gate/operation';
import { findQueryable } from '../access';
import type { SourceKind } from '../source-input';
import type { Source } from '../sources';

export const about = z.object({
  source: z.string().max(100).optional().describe('Needed if there are several'),
  node: objectRef.optional().describe('A node of this estate'),
});
export type About = z.output<typeof about>;

export const limit = z.int().min(1).max(500).default(50);

/** The node's id in a source, if that source synced it. */
export async function externalIdOf(
  { db }: Context,
  source: Source,
  nodeId: number,
): Promise<string | undefined> {
  const [externalId] = await db.column<string>`
    select external_id from source_nodes where source_id = ${source.id} and node_id = ${nodeId}`;
  return externalId;
}

/**
 * Anyone who can add a node can give it any name, so a name gives no right to the source's node of that name. Without
 * a right on the whole estate, a user may ask only about nodes that the sync has linked.
 */
async function assess(
  context: Context,
  kind: SourceKind,
  { source: sourceName, node }: About,
): Promise<Assessment> {
  const { db, actor } = context;
  const source = await findQueryable(db, actor, kind, sourceName);
  const object = node === undefined ? undefined : await findNode(db, actor, node);
  if (object && (await externalIdOf(context, source, object.id))) {
    return { effect: 'read', targets: [{ id: object.id, name: object.name }] };
  }
  if (!holdsRoot(actor, 'read')) {
    throw new Refusal(
      'forbidden',
      `node: ${actor.name} may ask only about a node that was synced from ${source.name}`,
    );
  }
  const root = await findObject(db, actor, ROOT_ID);
  return { effect: 'read', targets: [{ id: root.id, name: root.name }] };
}

/** What the functions that read from a source of this kind have in common. */
export function readsFrom(kind: SourceKind) {
  const effect = {
    usually: 'read' as const,
    assess: (context: Context, input: About) => assess(context, kind, input),
  };
  return { right: 'use-assistant', remote: true, effect } as const;
}
