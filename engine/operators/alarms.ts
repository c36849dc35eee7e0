import { loadActor, OPERATOR_ACCOUNT_ID } from '../../core/access/load-actor';
import { requireFound } from '../../core/common/errors';
import { currentCursor, newMajorAlarmsBelow } from '../../core/estate/digest';
import { ROOT_ID } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { sendToWorkflows } from '../../core/store/outbox';
import { sql } from '../../core/store/sql';
import { withdrawApprovals } from '../gate/approvals';

/** Withdraws proposals whose alarms have ended, and wakes the operators that watch a new major alarm's node. */
export function reactToAlarms(db: Db): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.serialize('react to alarms');
    await withdrawApprovals(
      tx,
      sql`proposal and alarm_ids <> '{}' and not exists (select from alarms where id = any(alarm_ids) and active)`,
      'The alarm behind it has cleared',
    );

    // No operator sees more than ai-operator, so one check covers them all.
    const [since = null] = await tx.column<string>`select value from installation where name = 'alarms-seen'`;
    await tx.run`
      insert into installation (name, value) values ('alarms-seen', ${await currentCursor(tx)})
      on conflict (name) do update set value = excluded.value`;
    const account = await loadActor(tx, OPERATOR_ACCOUNT_ID);
    const alarms = account ? await newMajorAlarmsBelow(tx, account, since) : new Map<number, number>();
    if (alarms.size === 0) return;
    const concerned = sql`enabled and coalesce(container_id, ${ROOT_ID}) = any(${[...alarms.keys()]})`;
    // Wait for operators that are starting an iteration: they are about to clear the flag without having seen
    // this alarm.
    await tx.run`select from operators where ${concerned} order by id for no key update`;
    const alerted = await tx.all<{ containerId: number; ids: number[] }>`
      with alerted as (update operators set alerted = true where ${concerned} and not alerted returning id, container_id)
      select coalesce(container_id, ${ROOT_ID}) as container_id, array_agg(id) as ids from alerted group by 1`;
    for (const { containerId, ids } of alerted)
      await sendToWorkflows(tx, 'operator', ids, {
        name: 'alarm',
        aboutId: requireFound(alarms.get(containerId), 'The alarm'),
      });
  });
}
