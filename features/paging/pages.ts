import { queueDirect } from '../../core/messages/deliveries';
import type { PageStep } from '../../core/messages/notice';
import { type NewMessage, postToInboxes } from '../../core/messages/post';
import { json } from '../../core/store/sql';
import { composeNotice, type Occasion, worstOf } from './notices';
import { partialReaders } from './partial-readers';
import { inScope, isDue, maySee, type Page, type Pass, type Receiver } from './pass';
import { hasEnded, type Subject, type SubjectKind } from './subjects/subject';

const ACTIONS: Partial<Record<Occasion['reason'], PageStep['action']>> = {
  acknowledged: 'acknowledge',
  ended: 'resolve',
};

export function pagesOf({ pages }: Pass, receiver: Receiver, kind: SubjectKind): Page[] {
  return pages.filter((page) => page.channelId === receiver.id && page.kind === kind);
}

/** Reports subjects on an existing page, or on a new one. */
export async function report(
  pass: Pass,
  receiver: Receiver,
  { kind, subjects, page }: { kind: SubjectKind; subjects: Subject[]; page?: Page },
  occasion: Occasion,
): Promise<void> {
  const { tx, now } = pass;
  const target =
    page ??
    (await tx.one<Page>`
      insert into pages (channel_id, kind, items, told_at, grew_at) values (${receiver.id}, ${kind}, '[]', ${now}, ${now})
      returning *`);
  if (!page) pass.pages.push(target);
  const added = new Map(subjects.map(({ id, severity }) => [id, { id, severity, ended: false }]));
  target.items = [...target.items.filter(({ id }) => !added.has(id)), ...added.values()];
  target.grewAt = now;
  await tell(pass, receiver, target, occasion);
}

/** Tells the receiver what has become of a page: it has ended, it was acknowledged, or a part of it has recovered. */
export async function followUp(pass: Pass, receiver: Receiver, page: Page): Promise<void> {
  const active = subjectsOf(pass, page).filter((subject) => !hasEnded(subject));
  if (active.length === 0) {
    await tell(pass, receiver, page, { reason: 'ended' });
    await pass.tx.run`delete from pages where id = ${page.id}`;
    pass.pages = pass.pages.filter((other) => other !== page);
  } else if (!page.acknowledged && active.every(({ status }) => status === 'acknowledged')) {
    page.acknowledged = true;
    await tell(pass, receiver, page, { reason: 'acknowledged' });
  } else if (active.length < page.items.filter(({ ended }) => !ended).length) {
    // Good news must not wake anyone. In PagerDuty it would reopen an alert that a person has resolved there.
    if (page.acknowledged || receiver.kind === 'pagerduty') await save(pass, page);
    else if (isDue(pass, +page.toldAt + pass.settings.followUpMs))
      await tell(pass, receiver, page, { reason: 'update' });
  }
}

/** A subject that was deleted is left out. One that has ended stays ended here, because its return is a new fault. */
function subjectsOf(pass: Pass, { kind, items }: Page): Subject[] {
  return items.flatMap(({ id, ended }): Subject | [] => {
    const subject = pass.subjects[kind].get(id);
    if (!subject) return [];
    return ended && !hasEnded(subject) ? { ...subject, status: 'recovered' } : subject;
  });
}

async function save(pass: Pass, page: Page): Promise<void> {
  for (const item of page.items) {
    const subject = pass.subjects[page.kind].get(item.id);
    item.ended ||= !subject || hasEnded(subject);
  }
  await pass.tx.run`
    update pages set items = ${json(page.items)}, acknowledged = ${page.acknowledged}, told_at = ${page.toldAt},
      grew_at = ${page.grewAt}
    where id = ${page.id}`;
}

async function tell(pass: Pass, receiver: Receiver, page: Page, occasion: Occasion): Promise<void> {
  page.toldAt = pass.now;
  await save(pass, page);
  // A node may have been moved out of the channel's scope since it was paged.
  const subjects = subjectsOf(pass, page).filter((subject) => maySee(pass, receiver, subject));
  const action = ACTIONS[occasion.reason] ?? 'trigger';
  const type = action === 'trigger' ? 'alert' : 'informational';
  if (receiver.id === null) {
    // Everyone in the console sees an acknowledgement on the alarm itself.
    if (action === 'acknowledge') return;
    for (const message of await messagesTo(pass, { right: 'approve' }, page.kind, subjects, occasion))
      await postToInboxes(pass.tx, { ...message, type });
    return;
  }
  const text = composeNotice(page.kind, subjects, occasion, ({ sight }) =>
    inScope(pass, receiver, sight ?? []),
  );
  const step = { key: page.key, action, severity: worstOf(page.items) };
  await queueDirect(pass.tx, receiver.id, { ...text, type, page: step });
}

/** One message for all the recipients, and one more for each who can read only some of its subjects. */
export async function messagesTo(
  pass: Pass,
  to: NewMessage['to'],
  kind: SubjectKind,
  subjects: Subject[],
  occasion: Occasion,
): Promise<Omit<NewMessage, 'type'>[]> {
  const parts = (await partialReaders(pass, to, subjects)).map(({ userId, own }) => ({
    ...messageAbout(kind, own, occasion),
    to: { principalIds: [userId] },
  }));
  return [{ ...messageAbout(kind, subjects, occasion), to }, ...parts];
}

/** A notice as a message, whose readers' rights are checked when they read it. */
function messageAbout(
  kind: SubjectKind,
  subjects: Subject[],
  occasion: Occasion,
): Omit<NewMessage, 'type' | 'to'> {
  return {
    ...composeNotice(kind, subjects, occasion, () => true),
    fallback: composeNotice(kind, subjects, occasion, () => false),
    objectIds: [...new Set(subjects.flatMap(({ objectIds }) => objectIds))],
    sight: [...new Set(subjects.flatMap(({ sight }) => sight ?? []))],
  };
}
