import { z } from 'zod';
import { type Actor, hasRight } from '../../core/access/actor';
import { timestamp } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import type { Call } from './calls';
import type { Restrictions } from './change-policy';
import { idsOf } from './checks';
import { requireOtherApprover } from './decisions';
import type { Target } from './operation';

export const disabled = defineSetting({
  name: 'AI.Disabled',
  description: 'The names of skills and functions that no model may use',
  schema: z.array(z.string().regex(/^[\w-]{1,64}$/)).max(1000),
  default: [],
});

export const configurationMode = z.object({ until: timestamp.nullable().describe('Null while it is off') });

export async function getConfigurationMode(
  db: Db,
  userId: number,
): Promise<z.output<typeof configurationMode>> {
  const [until = null] =
    await db.column<Date>`select until from configuration_modes where user_id = ${userId} and until > clock_timestamp()`;
  return { until };
}

export async function setConfigurationMode(db: Db, userId: number, minutes: number): Promise<void> {
  await db.run`
    insert into configuration_modes (user_id, until) values (${userId}, now() + make_interval(mins => ${minutes}))
    on conflict (user_id) do update set until = excluded.until`;
}

/** Whether a change may be sent with no approval. When any of this fails, a person is asked as usual. */
export async function maySkipApproval(
  db: Db,
  actor: Actor,
  call: Call,
  targets: Target[] | undefined,
  restrictions: Restrictions,
): Promise<boolean> {
  if (call.permission !== 'go-nuts' || !hasRight(actor, 'go-nuts') || call.suspect !== null) return false;
  if (restrictions.needsTicket || restrictions.needsSecondApprover || restrictions.override) return false;
  if (!(await getConfigurationMode(db, actor.id)).until || (await readSetting(db, requireOtherApprover)))
    return false;
  // A write that is still `sent` counts as unknown too, because its worker may have died.
  const unsettled = await db.first`
    select from ledger where node_id = any(${idsOf(targets)}) and state in ('sent', 'unknown') and call_id <> ${call.id}`;
  return !unsettled;
}
