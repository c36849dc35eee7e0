import { z } from 'zod';
import type { Actor, RightsLimit } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { objectAllows, pathAllows } from '../../core/access/visibility';
import { shorten } from '../../core/common/text';
import { nodesMentionedIn } from '../../core/estate/mentions';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import type { RunKind } from '../gate/operation';
import type { RequestedCall } from '../providers/types';
import { lineageOf } from './lineage';

export const GET_BRIEFING = 'get-briefing';
export const FIND_UNUSUAL_LOGS = 'find-unusual-logs';
const FIND_SUSPECTS = 'find-suspects';

export const MAX_BRIEFED_NODES = 8;
export const MAX_BRIEFED_ALARMS = 5;
const SCREEN_LINES = 40;
const SYMPTOM_LENGTH = 2000;

const enabled = defineSetting({
  name: 'AI.Briefing',
  description:
    'Whether a run that is about an alarm or names nodes starts with a briefing: the nodes, their history and the likely causes',
  schema: z.boolean(),
  default: true,
});

/** What a run is about. */
export interface Subject {
  alarmIds?: number[];
  nodeIds?: number[];
  /** The request in a person's words. It is searched for the names of nodes. */
  text?: string;
  /** The terminal that the user of a chat has in focus. */
  terminalId?: number;
}

interface BriefedRun {
  kind: RunKind;
  userId: number;
  narrowedTo: RightsLimit;
  continuesRunId?: number | null;
  about?: Subject;
}

interface BriefedAlarm {
  id: number;
  objectId: number | null;
  text: string;
}

/**
 * The calls that Nocturne makes before the model's first request. They pass the gate with the run's rights, and the
 * model reads their results in its first message. A chat uses stored data only, so that its answer does not wait.
 */
export async function briefingCalls(db: Db, run: BriefedRun, withheld: string[]): Promise<RequestedCall[]> {
  if (!run.about || !(await readSetting(db, enabled))) return [];
  const actor = await loadActor(db, run.userId, run.narrowedTo);
  if (!actor) return [];
  return [...(await estateCalls(db, actor, run, withheld)), ...screenCalls(run.about, withheld)];
}

/** The screen changes between two messages, so it is read for each of them. */
function screenCalls({ terminalId }: Subject, withheld: string[]): RequestedCall[] {
  const name = 'read-terminal';
  if (!terminalId || withheld.includes('terminals') || withheld.includes(name)) return [];
  return [{ name, arguments: { terminal: terminalId, lines: SCREEN_LINES } }];
}

async function estateCalls(
  db: Db,
  actor: Actor,
  run: BriefedRun,
  withheld: string[],
): Promise<RequestedCall[]> {
  const { alarmIds = [], nodeIds = [], text } = run.about ?? {};
  const alarms = await worstAlarms(db, actor, alarmIds);
  const symptom = [text, ...alarms.map((alarm) => alarm.text)].filter(Boolean).join('\n');
  const nodes = await visibleNodes(db, actor, [
    ...nodeIds,
    ...alarms.flatMap(({ objectId }) => objectId ?? []),
    ...(await nodesMentionedIn(db, symptom)),
  ]);
  if (nodes.length + alarms.length === 0 || (await wasBriefedOn(db, run, nodes))) return [];

  const offers = (...names: string[]): boolean => !names.some((name) => withheld.includes(name));
  const live = run.kind !== 'chat' && offers('ssh', 'execute-ssh-command');
  return [
    { name: GET_BRIEFING, arguments: { nodes, alarmIds: alarms.map(({ id }) => id) } },
    offers('log-analysis') && nodes.length > 0 && { name: FIND_UNUSUAL_LOGS, arguments: { nodes } },
    offers('diagnosis') && {
      name: FIND_SUSPECTS,
      arguments: { ...(nodes.length > 0 && { nodes }), symptom: shorten(symptom, SYMPTOM_LENGTH), live },
    },
  ]
    .filter((call) => call !== false)
    .filter(({ name }) => offers(name));
}

function worstAlarms(db: Db, actor: Actor, alarmIds: number[]): Promise<BriefedAlarm[]> {
  return db.all<BriefedAlarm>`
    select id, object_id, message || ' ' || details::text as text from alarms
    where id = any(${alarmIds}) and ${objectAllows(actor, sql`coalesce(object_id, 1)`)}
    order by active desc, severity desc, id limit ${MAX_BRIEFED_ALARMS}`;
}

/** The names of the nodes that the actor can see, in the order given. An interface stands for its node. */
function visibleNodes(db: Db, actor: Actor, objectIds: number[]): Promise<string[]> {
  return db.column<string>`
    select node.name from unnest(${objectIds}::integer[]) with ordinality as given (id, place)
    join objects own using (id)
    join objects node on node.id = case own.class when 'interface' then own.parent_id else own.id end
    where node.class = 'node' and ${pathAllows(actor, sql`node.path`)}
    group by node.name order by min(place) limit ${MAX_BRIEFED_NODES}`;
}

/** A chat is not briefed on the same nodes again within a few minutes, because it still has the first briefing. */
async function wasBriefedOn(db: Db, { continuesRunId }: BriefedRun, nodes: string[]): Promise<boolean> {
  if (!continuesRunId) return false;
  const briefed = await db.column<string>`
    select json_array_elements_text(arguments->'nodes') from calls
    where run_id in (${lineageOf(continuesRunId)}) and position = 0 and name = ${GET_BRIEFING}
      and settled_at > now() - interval '15 minutes'`;
  return nodes.every((node) => briefed.includes(node));
}
