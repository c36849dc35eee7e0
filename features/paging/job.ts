import { sleepUnlessAborted } from '../../core/common/waiting';
import { wakePaging } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import type { JobContext } from '../../engine/feature';
import { EVERYTHING, type Plan } from '../../temporal/names';
import { pageByDefault } from './default-paging';
import { escalate } from './escalate';
import { followUp } from './pages';
import { beginPass } from './pass';
import { SERIOUS_OBSERVATION } from './subjects/observations';
import { loadWatch } from './subjects/watch';

/** Work on an incident and a decision on an approval do not wake the job, so an open page is checked this often. */
const RECHECK_MS = 10_000;
/** A storm wakes the job several times a second. A pass is followed by a rest of this many times its own duration. */
const REST_FACTOR = 3;

/** The row exists while the job has work, and holds the time of its next pass. */
export const PAGING_DUE = sql`
  select ${EVERYTHING}::integer as id, value::timestamptz as due from installation where name = 'paging-due'`;

/** Starts the job if there is anything that it might have to page about. */
export async function wakeIfNeeded(db: Db): Promise<void> {
  const isNeeded =
    (await db.first`
      select where exists (select from alarms where active and severity >= 'major') or exists (select from pages)
        or exists (select from observations where ${SERIOUS_OBSERVATION})
        or exists (select from escalation_policies)
          and (exists (select from incidents where active) or exists (select from approvals where state = 'pending'))`) ??
    (await loadWatch(db, false)).some(({ status }) => status === 'open');
  if (!isNeeded) return;
  await db.run`
    insert into installation (name, value) select 'paging-due', now()
    where not exists (select from installation where name = 'paging-due') on conflict do nothing`;
  await wakePaging(db);
}

/**
 * A message about an alarm, such as an event rule's, opens an alert in PagerDuty. It becomes a page, so that it is
 * acknowledged and resolved with the alarm. The page's severity and time make sure that it holds back no other page.
 */
async function adoptAlerts(tx: Db): Promise<void> {
  await tx.run`
    with adopted as (
      update deliveries set page_key = key
      where channel_id in (select id from channels where kind = 'pagerduty') and origin = 'message' and type = 'alert'
        and state = 'sent' and page_key is null and link ~ '^/alarms/[0-9]+$'
      returning key, channel_id, split_part(link, '/', 3)::bigint as alarm_id)
    insert into pages (key, channel_id, kind, items, told_at, grew_at)
    select key, channel_id, 'alarm', jsonb_build_array(jsonb_build_object('id', alarm_id, 'severity', 'minor', 'ended', false)),
      'epoch', 'epoch'
    from adopted`;
}

/**
 * One pass of paging. It compares what is true with what each channel has been told, and queues the difference in the
 * same transaction. Passes run one at a time, so neither a crash nor a second worker can page twice.
 */
export function sendPages(db: Db, { workerIsGone = false } = {}): Promise<Plan> {
  return db.transaction(async (tx): Promise<Plan> => {
    await tx.serialize('paging');
    await adoptAlerts(tx);
    const pass = await beginPass(tx, workerIsGone);
    for (const receiver of pass.receivers) {
      for (const page of pass.pages.filter(({ channelId }) => channelId === receiver.id)) {
        await followUp(pass, receiver, page);
      }
    }
    await escalate(pass);
    for (const receiver of pass.receivers) await pageByDefault(pass, receiver);

    const needsRecheck = pass.pages.some(({ acknowledged }) => !acknowledged);
    const waitMs = Math.min(pass.nextAt - +pass.now, needsRecheck ? RECHECK_MS : Infinity);
    if (waitMs === Infinity) {
      await tx.run`delete from installation where name = 'paging-due'`;
      return { kind: 'end' };
    }
    await tx.run`
      insert into installation (name, value) values ('paging-due', ${new Date(+pass.now + waitMs).toISOString()})
      on conflict (name) do update set value = excluded.value`;
    return { kind: 'wait', waitMs };
  });
}

export async function pagingStep({ db, signal }: JobContext): Promise<Plan> {
  const started = performance.now();
  const plan = await sendPages(db);
  await sleepUnlessAborted(Math.min(REST_FACTOR * (performance.now() - started), 2000), signal);
  return plan;
}
