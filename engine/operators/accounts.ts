import { loadActor, OPERATOR_ACCOUNT_ID } from '../../core/access/load-actor';
import { seesAllSeenBy } from '../../core/access/visibility';
import { Refusal } from '../../core/common/errors';
import type { Deletion } from '../../core/estate/keep-history';
import { findObject, ROOT_ID } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import type { Context } from '../gate/operation';

/**
 * The account that an operator of this container runs as. Each container has its own, with `read` on that container
 * alone. So every rule about who may read a model's words applies as it does to a user.
 */
export async function accountFor({ db, actor }: Context, containerId: number | null): Promise<number> {
  if (containerId === null || containerId === ROOT_ID) return OPERATOR_ACCOUNT_ID;
  const container = await findObject(db, actor, containerId);
  if (container.class !== 'container')
    throw new Refusal('invalid', `containerId: ${container.name} is not a container`);

  const { id } = await db.one<{ id: number }>`
    insert into principals (kind, name) values ('operator', ${`ai-operator/${containerId}`})
    on conflict (lower(name)) do update set enabled = true returning id`;
  await db.run`insert into grants values (${id}, ${containerId}, '{read}') on conflict do nothing`;
  if (!(await loadActor(db, id)))
    throw new Refusal('invalid', `containerId: ai-operator is disabled, or cannot read ${container.name}`);
  return id;
}

/** The author of an operator's instructions could make it reveal anything that its account can read. */
export async function requireSameVisibility({ db, actor }: Context, accountId: number): Promise<void> {
  const [sees] = await db.column<boolean>`select ${seesAllSeenBy(actor, sql`${accountId}::integer`)}`;
  if (!sees)
    throw new Refusal(
      'forbidden',
      'To instruct an operator you must be able to read all that ai-operator can, or bind it to a container that you can read',
    );
}

/** Without its container an operator would watch nothing, and nobody might notice. */
export async function refuseIfWatched(tx: Db, { objectIds }: Deletion): Promise<void> {
  const bound = await tx.first<{ id: number; name: string }>`
    select operators.id, objects.name from operators join objects on objects.id = container_id
    where container_id = any(${objectIds}) limit 1`;
  if (bound)
    throw new Refusal(
      'conflict',
      `Operator ${bound.id} is bound to ${bound.name}. Delete the operator first.`,
    );
}
