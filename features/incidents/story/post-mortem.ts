import { formatDuration } from '../../../core/common/duration';
import { bullets, fenced, plain } from '../../../core/common/markdown';
import type { Reader } from '../../snapshots';
import { getIncident } from '../views';
import type { TimelineEntry } from './entry';
import { getTimeline } from './timeline';

/** A draft for a person to finish. It states what the records hold, and leaves the judgement open. */
export async function draftPostMortem(reader: Reader, incidentId: number): Promise<string> {
  const { title, description, state, assignee, alarms, alarmCount } = await getIncident(
    reader.db,
    reader.actor,
    incidentId,
  );
  const { beganAt, diagnosedAt, recoveredAt, entries } = await getTimeline(reader, incidentId);
  const after = (time: Date | null): string =>
    time
      ? `${timeOf(time)}, after ${formatDuration(Math.max(0, Math.round((+time - +beganAt) / 1000)))}`
      : 'not yet';
  const ofKind = (wanted: TimelineEntry['kind']): TimelineEntry[] =>
    entries.filter(({ kind }) => kind === wanted);
  const objects = [...new Set(alarms.flatMap(({ object }) => object ?? []))];

  const parts = [
    `# Post-mortem draft: ${plain(title)}`,
    bullets([
      `Incident ${incidentId}, ${state}${assignee ? `, assigned to ${assignee}` : ''}`,
      `Began: ${timeOf(beganAt)}`,
      `Diagnosed: ${recoveredAt && !diagnosedAt ? 'no diagnosis was recorded' : after(diagnosedAt)}`,
      `Recovered: ${after(recoveredAt)}`,
      `Alarms: ${alarmCount}${objects.length > 0 ? `, on ${objects.join(', ')}` : ''}${alarmCount > alarms.length ? ' and others' : ''}`,
    ]),
    plain(description),
    '## Impact',
    '_To be written: who was affected, and how._',
    '## Diagnosis',
    ...section(ofKind('diagnosis'), 'No diagnosis was recorded.'),
    '## What was done',
    ...section(ofKind('result'), 'Nocturne sent no command.'),
    '## Timeline',
    bullets(entries.map(lineOf)),
    '## Follow-up',
    '_To be written: what keeps this from happening again, and who does it._',
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function section(entries: TimelineEntry[], otherwise: string): string[] {
  if (entries.length === 0) return [otherwise];
  return entries.flatMap(({ title, command, detail }) => [
    `### ${plain(title)}`,
    command ? fenced(command) : '',
    plain(detail ?? ''),
  ]);
}

/** The sections above hold the details of diagnoses and results. */
function lineOf({ time, kind, title, by, command, detail }: TimelineEntry): string {
  const more = kind === 'diagnosis' ? [] : [command?.split('\n', 1)[0], detail?.replaceAll('\n', '; ')];
  return [`${timeOf(time)}: ${title}${by ? ` (${by})` : ''}`, ...more].filter(Boolean).join(' · ');
}

function timeOf(time: Date): string {
  return `${time.toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}
