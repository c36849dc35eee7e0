import type { Db } from '../../core/store/db';
import { days } from '../../core/store/setting-ranges';
import { defineSetting, readSetting } from '../../core/store/settings';
import { joinWindow } from './storms';

const retention = defineSetting({
  name: 'Incidents.RetentionDays',
  description: 'Days for which resolved and closed incidents are kept',
  schema: days(),
  default: 730,
});

const BATCH = 2000;

export async function pruneIncidents(db: Db): Promise<void> {
  await db.run`
    delete from incidents where id in (
      select id from incidents
      where not active and changed_at < now() - make_interval(days => ${await readSetting(db, retention)})
      limit ${BATCH})`;
  await db.run`
    delete from incident_causes where seen_at < now() - make_interval(secs => ${await readSetting(db, joinWindow)})`;
}
