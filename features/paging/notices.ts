import { pluralize, shorten } from '../../core/common/text';
import { SEVERITIES, type Severity } from '../../core/estate/severity';
import { hasEnded, type Subject, type SubjectKind } from './subjects/subject';

const MAX_LISTED = 10;

const LISTS: Record<SubjectKind, { noun: string; link: string }> = {
  alarm: { noun: 'alarm', link: '/alarms' },
  observation: { noun: 'observation', link: '/observations' },
  incident: { noun: 'incident', link: '/incidents' },
  approval: { noun: 'approval', link: '/approvals' },
  watch: { noun: 'problem', link: '/' },
};

/** Why a notice is sent. `escalated` also gives the minutes that nobody has reacted for. */
export type Occasion =
  { reason: 'new' | 'update' | 'acknowledged' | 'ended' } | { reason: 'escalated'; minutes: number };

export interface NoticeText {
  title: string;
  body: string;
  link: string;
}

export function rankOf(severity: Severity): number {
  return SEVERITIES.indexOf(severity);
}

export function worstOf(items: { severity: Severity }[]): Severity {
  return SEVERITIES.findLast((level) => items.some(({ severity }) => severity === level)) ?? 'normal';
}

/** `mayQuote` says whether the reader may see a subject's full text. */
export function composeNotice(
  kind: SubjectKind,
  subjects: Subject[],
  occasion: Occasion,
  mayQuote: (subject: Subject) => boolean,
): NoticeText {
  const shown = subjects
    .map((subject) =>
      mayQuote(subject)
        ? { ...subject, title: subject.fullTitle ?? subject.title, body: subject.fullBody ?? subject.body }
        : subject,
    )
    .sort((a, b) => Number(hasEnded(a)) - Number(hasEnded(b)) || rankOf(b.severity) - rankOf(a.severity));
  const [first] = shown;
  const { title, body, link } = first && shown.length === 1 ? describeOne(first) : describeMany(kind, shown);
  const isFollowUp = occasion.reason === 'acknowledged' || occasion.reason === 'ended';
  return {
    title: shorten([headingOf(kind, shown, occasion), title].filter(Boolean).join(': '), 255),
    body: isFollowUp ? whoHandled(shown) : body,
    link,
  };
}

function lineOf({ object, title }: Subject): string {
  const line = title.replace(/\s+/g, ' ');
  return object && !line.startsWith(`${object} `) ? `${object}: ${line}` : line;
}

function describeOne(subject: Subject): NoticeText {
  const line = lineOf(subject);
  // A title has room for only the start of a long message.
  return { ...subject, title: line, body: line.length > 200 ? `${line}\n\n${subject.body}` : subject.body };
}

function describeMany(kind: SubjectKind, subjects: Subject[]): NoticeText {
  const { noun, link } = LISTS[kind];
  const active = subjects.filter((subject) => !hasEnded(subject));
  const ended = active.length > 0 ? subjects.length - active.length : 0;
  const [first] = subjects;
  const lines = [
    ...active
      .slice(0, MAX_LISTED)
      .map((subject) => `- ${subject.severity}: ${shorten(lineOf(subject), 200)}`),
    active.length > MAX_LISTED && `- and ${pluralize(active.length - MAX_LISTED, 'more', 'more')}`,
    ended > 0 && `Ended: ${pluralize(ended, noun)}.`,
  ];
  return {
    title: first
      ? `${pluralize(subjects.length - ended, noun)}, including ${lineOf(first)}`
      : `The ${noun} was deleted`,
    body: lines.filter(Boolean).join('\n'),
    link,
  };
}

function headingOf(kind: SubjectKind, subjects: Subject[], occasion: Occasion): string {
  switch (occasion.reason) {
    case 'new':
      if (kind === 'approval' || kind === 'watch') return '';
      return worstOf(subjects).replace(/^./, (letter) => letter.toUpperCase());
    case 'update':
      return 'Update';
    case 'escalated':
      if (occasion.minutes === 0) return kind === 'approval' ? '' : 'Not acknowledged';
      return `${kind === 'approval' ? 'Not answered' : 'Not acknowledged'} for ${pluralize(occasion.minutes, 'minute')}`;
    case 'acknowledged':
      return 'Acknowledged';
    case 'ended':
      return subjects.length > 0 && subjects.every(({ status }) => status === 'recovered')
        ? 'Recovered'
        : 'Closed';
  }
}

function whoHandled(subjects: Subject[]): string {
  const names = [...new Set(subjects.flatMap(({ handler }) => handler ?? []))];
  if (names.length > 0) return `Handled by ${names.slice(0, MAX_LISTED).join(', ')}.`;
  return subjects.every(hasEnded) ? '' : 'It is silenced, in maintenance or unmanaged.';
}
