import { z } from 'zod';
import { timestamp } from '../../../core/common/schemas';
import { sql } from '../../../core/store/sql';
import type { Reader } from '../../snapshots';
import { listActivity } from '../activity';
import { alarmsOf, findIncident, type IncidentRow } from '../views';
import { type PartialEntry, type TimelineEntry, timelineEntry } from './entry';
import { alarmEntries, changeEntries } from './fault-entries';
import { type Fix, fixesOf, MAX_OF_A_KIND } from './fixes';
import { approvalEntries, commentEntries, fixEntries, observationEntries, runEntries } from './work-entries';

export const timeline = z.object({
  beganAt: timestamp.describe('Its first alarm, or else when it was opened'),
  diagnosedAt: timestamp.nullable().describe('Its first diagnosis or proposal'),
  recoveredAt: timestamp.nullable().describe('When its last alarm ended, or else when it was resolved'),
  entries: z.array(timelineEntry).describe(`Oldest first, and at most ${MAX_OF_A_KIND} from each source`),
});
export type Timeline = z.output<typeof timeline>;

const KINDS = timelineEntry.shape.kind.options;

/** The whole story of an incident, as far as the reader may see it. */
export async function getTimeline(reader: Reader, incidentId: number): Promise<Timeline> {
  const { db, actor } = reader;
  const { incident } = await findIncident(db, actor, incidentId);
  const fixes = await fixesOf(db, actor, incidentId);
  return timelineOf(incident, [
    ...(await changeEntries(reader, incidentId)),
    ...(await mainEntries(reader, incidentId, fixes)),
    ...fixEntries(fixes),
    ...(await handlingEntries(reader, incidentId)),
  ]);
}

/** The same times and diagnoses as in the whole story, with half of the queries. */
export async function getShortTimeline(reader: Reader, incident: IncidentRow): Promise<Timeline> {
  return timelineOf(incident, await mainEntries(reader, incident.id, []));
}

async function mainEntries(reader: Reader, incidentId: number, fixes: Fix[]): Promise<PartialEntry[]> {
  const alarmIds = await reader.db
    .column<number>`select alarms.id from ${alarmsOf(reader.actor, sql`${incidentId}`)}`;
  return [
    ...(await alarmEntries(reader, incidentId)),
    ...(await observationEntries(reader, incidentId)),
    ...(await runEntries(reader, incidentId)),
    ...(await approvalEntries(reader, incidentId, fixes)),
    ...(await commentEntries(reader, incidentId, alarmIds)),
  ];
}

function timelineOf(incident: IncidentRow, found: PartialEntry[]): Timeline {
  const entries = found
    .map(completed)
    .sort((a, b) => +a.time - +b.time || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));

  const first = (...kinds: TimelineEntry['kind'][]): Date | null =>
    entries.find(({ kind }) => kinds.includes(kind))?.time ?? null;
  const lastRecovery = entries.findLast(({ kind }) => kind === 'recovery')?.time;
  const hasActiveAlarms = incident.severity !== null;
  return {
    beganAt: first('alarm') ?? incident.createdAt,
    diagnosedAt: first('diagnosis', 'proposal'),
    recoveredAt: hasActiveAlarms ? null : (lastRecovery ?? incident.resolvedAt),
    entries,
  };
}

function completed({ time, kind, title, state, detail, command, by, link }: PartialEntry): TimelineEntry {
  return {
    time,
    kind,
    title,
    state: state ?? null,
    detail: detail ?? null,
    command: command ?? null,
    by: by ?? null,
    link: link ?? null,
  };
}

/** Comments, analyses and linked alarms have entries of their own. */
async function handlingEntries({ db, actor }: Reader, incidentId: number): Promise<PartialEntry[]> {
  const types = ['created', 'state', 'assigned', 'merged', 'alarms-unlinked'];
  const { items } = await listActivity(
    db,
    actor,
    incidentId,
    { limit: MAX_OF_A_KIND },
    sql`type = any(${types})`,
  );
  return items.reverse().map(({ time, type, user, oldValue, newValue, alarmIds }) => {
    const titles: Record<string, string> = {
      created: 'The incident was opened',
      state: `The incident was marked as ${newValue?.replace('-', ' ')}`,
      assigned: `The incident was assigned to ${newValue ?? 'nobody'}`,
      merged: `Incident ${oldValue} was merged into incident ${newValue}`,
    };
    return {
      time,
      kind: 'handling',
      title: titles[type] ?? `Alarm ${alarmIds.join(', ')} was taken out`,
      by: user,
    };
  });
}
