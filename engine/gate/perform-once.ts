import { createHmac } from 'node:crypto';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import type { AssistantFunction, Context, Operation } from './operation';
import { perform } from './perform';

/**
 * Performs a user's call under an idempotency key. A repeated request gets the first reply and does nothing.
 * Only successes are stored: a refused or interrupted call did nothing, so it may be retried.
 */
export function performOnce(
  context: Context,
  definition: Operation | AssistantFunction,
  input: unknown,
  key: string,
): Promise<unknown> {
  const { actor, vault, leases, signal } = context;
  // The fingerprint includes the rights, so that a limited token cannot fetch the reply to a more powerful
  // one.
  const fingerprint = createHmac('sha256', vault.derive('requests'))
    .update(JSON.stringify([definition.name, input, actor.rights.toSorted()]))
    .digest('base64url');

  const recallOrPerform = async (db: Db): Promise<unknown> => {
    const earlier = await db.first<{ fingerprint: string; reply: Buffer }>`
      select fingerprint, reply from remembered_replies where user_id = ${actor.id} and key = ${key}`;
    if (earlier && earlier.fingerprint !== fingerprint)
      throw new Refusal('invalid', 'Idempotency-Key: it was already used for another request');
    if (earlier) return vault.open<{ output?: unknown }>(earlier.reply).output;

    const output = await perform({ ...context, db }, definition, input);
    await db.run`
      insert into remembered_replies (user_id, key, fingerprint, reply)
      select id, ${key}, ${fingerprint}, ${vault.seal({ output })} from principals where id = ${actor.id}`;
    return output;
  };

  const lockName = `request ${actor.id} ${key}`;
  if (definition.remote) return leases.hold(lockName, 1, signal, () => recallOrPerform(context.db));
  return context.db.transaction(async (tx) => {
    await tx.serialize(lockName);
    return recallOrPerform(tx);
  });
}

export async function forgetOldReplies(db: Db): Promise<void> {
  await db.run`delete from remembered_replies where created_at < now() - interval '24 hours'`;
}
