import { pluralize } from '../../../core/common/text';
import { messageFor } from '../../../core/estate/full-message';
import { sourceName } from '../../../core/estate/sources';
import { sql } from '../../../core/store/sql';
import { changesSince, describeChange, type Reader, type StateChange } from '../../snapshots';
import { alarmsOf } from '../views';
import type { PartialEntry } from './entry';
import { MAX_OF_A_KIND } from './fixes';
import { SCOPE } from './links';

/** Changes from this long before the first alarm are shown, because one of them may be the cause. */
const LOOK_BACK_MS = 3_600_000;
const LINES_OF_A_CHANGE = 10;

interface Alarm {
  id: number;
  severity: string;
  state: string;
  active: boolean;
  object: string | null;
  message: string;
  handler: string | null;
  createdAt: Date;
  changedAt: Date;
}

/** When the first alarms began and ended. The last one to end is always included, since it ends the fault. */
export async function alarmEntries({ db, actor }: Reader, incidentId: number): Promise<PartialEntry[]> {
  const alarms = await db.all<Alarm>`
    select id, severity, state, active, object, message, handler, created_at, changed_at from (
      select alarms.id, severity, state, active, ${sourceName(sql`object_id`)} as object, left(${messageFor(actor)}, 300) as message,
        (select name from principals where id = handler_id) as handler, alarms.created_at, changed_at,
        row_number() over (order by alarms.id) as from_first,
        row_number() over (order by active desc, changed_at desc) as from_last
      from ${alarmsOf(actor, sql`${incidentId}`)}) numbered
    where from_first < ${MAX_OF_A_KIND} or from_last = 1 order by id`;
  return alarms.flatMap(({ id, severity, state, active, object, message, handler, createdAt, changedAt }) => {
    const link = `/alarms/${id}`;
    const name = `Alarm ${id}${object ? ` on ${object}` : ''}`;
    const raised: PartialEntry = {
      time: createdAt,
      kind: 'alarm',
      state: severity,
      title: name,
      detail: message,
      link,
    };
    if (state === 'outstanding') return [raised];
    const title = state === 'resolved' && !handler ? `${name} cleared` : `${name} was ${state}`;
    return [
      raised,
      { time: changedAt, kind: active ? 'handling' : 'recovery', state, title, by: handler, link },
    ];
  });
}

/** One entry for each snapshot that differed, from before the fault until its end. */
export async function changeEntries(reader: Reader, incidentId: number): Promise<PartialEntry[]> {
  const { nodeIds, beganAt, endedAt } = await reader.db.one<{
    nodeIds: number[];
    beganAt: Date;
    endedAt: Date;
  }>`
    select node_ids, began_at, ended_at from incidents ${SCOPE} where id = ${incidentId}`;
  const changes = await changesSince(reader, nodeIds, new Date(beganAt.getTime() - LOOK_BACK_MS));
  const bySnapshot = new Map<string, [StateChange, ...StateChange[]]>();
  for (const change of changes.filter(({ lastSeenAt }) => lastSeenAt <= endedAt)) {
    const key = `${change.nodeId} ${change.firstSeenAt.getTime()}`;
    const earlier = bySnapshot.get(key);
    if (earlier) earlier.push(change);
    else bySnapshot.set(key, [change]);
  }
  return [...bySnapshot.values()].slice(0, MAX_OF_A_KIND).map((found) => {
    const [{ node, nodeId, firstSeenAt }] = found;
    const settingsFirst = found.toSorted((a, b) => a.nature.localeCompare(b.nature));
    return {
      time: firstSeenAt,
      kind: 'what-changed',
      title: `A snapshot of ${node} showed ${pluralize(found.length, 'change')}`,
      detail: settingsFirst.slice(0, LINES_OF_A_CHANGE).map(describeChange).join('\n'),
      by: found.find(({ by }) => by)?.by?.summary,
      link: `/objects/${nodeId}/what-changed`,
    };
  });
}
