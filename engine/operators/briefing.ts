import type { Actor } from '../../core/access/actor';
import { loadActor, OPERATOR_ACCOUNT_ID } from '../../core/access/load-actor';
import { changesSince } from '../../core/estate/digest';
import { operationalStatus, overviewRequest } from '../../core/estate/overview';
import type { Db } from '../../core/store/db';
import { dataSection } from '../loop/prompts';
import { PROPOSED_BY } from './notify';
import { FULL_LOOK_EVERY_SECONDS, type Operator } from './operators';

const MAX_LISTED = 30;

/**
 * Used when the operator account is disabled: the operator sees nothing, and its iteration fails with that
 * reason.
 */
const NOBODY: Actor = {
  id: OPERATOR_ACCOUNT_ID,
  name: 'ai-operator',
  rights: [],
  grants: { read: [], control: [], modify: [] },
};

export interface Briefing {
  prompt: string;
  /** The operator set `onlyIfChanged` and nothing has changed, so the iteration can be skipped. */
  quiet: boolean;
  fullLook: boolean;
  cursor: string;
  newsIds: number[];
  /** The new alarms that are still active. */
  alarmIds: number[];
  downNodeIds: number[];
}

export function instructionsOf({ name, scopeFilter, personaPrompt }: Operator): string {
  return [`You are the operator "${name}".`, scopeFilter && `Your scope: ${scopeFilter}`, personaPrompt]
    .filter(Boolean)
    .join('\n\n');
}

/**
 * Builds an iteration's prompt. The server works out what is new, so the model need not remember what it has
 * seen.
 */
export async function buildBriefing(db: Db, operator: Operator): Promise<Briefing> {
  const account = (await loadActor(db, operator.accountId)) ?? NOBODY;
  const { cursor, digest, empty } = await changesSince(db, account, operator.cursor);
  const news = await db.all<{ id: number; text: string }>`
    select id, text from operator_news where operator_id = ${operator.id} order by id limit ${MAX_LISTED}`;
  const fullLook = Date.now() - (operator.lastFullLookAt?.getTime() ?? 0) >= FULL_LOOK_EVERY_SECONDS * 1000;
  const alarmIds = digest.alarms.items.flatMap(({ worst }) => worst.map(({ id }) => id));
  const downNodeIds = digest.nodesDown.items.map(({ objectId }) => objectId);
  const covered = { cursor, fullLook, newsIds: news.map(({ id }) => id), alarmIds, downNodeIds };

  const skipsWhenQuiet = operator.onlyIfChanged && operator.watchList.length === 0;
  if (skipsWhenQuiet && empty && news.length === 0 && !fullLook)
    return { ...covered, quiet: true, prompt: '' };

  const changes = Object.fromEntries(Object.entries(digest).filter(([, section]) => section.total > 0));
  const status =
    fullLook && (await operationalStatus(db, account, overviewRequest.parse({ detail: 'full' })));
  const sections = [
    `It is ${new Date().toISOString()}. This is iteration ${operator.iteration + 1}. ` +
      `You can sleep from ${operator.minInterval} to ${operator.maxInterval} seconds.`,
    empty
      ? 'Nothing has changed since your last successful iteration.'
      : dataSection('Changed since your last successful iteration', changes),
    status && dataSection('It is time for a full look. The estate as it is now', status),
    listed(
      'What people have done since',
      news.map(({ text }) => text),
    ),
    listed('Your open observations', await openObservations(db, operator.id)),
    listed('Your proposals that still wait for a person', await pendingProposals(db, operator.id)),
    operator.currentFocus && dataSection('Your focus', operator.currentFocus),
    listed('Your watch list', operator.watchList),
    operator.memento !== null && dataSection('Your memento', operator.memento),
  ];
  return { ...covered, quiet: false, prompt: sections.filter(Boolean).join('\n\n') };
}

function listed(heading: string, lines: string[]): string | undefined {
  return lines.length > 0 ? dataSection(heading, lines.map((line) => `- ${line}`).join('\n')) : undefined;
}

function openObservations(db: Db, operatorId: number): Promise<string[]> {
  return db.column<string>`
    select format('%s (%s, %s) %s', observations.id, case when recovered_at is null then severity::text else 'recovered' end, state,
      concat_ws(': ', coalesce(objects.name, object_name), title))
    from observations left join objects on objects.id = object_id
    where operator_id = ${operatorId} and state <> 'dismissed'
    order by severity = 'normal', last_seen_at desc limit ${MAX_LISTED}`;
}

function pendingProposals(db: Db, operatorId: number): Promise<string[]> {
  return db.column<string>`
    select format('approval %s: %s %s', id, name, arguments) from approvals
    where proposal and state = 'pending' and ${operatorId} in (${PROPOSED_BY})
    order by id desc limit ${MAX_LISTED}`;
}
