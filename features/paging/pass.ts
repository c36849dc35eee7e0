import type { Severity } from '../../core/estate/severity';
import type { ChannelView } from '../../core/messages/channels';
import type { NewMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { type PagingSettings, readPagingSettings } from './settings';
import { loadAlarms } from './subjects/alarms';
import { loadApprovals } from './subjects/approvals';
import { type IncidentSubject, loadIncidents } from './subjects/incidents';
import { loadObservations } from './subjects/observations';
import type { Subject, SubjectKind } from './subjects/subject';
import { loadWatch } from './subjects/watch';

/** An enabled channel, or the inboxes, which have no id. */
export interface Receiver {
  id: number | null;
  kind: ChannelView['kind'] | 'inbox';
  types: NewMessage['type'][];
  scopeId: number | null;
}

export interface Page {
  id: number;
  key: string;
  channelId: number | null;
  kind: SubjectKind;
  /** What it has reported, and in which state. */
  items: { id: number; severity: Severity; ended: boolean }[];
  acknowledged: boolean;
  toldAt: Date;
  /** When it last reported something new. */
  grewAt: Date;
}

/** All that one pass of paging works from. Times are the database's, so that workers' clocks do not matter. */
export interface Pass {
  tx: Db;
  now: Date;
  settings: PagingSettings;
  receivers: Receiver[];
  pages: Page[];
  subjects: Record<SubjectKind, Map<number, Subject>>;
  incidents: IncidentSubject[];
  /** The path from the root to each object that a subject is about or may quote. */
  paths: Map<number, number[]>;
  /** The earliest time at which something that is now waiting becomes due. */
  nextAt: number;
}

const INBOXES: Receiver = { id: null, kind: 'inbox', types: ['alert'], scopeId: null };

export async function beginPass(tx: Db, workerIsGone: boolean): Promise<Pass> {
  const { now } = await tx.one<{ now: Date }>`select clock_timestamp() as now`;
  const channels = await tx.all<Receiver>`
    select id, kind, types, scope_id from channels where enabled order by id for key share`;
  const pages = await tx.all<Page>`select * from pages order by id`;
  const paged = (kind: SubjectKind): number[] =>
    pages.flatMap((page) => (page.kind === kind ? page.items.map(({ id }) => id) : []));

  const mayEscalate =
    await tx.first`select from escalation_policies union all select from pages where kind = 'incident'`;
  const incidents = mayEscalate ? await loadIncidents(tx, paged('incident')) : [];
  const alarmIds = [...paged('alarm'), ...incidents.flatMap(({ activeAlarmIds }) => activeAlarmIds ?? [])];
  const subjects = {
    alarm: byId(await loadAlarms(tx, [...new Set(alarmIds)])),
    observation: byId(await loadObservations(tx, paged('observation'))),
    incident: byId(incidents),
    approval: byId(await loadApprovals(tx, paged('approval'))),
    watch: byId(await loadWatch(tx, workerIsGone)),
  };
  return {
    tx,
    now,
    settings: await readPagingSettings(tx),
    receivers: [INBOXES, ...channels],
    pages,
    subjects,
    incidents,
    paths: await loadPaths(
      tx,
      Object.values(subjects).flatMap((ofKind) => [...ofKind.values()]),
    ),
    nextAt: Infinity,
  };
}

function byId(subjects: Subject[]): Map<number, Subject> {
  return new Map(subjects.map((subject) => [subject.id, subject]));
}

async function loadPaths(db: Db, subjects: Subject[]): Promise<Pass['paths']> {
  const ids = new Set(subjects.flatMap(({ objectIds, sight }) => [...objectIds, ...(sight ?? [])]));
  const rows = await db.all<{
    id: number;
    path: number[];
  }>`select id, path from objects where id = any(${[...ids]})`;
  return new Map(rows.map(({ id, path }) => [id, path]));
}

/** Whether this time has come. If not, the next pass is planned for it. */
export function isDue(pass: Pass, time: number): boolean {
  if (time <= +pass.now) return true;
  pass.nextAt = Math.min(pass.nextAt, time);
  return false;
}

export function inScope({ paths }: Pass, { scopeId }: Receiver, objectIds: number[]): boolean {
  return scopeId === null || objectIds.every((id) => paths.get(id)?.includes(scopeId));
}

/** A channel with a scope is like a user who can read only that subtree. */
export function maySee(pass: Pass, receiver: Receiver, { objectIds }: Subject): boolean {
  return (receiver.scopeId === null || objectIds.length > 0) && inScope(pass, receiver, objectIds);
}
