import { loadActor, OPERATOR_ACCOUNT_ID } from '../../core/access/load-actor';
import { currentCursor, findNewMajorAlarm } from '../../core/estate/digest';
import type { Db } from '../../core/store/db';
import { sendToWorkflows } from '../../core/store/outbox';
import { sql } from '../../core/store/sql';
import { withdrawApprovals } from '../gate/approvals';

/** Withdraws proposals whose alarms have ended, and wakes the operators if there is a new major alarm. */
export function reactToAlarms(db: Db): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.serialize('react to alarms');
    await withdrawApprovals(
      tx,
      sql`proposal and alarm_ids <> '{}' and not exists (select from alarms where id = any(alarm_ids) and active)`,
      'The alarm behind it has cleared',
    );

    // All operators use the same account, so one check covers them all.
    const [since = null] = await tx.column<string>`select value from installation where name = 'alarms-seen'`;
    await tx.run`
      insert into installation (name, value) values ('alarms-seen', ${await currentCursor(tx)})
      on conflict (name) do update set value = excluded.value`;
    const account = await loadActor(tx, OPERATOR_ACCOUNT_ID);
    const alarmId = account && (await findNewMajorAlarm(tx, account, since));
    if (!alarmId) return;
    // Wait for operators that are starting an iteration: they are about to clear the flag without having seen
    // this alarm.
    await tx.run`select from operators where enabled order by id for no key update`;
    const alerted =
      await tx.column<number>`update operators set alerted = true where enabled and not alerted returning id`;
    await sendToWorkflows(tx, 'operator', alerted, { name: 'alarm', aboutId: alarmId });
  });
}
