import { rankOf, worstOf } from './notices';
import { pagesOf, report } from './pages';
import { isDue, maySee, type Pass, type Receiver } from './pass';
import type { Subject, SubjectKind } from './subjects/subject';

/** Pages a receiver about the faults that are due, and that it has not been told about. */
export async function pageByDefault(pass: Pass, receiver: Receiver): Promise<void> {
  if (pass.settings.enabled && receiver.types.includes('alert')) {
    for (const kind of ['watch', 'alarm', 'observation'] as const) await pageFaults(pass, receiver, kind);
  }
  // Other channels get an approval request as a message. PagerDuty must also hear when it has been answered.
  if (receiver.kind === 'pagerduty' && receiver.types.includes('approval-request')) {
    for (const approval of untold(pass, receiver, 'approval')) {
      await report(pass, receiver, { kind: 'approval', subjects: [approval] }, { reason: 'new' });
    }
  }
}

/** The open subjects that are new to this receiver, or more severe than it was told. */
function untold(pass: Pass, receiver: Receiver, kind: SubjectKind): Subject[] {
  const told = new Map<number, number>();
  // A subject of an acknowledged page is open again if it got worse, or if its maintenance or silence is over.
  const pages = pagesOf(pass, receiver, kind).filter(({ acknowledged }) => !acknowledged);
  for (const { id, severity, ended } of pages.flatMap(({ items }) => items)) {
    if (!ended) told.set(id, Math.max(told.get(id) ?? 0, rankOf(severity)));
  }
  return [...pass.subjects[kind].values()].filter(
    (subject) =>
      subject.status === 'open' &&
      !subject.covered &&
      rankOf(subject.severity) > (told.get(subject.id) ?? rankOf('minor')) &&
      !subject.toldChannelIds?.some((id) => id === receiver.id) &&
      maySee(pass, receiver, subject),
  );
}

async function pageFaults(pass: Pass, receiver: Receiver, kind: SubjectKind): Promise<void> {
  const { holdMs, majorAfterMs, followUpMs } = pass.settings;
  const asksForApproval = receiver.id === null || receiver.types.includes('approval-request');
  const waiting = untold(pass, receiver, kind).filter(
    ({ severity, proposed, handledUntil }) =>
      isDue(pass, Number(handledUntil ?? 0)) && !(severity === 'major' && proposed && asksForApproval),
  );
  const dueAt = ({ severity, since }: Subject): number =>
    +since + (severity === 'critical' ? holdMs : Math.max(holdMs, majorAfterMs));
  if (waiting.filter((subject) => isDue(pass, dueAt(subject))).length === 0) return;

  // A storm does not arrive in one instant. What is about to become due goes into the same notice.
  const subjects = waiting.filter((subject) => dueAt(subject) <= +pass.now + holdMs);
  const severity = rankOf(worstOf(subjects));
  const page = pagesOf(pass, receiver, kind).findLast(
    ({ acknowledged, grewAt, items }) =>
      kind !== 'watch' &&
      !acknowledged &&
      +pass.now < +grewAt + 2 * followUpMs &&
      rankOf(worstOf(items)) >= severity,
  );
  if (page && !isDue(pass, +page.grewAt + followUpMs)) return;
  await report(pass, receiver, { kind, subjects, page }, { reason: page ? 'update' : 'new' });
}
