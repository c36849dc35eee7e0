import { z } from 'zod';
import { Refusal } from '../../../core/common/errors';
import { findNode, holdsRoot } from '../../../core/estate/objects';
import { type Context, defineFunction } from '../../../engine/gate/operation';
import { findQueryable } from '../access';
import { SourceClient } from '../client';
import { librenmsList, queryLibrenms } from '../products/librenms-queries';
import { netboxList, queryNetbox } from '../products/netbox-queries';
import type { SourceKind } from '../source-input';
import { type About, about, externalIdOf, limit, readsFrom } from './by-node';

async function open(
  context: Context,
  kind: SourceKind,
  input: About,
): Promise<{ client: SourceClient; externalId?: string }> {
  const { db, actor } = context;
  const source = await findQueryable(db, actor, kind, input.source);
  const node = input.node === undefined ? undefined : await findNode(db, actor, input.node);
  const externalId = node && (await externalIdOf(context, source, node.id));
  if (node && !externalId) throw new Refusal('not-found', `${node.name} was not synced from ${source.name}`);
  return { client: await SourceClient.open(context, source), externalId };
}

export const functions = [
  defineFunction({
    name: 'netbox-query',
    description: "What NetBox documents: a node's device, interfaces or addresses, or a search of any list.",
    input: about.extend({ list: netboxList, text: z.string().min(1).max(200).optional(), limit }),
    ...readsFrom('netbox'),
    async handler(context, input) {
      const { client, externalId } = await open(context, 'netbox', input);
      return queryNetbox(client, { ...input, externalId, withPeers: holdsRoot(context.actor, 'read') });
    },
  }),
  defineFunction({
    name: 'librenms-query',
    description: 'What LibreNMS last polled, its open alerts, or its latest events. `ports` needs a node.',
    input: about.extend({ list: librenmsList, limit }),
    ...readsFrom('librenms'),
    async handler(context, input) {
      const { client, externalId } = await open(context, 'librenms', input);
      return queryLibrenms(client, input.list, externalId, input.limit);
    },
  }),
];
