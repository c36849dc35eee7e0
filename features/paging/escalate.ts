import { ROOT_ID } from '../../core/estate/objects';
import { postMessage } from '../../core/messages/post';
import type { Occasion } from './notices';
import { messagesTo, pagesOf, report } from './pages';
import { isDue, maySee, type Pass } from './pass';
import { loadPolicies, type Policy, type Step } from './policies';
import type { IncidentSubject } from './subjects/incidents';
import type { Subject } from './subjects/subject';

/** An incident or an approval that nobody has reacted to. */
interface Unanswered {
  kind: 'incident' | 'approval';
  subject: Subject;
  /** An incident is paged as its open alarms, so that it shares a page with default paging. */
  alarms: Subject[];
  since: number;
  notBefore: number;
}

/** Takes the steps of the escalation policies that have become due. */
export async function escalate(pass: Pass): Promise<void> {
  const policies = await loadPolicies(pass.tx);
  if (policies.length === 0) return;
  const unanswered = [
    ...pass.incidents.flatMap((incident) => unansweredIncident(pass, incident) ?? []),
    ...[...pass.subjects.approval.values()]
      .filter(({ status, covered }) => status === 'open' && !covered)
      .map(
        (subject): Unanswered => ({
          kind: 'approval',
          subject,
          alarms: [],
          since: +subject.since,
          notBefore: 0,
        }),
      ),
  ];
  const policyIds = new Set(policies.map(({ objectId }) => objectId));
  for (const policy of policies) {
    const covered = unanswered.filter(({ subject: { objectIds } }) =>
      (objectIds.length > 0 ? objectIds : [ROOT_ID]).some(
        (id) =>
          (pass.paths.get(id) ?? [ROOT_ID]).findLast((above) => policyIds.has(above)) === policy.objectId,
      ),
    );
    if (covered.length > 0) await followPolicy(pass, policy, covered);
  }
}

function unansweredIncident(pass: Pass, subject: IncidentSubject): Unanswered | undefined {
  const { activeAlarmIds, since, status } = subject;
  const alarms = (activeAlarmIds ?? [])
    .flatMap((id) => pass.subjects.alarm.get(id) ?? [])
    .filter((alarm) => alarm.status === 'open');
  if (status !== 'open' || (activeAlarmIds && alarms.length === 0)) return undefined;
  // Its time runs from its oldest open alarm, and not while playbooks are handling them all.
  const starts = alarms.map((alarm) => Math.max(+alarm.since, Number(alarm.handledUntil ?? 0)));
  const began = Math.max(+since, starts.length > 0 ? starts.reduce((a, b) => Math.min(a, b)) : 0);
  return { kind: 'incident', subject, alarms, since: began, notBefore: began + pass.settings.holdMs };
}

async function followPolicy(pass: Pass, policy: Policy, unanswered: Unanswered[]): Promise<void> {
  const rows = await pass.tx.all<{ name: string; afterMinutes: number; takenAt: Date }>`
    select coalesce('incident ' || incident_id, 'approval ' || approval_id) as name, after_minutes, taken_at
    from escalations
    where policy_id = ${policy.objectId}`;
  const taken = new Map(rows.map((row) => [row.name, row]));
  // An incident that was reopened by a later alarm starts again at the first step.
  const reached = ({ kind, subject, since }: Unanswered): number => {
    const last = taken.get(`${kind} ${subject.id}`);
    return last && +last.takenAt >= since ? last.afterMinutes : -1;
  };

  for (const step of policy.steps) {
    const due = unanswered.filter(
      (one) =>
        step.afterMinutes > reached(one) &&
        isDue(
          pass,
          Math.max(one.notBefore, Math.max(one.since, +policy.createdAt) + step.afterMinutes * 60_000),
        ),
    );
    // The incidents of a storm share one notice. Each approval needs its own, to be judged from.
    const incidents = due.filter(({ kind }) => kind === 'incident');
    if (incidents.length > 0) await takeStep(pass, step, 'incident', incidents);
    for (const one of due) {
      if (one.kind === 'approval') await takeStep(pass, step, 'approval', [one]);
      const idOf = (kind: Unanswered['kind']): number | null => (one.kind === kind ? one.subject.id : null);
      await pass.tx.run`
        insert into escalations (policy_id, incident_id, approval_id, after_minutes, taken_at)
        values (${policy.objectId}, ${idOf('incident')}, ${idOf('approval')}, ${step.afterMinutes}, ${pass.now})
        on conflict (policy_id, coalesce(incident_id, 0), coalesce(approval_id, 0))
        do update set after_minutes = excluded.after_minutes, taken_at = excluded.taken_at`;
    }
  }
}

async function takeStep(pass: Pass, step: Step, kind: Unanswered['kind'], due: Unanswered[]): Promise<void> {
  const occasion: Occasion = { reason: 'escalated', minutes: step.afterMinutes };
  const { principalIds, channelId } = step;
  if (principalIds.length > 0) {
    const subjects = due.map(({ subject }) => subject);
    for (const message of await messagesTo(pass, { principalIds }, kind, subjects, occasion))
      await postMessage(pass.tx, { ...message, type: 'alert', private: true });
  }
  if (channelId === null) return;
  await pageChannel(
    pass,
    channelId,
    'alarm',
    due.flatMap(({ alarms }) => alarms),
    occasion,
  );
  await pageChannel(
    pass,
    channelId,
    kind,
    due.flatMap(({ alarms, subject }) => (alarms.length > 0 ? [] : subject)),
    occasion,
  );
}

/** A channel that has already been paged about a subject is reminded under the same key, unless it was told just now. */
async function pageChannel(
  pass: Pass,
  channelId: number,
  kind: Unanswered['kind'] | 'alarm',
  all: Subject[],
  occasion: Occasion,
): Promise<void> {
  const receiver = pass.receivers.find(({ id }) => id === channelId);
  const subjects = receiver ? all.filter((subject) => maySee(pass, receiver, subject)) : [];
  if (!receiver || subjects.length === 0) return;
  const ids = new Set(subjects.map(({ id }) => id));
  const page = pagesOf(pass, receiver, kind).find(
    ({ acknowledged, items }) => !acknowledged && items.some(({ id }) => ids.has(id)),
  );
  const isKnown = page?.items.filter(({ id }) => ids.has(id)).length === ids.size;
  if (page && isKnown && +pass.now < +page.toldAt + pass.settings.followUpMs / 2) return;
  // The approval request itself has just gone to this channel.
  const isRequested = kind === 'approval' && receiver.types.includes('approval-request');
  if (isRequested && occasion.reason === 'escalated' && occasion.minutes === 0) return;
  await report(pass, receiver, { kind, subjects, page }, occasion);
}
