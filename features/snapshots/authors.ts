import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import type { Author, StateChange } from './types';

/** Something that was done to a node between two snapshots. */
interface Activity {
  period: string;
  kind: Author['kind'];
  id: number | null;
  user: string | null;
  /** The command that was sent, or the log line. */
  text: string | null;
}

type Change = Omit<StateChange, 'by'>;

const periodOf = ({ nodeId, lastSeenAt, firstSeenAt }: Change): string =>
  `${nodeId} ${lastSeenAt.getTime()} ${firstSeenAt.getTime()}`;

/** Newest first. A log line can arrive a little after the snapshot that saw its change. */
function activitiesDuring(db: Db, changes: Change[]): Promise<Activity[]> {
  const periods = new Map(changes.map((change) => [periodOf(change), change]));
  const rows = [...periods].map(([period, { nodeId, lastSeenAt, firstSeenAt }]) => ({
    period,
    node: nodeId,
    since: lastSeenAt,
    until: firstSeenAt,
  }));
  return db.all<Activity>`
    select period, kind, id, "user", text /* The period and the kind are not null. */
    from jsonb_to_recordset(${json(rows)}) as periods(period text, node integer, since timestamptz, until timestamptz),
    lateral (
      (select case when changes.id is null then 'write' else 'change' end as kind, coalesce(changes.id, ledger.id) as id,
        principals.name as "user", command as text, sent_at as time
      from ledger join calls on calls.id = ledger.call_id join runs on runs.id = run_id
        left join principals on principals.id = runs.user_id left join changes on changes.call_id = ledger.call_id
      where node_id = node and sent_at <= until and sent_at > since - interval '1 day'
        and coalesce(ledger.settled_at, until) >= since
      order by sent_at desc limit 20)
      union all
      (select 'terminal', id, user_name, null, opened_at from terminals
      where node_id = node and opened_at <= until and coalesce(closed_at, until) >= since order by id desc limit 1)
      union all
      (select 'log', null, null, message, time from configuration_notices
      where node_id = node and time between since and until + interval '2 seconds' order by time desc limit 1)
    ) activity order by time desc`;
}

/** Whether a command has the line that changed, or else the name of what changed, as words of its own. */
function mentions(command: string, { part, component, key }: Change): boolean {
  const wordsOf = (text: string): string => ` ${text.replace(/[\s'";=]+/g, ' ').trim()} `;
  const name = part === 'configuration' ? key : component.replace(/ (?:table|vrf) .*|^.* /, '');
  return name !== '' && wordsOf(command).includes(wordsOf(name));
}

const USER_IN_NOTICE = [/User '([^']+)'/, /\bby (?:\S+:)?([\w.-]+)/, /User(?:Name)?=([\w.-]+)/];

function toAuthor({ kind, id, user, text }: Activity, isCertain: boolean): Author {
  const name = user ?? USER_IN_NOTICE.map((pattern) => pattern.exec(text ?? '')?.[1]).find(Boolean);
  const what = {
    change: `change ${id}, for ${user}`,
    write: `Nocturne's write ${id}, for ${user}`,
    terminal: `${user}, in terminal ${id}`,
    log: `${name ?? 'someone'}, as the node logged: ${text}`,
  }[kind];
  return { kind, id: id ?? undefined, user: name, summary: isCertain ? what : `possibly ${what}` };
}

function authorOf(change: Change, activities: Activity[]): Author | null {
  if (change.nature === 'state') return null;
  const named = activities.find(({ kind, text }) => kind !== 'log' && text && mentions(text, change));
  if (named) return toAuthor(named, true);
  const candidates = activities.filter(({ kind }) => kind !== 'log' || change.part === 'configuration');
  // A node also logs the changes that were made through Nocturne, under Nocturne's login.
  const likeliest = candidates.find(({ kind }) => kind !== 'log') ?? candidates[0];
  return likeliest ? toAuthor(likeliest, false) : null;
}

/** Adds who or what changed each setting. Only a command that names the setting counts as certain. */
export async function withAuthors(db: Db, changes: StateChange[]): Promise<StateChange[]> {
  const settings = changes.filter(({ nature }) => nature === 'setting');
  const byPeriod = new Map<string, Activity[]>();
  for (const activity of settings.length > 0 ? await activitiesDuring(db, settings) : [])
    byPeriod.set(activity.period, [...(byPeriod.get(activity.period) ?? []), activity]);
  return changes.map((change) => ({
    ...change,
    by: change.by ?? authorOf(change, byPeriod.get(periodOf(change)) ?? []),
  }));
}
