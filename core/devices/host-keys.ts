import { createHash } from 'node:crypto';
import { z } from 'zod';
import { Refusal, requireFound } from '../common/errors';
import { id, timestamp } from '../common/schemas';
import { batched } from '../store/batched';
import type { Db } from '../store/db';
import { oldestFirst, type Page, type PageRequest, toPage } from '../store/page';
import { json, sql } from '../store/sql';
import { describeEndpoints, type SshRoute, sshServerKey } from './routes';

export const pinnedHostKey = z.object({
  id,
  endpoint: z.string(),
  type: z.string(),
  fingerprint: z.string().describe('As `ssh-keygen -l` prints it'),
  pinnedAt: timestamp,
});
export type PinnedHostKey = z.output<typeof pinnedHostKey>;

/** A key in SSH's wire format starts with its type, behind a 32-bit length. */
function describeKey(key: Buffer): Pick<PinnedHostKey, 'type' | 'fingerprint'> {
  const digest = createHash('sha256').update(key).digest('base64').replace(/=$/, '');
  return { type: key.toString('ascii', 4, 4 + key.readUInt32BE()), fingerprint: `SHA256:${digest}` };
}

function keysOf(endpoints: string[], rows: PinnedHostKey[]): (PinnedHostKey | undefined)[] {
  const byEndpoint = new Map(rows.map((row) => [row.endpoint, row]));
  return endpoints.map((endpoint) => byEndpoint.get(endpoint));
}

export const findHostKey = batched(async (db, routes: readonly SshRoute[]) => {
  const endpoints = routes.map(sshServerKey);
  return keysOf(endpoints, await db.all`select * from host_keys where endpoint = any(${endpoints})`);
});

const pinKeys = batched(async (db, keys: readonly Omit<PinnedHostKey, 'id' | 'pinnedAt'>[]) => {
  const pinned = await db.all<PinnedHostKey>`
    insert into host_keys (endpoint, type, fingerprint)
    select distinct on (endpoint) * from json_to_recordset(${json(keys)}) as seen(endpoint text, type text, fingerprint text)
    order by endpoint
    on conflict (endpoint) do update set endpoint = excluded.endpoint
    returning *`;
  return keysOf(
    keys.map(({ endpoint }) => endpoint),
    pinned,
  );
});

/** If two first logins happen at once, one pins its key and the other gets that pinned key back. */
export async function pinHostKey(db: Db, route: SshRoute, key: Buffer): Promise<PinnedHostKey> {
  return requireFound(
    await pinKeys(db, { endpoint: sshServerKey(route), ...describeKey(key) }),
    'The host key',
  );
}

export function requireHostKey(route: SshRoute, pinned: PinnedHostKey, key: Buffer): void {
  const { type, fingerprint } = describeKey(key);
  if (fingerprint === pinned.fingerprint) return;
  throw new Refusal(
    'conflict',
    `The host key of ${route.name} has changed from ${pinned.type} ${pinned.fingerprint} to ${type} ` +
      `${fingerprint}, so no login was tried. If the device was replaced, an admin can forget the old key: ` +
      `DELETE /v1/host-keys/${pinned.id}`,
  );
}

/**
 * Runs `reroute`, which gives these nodes new addresses. They, and the nodes behind them, must then show
 * the key that they had before, where a first login would trust whatever answers.
 */
export async function keepingHostKeys(
  db: Db,
  nodeIds: number[],
  reroute: () => Promise<void>,
): Promise<void> {
  if (nodeIds.length === 0) return reroute();
  const affectedIds =
    await db.column<number>`select id from objects where id = any(${nodeIds}) or ssh ? 'jumpHostId'`;
  const before = await describeEndpoints(db, affectedIds, sshServerKey);
  await reroute();
  const after = await describeEndpoints(db, affectedIds, sshServerKey);
  await db.run`
    insert into host_keys (endpoint, type, fingerprint)
    select distinct on (becomes) becomes, type, fingerprint
    from unnest(${affectedIds.map((id) => before.get(id))}::text[], ${affectedIds.map((id) => after.get(id))}::text[])
      as moved(was, becomes)
    join host_keys on endpoint = was and was <> becomes
    on conflict (endpoint) do update set type = excluded.type, fingerprint = excluded.fingerprint, pinned_at = now()`;
}

export async function listHostKeys(db: Db, page: PageRequest): Promise<Page<PinnedHostKey>> {
  const rows = await db.all<PinnedHostKey>`select * from host_keys where true ${oldestFirst(sql`id`, page)}`;
  return toPage(rows, page);
}

export async function forgetHostKey(db: Db, keyId: number): Promise<void> {
  requireFound(await db.first`delete from host_keys where id = ${keyId} returning id`, `Host key ${keyId}`);
}
