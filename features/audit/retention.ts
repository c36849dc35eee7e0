import type { Db } from '../../core/store/db';
import { days } from '../../core/store/setting-ranges';
import { defineSetting, readSetting } from '../../core/store/settings';

const auditRetention = defineSetting({
  name: 'Audit.Retention',
  description: 'Days that audit rows are kept',
  schema: days(),
  default: 730,
});

const BATCH = 2000;

export async function pruneAudit(db: Db): Promise<void> {
  await db.run`
    delete from audit where id in (
      select id from audit where time < now() - make_interval(days => ${await readSetting(db, auditRetention)})
      limit ${BATCH})`;
}
