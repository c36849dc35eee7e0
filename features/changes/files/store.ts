import type { Vault } from '../../../core/access/vault';
import type { Db } from '../../../core/store/db';
import { allOf, sql } from '../../../core/store/sql';
import type { FileEdit } from './scripts';

export function loadFileEdits(db: Db, changeId: number, nodeId?: number): Promise<FileEdit[]> {
  return db.column<FileEdit>`
    select edit from change_files where change_id = ${changeId} and ${allOf(nodeId && sql`node_id = ${nodeId}`)} order by position`;
}

/** Returns pairs of a placeholder and its value. */
export async function openFileSecrets(
  db: Db,
  vault: Vault,
  changeId: number,
  nodeId: number,
): Promise<[string, string][]> {
  const sealed =
    await db.column<Buffer>`select secrets from change_files where change_id = ${changeId} and node_id = ${nodeId}`;
  return sealed.flatMap((secrets) => Object.entries(vault.open<Record<string, string>>(secrets)));
}
