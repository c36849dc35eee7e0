import type { Vault } from '../../core/access/vault';
import type { Db } from '../../core/store/db';
import type { Services, Target } from '../../engine/gate/operation';
import { configuration } from './configuration';

/**
 * A backup holds placeholders. If `output` is a node's configuration before redaction, this keeps what they stand for,
 * for as long as a backup may need it.
 */
export async function keepNodeSecrets(
  { db, vault, conceal }: Pick<Services, 'db' | 'vault' | 'conceal'>,
  { id, platform }: Target,
  command: string,
  output: string,
): Promise<void> {
  const reader = platform && configuration.commands[platform];
  if (!reader || !command.includes(reader.command)) return;
  // A value with a line break could not be typed as part of one line.
  const found = [...(await conceal(output, platform)).secrets].filter(([, value]) => !/[\r\n]/.test(value));
  if (found.length === 0) return;
  await db.prepared.run`
    insert into node_secrets (node_id, placeholder, secret)
    select id, placeholder, secret
    from objects, unnest(${found.map(([placeholder]) => placeholder)}::text[], ${found.map(([, value]) => vault.seal(value))}::bytea[])
      as found (placeholder, secret)
    where id = ${id} order by placeholder
    on conflict (node_id, placeholder) do update set seen_at = now() where node_secrets.seen_at < now() - interval '1 hour'`;
  await db.prepared.run`
    delete from node_secrets where node_id = ${id}
      and seen_at < (select min(taken_at) - interval '1 day' from config_backups where node_id = ${id})`;
}

/** Returns pairs of a placeholder and its value. */
export async function openNodeSecrets(db: Db, vault: Vault, nodeId: number): Promise<[string, string][]> {
  const rows = await db.all<{ placeholder: string; secret: Buffer }>`
    select placeholder, secret from node_secrets where node_id = ${nodeId}`;
  return rows.map(({ placeholder, secret }) => [placeholder, vault.open<string>(secret)]);
}
