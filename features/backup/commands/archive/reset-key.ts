import { hasKey, hasSameKey, storedKey } from '../../../../core/access/master-key';
import { Vault } from '../../../../core/access/vault';
import { Refusal } from '../../../../core/common/errors';
import { shorten } from '../../../../core/common/text';
import { postMessage } from '../../../../core/messages/post';
import type { Db } from '../../../../core/store/db';
import { isWorkerPresent } from '../../../../core/store/presence';
import { dropSealed, listSealed } from '../../sealed';
import type { Installation } from './take';

/** Returns what is lost with the key. It is dropped only if `confirmed`. */
export async function resetKey(
  db: Db,
  { env, dataDir }: Installation,
  confirmed: boolean,
): Promise<string[]> {
  if (!(await hasKey(db))) {
    throw new Refusal('conflict', 'This database has no secret key yet. The next start gives it one.');
  }
  const key = storedKey(env, dataDir);
  if (key && (await hasSameKey(db, new Vault(key)))) {
    throw new Refusal(
      'conflict',
      'The secret key is there and fits this database, so nothing needs to be dropped.',
    );
  }
  if (!confirmed) return listSealed(db);
  if (await isWorkerPresent(db)) {
    throw new Refusal(
      'conflict',
      'A worker used this database in the last 30 seconds. Stop every Nocturne process first.',
    );
  }
  return db.transaction(async (tx) => {
    const losses = await dropSealed(tx);
    await postMessage(tx, {
      type: 'alert',
      title: 'The secret key was reset',
      body: shorten(['Everything that the old key sealed was dropped.', ...losses].join('\n\n'), 10_000),
      to: { right: 'administer' },
    });
    return losses;
  });
}
