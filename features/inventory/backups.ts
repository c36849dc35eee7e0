import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import type { Vault } from '../../core/access/vault';
import { Refusal, requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { findNode, type ObjectRef } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, type PageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { openCompressed } from './compressed';
import { configuration } from './configuration';
import { MAX_CHANGED_LINES, unifiedDiff } from './diff';

interface Reader {
  db: Db;
  vault: Vault;
  actor: Actor;
}

export const backupRow = z.object({ id, takenAt: timestamp, lines: z.int() });
type BackupRow = z.output<typeof backupRow>;

export const backupStatus = z.object({
  supported: z.boolean().describe("Whether the node's platform has a configuration to back up"),
  versions: z.int(),
  lastChangeAt: timestamp.nullable().describe('When the latest version was first seen'),
  lastSuccessAt: timestamp.nullable(),
  lastAttemptAt: timestamp.nullable(),
  problem: z.string().nullable().describe('Why the last attempt failed'),
});

export const linesRequest = z.object({
  fromLine: z.int().min(1).default(1),
  maxLines: z.int().min(1).max(200_000).default(300),
});
type LinesRequest = z.output<typeof linesRequest>;

const excerpt = z.object({ text: z.string(), nextLine: z.int().nullable() });

export const backupContent = backupRow.extend({
  ...excerpt.shape,
  placeholders: z.int().describe('Secrets that were replaced. `draft-restore` puts them back'),
});
export const backupDiff = excerpt.extend({ from: backupRow, to: backupRow });

export async function getBackupStatus(
  { db, actor }: Reader,
  ref: ObjectRef,
): Promise<z.output<typeof backupStatus>> {
  const node = await findNode(db, actor, ref);
  return db.one`
    select ${node.platform !== null && node.platform in configuration.commands}::boolean as supported,
      versions, last_change_at, collected_at as last_success_at, attempted_at as last_attempt_at, problem
    from (
      select count(*) as versions, max(taken_at) as last_change_at from config_backups where node_id = ${node.id}
    ) saved left join collections on node_id = ${node.id} and part = ${configuration.name}`;
}

export async function listBackups(
  { db, actor }: Reader,
  ref: ObjectRef,
  page: PageRequest,
): Promise<Page<BackupRow>> {
  const node = await findNode(db, actor, ref);
  const rows = await db.all<BackupRow>`
    select id, taken_at, lines from config_backups where node_id = ${node.id} ${newestFirst(sql`id`, page)}`;
  return toPage(rows, page);
}

export async function getBackupContent(
  reader: Reader,
  request: LinesRequest & { node: ObjectRef; backupId?: number },
): Promise<z.output<typeof backupContent>> {
  const node = await findNode(reader.db, reader.actor, request.node);
  const { text, ...backup } = requireFound(
    await open(reader, node.id, withId(request.backupId)),
    'The backup',
  );
  return { ...backup, placeholders: text.split('[secret:').length - 1, ...excerptOf(text, request) };
}

/** By default, the latest version against the one before it. */
export async function compareBackups(
  reader: Reader,
  request: LinesRequest & { node: ObjectRef; from?: number; to?: number },
): Promise<z.output<typeof backupDiff>> {
  const node = await findNode(reader.db, reader.actor, request.node);
  const { text: newer, ...to } = requireFound(await open(reader, node.id, withId(request.to)), 'The backup');
  const earlier = request.from === undefined ? sql`id < ${to.id}` : withId(request.from);
  const { text: older, ...from } = requireFound(await open(reader, node.id, earlier), 'An earlier backup');

  const label = (backup: BackupRow): string => `${node.name} backup ${backup.id}`;
  const patch = await unifiedDiff({ label: label(from), text: older }, { label: label(to), text: newer });
  if (patch === undefined) {
    throw new Refusal('too-large', `Over ${MAX_CHANGED_LINES} lines differ. Read the two versions instead.`);
  }
  return { from, to, ...excerptOf(patch, request) };
}

/** The latest by default. The caller has checked the right to read the node. */
export function openBackup(
  store: Omit<Reader, 'actor'>,
  nodeId: number,
  backupId?: number,
): ReturnType<typeof open> {
  return open(store, nodeId, withId(backupId));
}

function withId(backupId: number | undefined): Sql {
  return allOf(backupId && sql`id = ${backupId}`);
}

/** The latest that meets the condition. */
async function open(
  { db, vault }: Omit<Reader, 'actor'>,
  nodeId: number,
  condition: Sql,
): Promise<(BackupRow & { text: string }) | undefined> {
  const row = await db.first<BackupRow & { content: Buffer }>`
    select id, taken_at, lines, content from config_backups
    where node_id = ${nodeId} and ${condition} order by id desc limit 1`;
  if (!row) return undefined;
  const { content, ...backup } = row;
  return { ...backup, text: openCompressed(vault, content) };
}

function excerptOf(text: string, { fromLine, maxLines }: LinesRequest): z.output<typeof excerpt> {
  const lines = text.split('\n');
  const next = fromLine + maxLines;
  return {
    text: lines.slice(fromLine - 1, next - 1).join('\n'),
    nextLine: next <= lines.length ? next : null,
  };
}
