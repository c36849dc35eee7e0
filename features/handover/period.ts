import pLimit from 'p-limit';
import { formatDuration } from '../../core/common/duration';
import { shorten } from '../../core/common/text';
import { messageFor } from '../../core/estate/full-message';
import { MONITORED } from '../../core/estate/monitored';
import { joinVisibleSource, sourceName } from '../../core/estate/sources';
import { type Sql, sql } from '../../core/store/sql';
import type { Context } from '../../engine/gate/operation';
import { type Fix, getShortTimeline, type IncidentRow, selectIncidents, type Timeline } from '../incidents';
import { type Item, MAX_ITEMS } from './schema';

const TEXT_LENGTH = 300;
const INCIDENTS_AT_ONCE = 3;

export type Story = IncidentRow & Timeline;

/** The incidents that began, came back or ended since then, newest first. */
export async function incidentsSince(context: Context, since: Date): Promise<Story[]> {
  const incidents = await selectIncidents(
    context.db,
    context.actor,
    sql`merged_into is null and (greatest(incidents.created_at, resolved_at) >= ${since} or incidents.id in (
        select incident_id from incident_alarms join alarms on alarms.id = alarm_id where alarms.created_at >= ${since}))
      order by incidents.id desc limit ${MAX_ITEMS + 1}`,
  );
  return pLimit(INCIDENTS_AT_ONCE).map(incidents, async (incident) => ({
    ...incident,
    ...(await getShortTimeline(context, incident)),
  }));
}

export function secondsBetween(from: Date, to: Date): number {
  return Math.max(Math.round((+to - +from) / 1000), 0);
}

export function incidentItem({ id, title, object, state, beganAt, recoveredAt, entries }: Story): Item {
  const diagnosis = entries.findLast(({ kind }) => kind === 'diagnosis');
  const finding =
    diagnosis && (diagnosis.link?.startsWith('/observations/') ? diagnosis.title : diagnosis.detail);
  const sentences = [
    finding && `Diagnosis: ${shorten(finding, TEXT_LENGTH).replace(/\.?$/, '.')}`,
    recoveredAt
      ? `It recovered after ${formatDuration(secondsBetween(beganAt, recoveredAt))}.`
      : 'It has not recovered.',
  ];
  return {
    time: beganAt,
    title: withObject(object, title),
    state,
    detail: sentences.filter(Boolean).join(' '),
    link: `/incidents/${id}`,
  };
}

export function withObject(object: string | null, title: string): string {
  const line = title.trim().replace(/\s*\n\s*/g, '; ');
  return shorten(object && !line.includes(object) ? `${object}: ${line}` : line, TEXT_LENGTH);
}

/** Major and critical alarms that no incident tells of, as when automatic incidents are off. */
export async function alarmsWithoutIncident({ db, actor }: Context, condition: Sql): Promise<Item[]> {
  const alarms = await db.all<{
    id: number;
    time: Date;
    object: string | null;
    message: string;
    severity: string;
    state: string;
  }>`
    select alarms.id, alarms.created_at as time, ${sourceName(sql`object_id`)} as object, ${messageFor(actor)} as message,
      severity::text, state
    from alarms ${joinVisibleSource(actor, sql`object_id`)}
    where severity >= 'major' and ${MONITORED} and ${condition} and not exists (
      select from incident_alarms join incidents on incidents.id = incident_id
      where alarm_id = alarms.id and (incidents.active or not alarms.active))
    order by alarms.id desc limit ${MAX_ITEMS + 1}`;
  return alarms.map(({ id, time, object, message, severity, state }) => ({
    time,
    title: withObject(object, message),
    state: severity,
    detail: `Alarm ${id} is ${state}.`,
    link: `/alarms/${id}`,
  }));
}

export function changeItem({ action, nodes, approvalId, approver, byPlaybook, user, outcome }: Fix): Item {
  const who = approver ?? 'a deleted user';
  const author = byPlaybook
    ? `A playbook did it, which ${who} had approved.`
    : approvalId
      ? `${who} approved it.`
      : `It ran for ${user} without an approval.`;
  const approvalLink = approvalId ? `/approvals/${approvalId}` : null;
  return {
    time: outcome.sentAt ?? new Date(),
    title: withObject(null, `${shorten(nodes.join(', '), TEXT_LENGTH / 3)}: ${action}`),
    state: outcome.state,
    detail: `${author} ${outcome.summary}`,
    link: outcome.changeId ? `/changes/${outcome.changeId}` : approvalLink,
  };
}
