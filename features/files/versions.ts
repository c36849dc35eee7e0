import { createHmac } from 'node:crypto';
import type { Vault } from '../../core/access/vault';
import { Refusal } from '../../core/common/errors';
import { type Concealed, replacePlaceholders } from '../../core/redact';
import type { Db } from '../../core/store/db';

interface Store {
  db: Db;
  vault: Vault;
}

/** Stores an encrypted copy of a file as it was read. The same text at the same path keeps its version. */
export async function saveFileVersion(
  { db, vault }: Store,
  nodeId: number,
  path: string,
  text: string,
): Promise<number> {
  const digest = createHmac('sha256', vault.derive('file versions')).update(`${path}\0${text}`).digest();
  const { id } = await db.one<{ id: number }>`
    insert into file_versions (node_id, path, digest, sealed) values (${nodeId}, ${path}, ${digest}, ${vault.seal(text)})
    on conflict (node_id, digest) do update set read_at = now() returning id`;
  return id;
}

export async function openVersion(
  { db, vault }: Store,
  nodeId: number,
  path: string,
  version: number,
): Promise<string> {
  const [sealed] = await db.column<Buffer>`
    select sealed from file_versions where id = ${version} and node_id = ${nodeId} and path = ${path}`;
  if (!sealed)
    throw new Refusal(
      'not-found',
      `version: ${version} is not a version of ${path} on this node. Read the file first`,
    );
  return vault.open<string>(sealed);
}

/** Versions are kept one day longer than an approval can wait. */
export async function pruneVersions(db: Db): Promise<void> {
  await db.run`delete from file_versions where read_at < now() - interval '31 days'`;
}

/**
 * Puts the old file's secrets back into an edited copy of its redacted text. A secret goes only into the file that it
 * came from, and only where it would be redacted again, so that it cannot be read back.
 */
export async function restoreSecrets(
  old: string,
  edited: string,
  conceal: (text: string) => Promise<Concealed>,
): Promise<string> {
  const before = await conceal(old);
  const restore = (text: string): string =>
    replacePlaceholders(text, (placeholder) => {
      const secret = before.secrets.get(placeholder);
      if (secret === undefined) throw new Refusal('invalid', `${placeholder} is not a secret of this file`);
      return secret;
    });
  if (restore(before.text) !== old)
    throw new Refusal(
      'invalid',
      'The secrets of this file cannot be put back exactly, so it cannot be edited',
    );

  const restored = restore(edited);
  const after = await conceal(restored);
  const times = (text: string, part: string): number => text.split(part).length;
  for (const placeholder of before.secrets.keys()) {
    if (times(after.text, placeholder) < times(edited, placeholder)) {
      throw new Refusal('invalid', `${placeholder} would stand where it is no longer recognised as a secret`);
    }
  }
  return restored;
}
