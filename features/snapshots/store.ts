import { hasRight } from '../../core/access/actor';
import { pathAllows } from '../../core/access/visibility';
import type { Db } from '../../core/store/db';
import { json, sql } from '../../core/store/sql';
import { configuration, openCompressed, saveForNode, savePart, sealCompressed } from '../inventory';
import { addRises, comparePart } from './compare';
import type { Access, Reading } from './read';
import type { NodeState, PartName, Reader, Snapshot } from './types';

/** Per node, so that one whose state never rests cannot fill the disk. Its settings are the last to go. */
const MAX_CHANGES_KEPT = 2000;
/** FRR shows these alike, however it is reached. */
const SAME_BY_ANY_ACCESS: PartName[] = ['system', 'configuration', 'bgp', 'ospfInterfaces', 'ospfNeighbours'];

type Content = NodeState & Pick<Snapshot, 'seenAt'> & { access: Access };
export type StoredSnapshot = Snapshot & Content;
type Row = Pick<Snapshot, 'nodeId' | 'node' | 'platform' | 'takenAt'> & {
  content: Buffer;
  backup: Buffer | null;
};

/** The latest snapshots of those nodes that have one. A configuration needs the right that its backup needs. */
export async function readSnapshots(
  { db, vault, actor }: Reader,
  nodeIds: number[],
): Promise<StoredSnapshot[]> {
  const rows = await (nodeIds.length === 1 ? db.prepared : db).all<Row>`
    select objects.id as node_id, name as node, platform, taken_at, content,
      (select content from config_backups where id = backup_id and ${hasRight(actor, 'use-assistant')}) as backup
    from snapshots join objects on objects.id = node_id /* With content, taken_at is not null. Its content is not null. */
    where node_id = any(${nodeIds}) and content is not null and ${pathAllows(actor, sql`objects.path`)}
    order by name`;
  return rows.map(({ content, backup, ...node }) => ({
    ...(JSON.parse(openCompressed(vault, content)) as Content),
    ...(backup && { configuration: openCompressed(vault, backup) }),
    ...node,
  }));
}

export interface Attempt {
  nodeId: number;
  startedAt: Date;
  /** The parts that were not asked for. */
  skipped: PartName[];
  problem: string | undefined;
}

/** Stores a reading as the node's snapshot, with a row for each fact that differs from the one before. */
export function saveReading(reader: Reader, attempt: Attempt, reading: Reading): Promise<void> {
  const { nodeId, startedAt, skipped, problem } = attempt;
  return saveForNode(reader.db, nodeId, async (tx) => {
    const [previous] = await readSnapshots({ ...reader, db: tx }, [nodeId]);
    // A reading that began later has already been stored, and only what it left out is still news.
    const isOutdated = (part: PartName): boolean =>
      Date.parse(previous?.seenAt[part] ?? '') > startedAt.getTime();
    const seen = (Object.keys(reading.state) as PartName[]).filter((part) => !isOutdated(part));
    const isComparable = (part: PartName): boolean =>
      previous?.access === reading.access || SAME_BY_ANY_ACCESS.includes(part);
    const kept = (Object.keys(previous?.seenAt ?? {}) as PartName[]).filter(
      (part) =>
        isComparable(part) && (isOutdated(part) || skipped.includes(part) || reading.failed.has(part)),
    );

    if (previous) addRises(previous, reading.state);
    const differences = seen
      .filter(isComparable)
      .flatMap((part) => comparePart(part, previous ?? {}, reading.state))
      .map((difference) => ({ ...difference, lastSeenAt: previous?.seenAt[difference.part] }));
    if (differences.length > 0) await recordDifferences(tx, nodeId, differences);

    const { configuration: text, ...content }: Content = {
      ...Object.fromEntries(kept.map((part) => [part, previous?.[part]])),
      ...Object.fromEntries(seen.map((part) => [part, reading.state[part]])),
      access: reading.access,
      seenAt: Object.fromEntries([
        ...kept.map((part) => [part, previous?.seenAt[part]]),
        ...seen.map((part) => [part, startedAt.toISOString()]),
      ]),
    };
    const isNewText =
      seen.includes('configuration') && (text !== previous?.configuration || skipped.length === 0);
    if (isNewText) await savePart({ db: tx, vault: reader.vault }, nodeId, configuration, [text]);
    await tx.prepared.defer`
      insert into snapshots as old
        (node_id, first_taken_at, taken_at, attempted_at, complete_at, content, problem, backup_id)
      select id, ${startedAt}, ${startedAt}, now(), ${skipped.length === 0 ? startedAt : null},
        ${sealCompressed(reader.vault, JSON.stringify(content))}, ${problem},
        (select max(id) from config_backups where node_id = ${nodeId} and ${isNewText})
      from objects where id = ${nodeId}
      on conflict (node_id) do update set
        first_taken_at = coalesce(old.first_taken_at, excluded.taken_at),
        taken_at = greatest(old.taken_at, excluded.taken_at), attempted_at = now(),
        complete_at = coalesce(excluded.complete_at, old.complete_at), content = excluded.content,
        problem = excluded.problem, failures = 0, backup_id = coalesce(excluded.backup_id, old.backup_id),
        requested_at = case when old.requested_at > excluded.taken_at or excluded.complete_at is null
          then old.requested_at end`;
  });
}

async function recordDifferences(tx: Db, nodeId: number, differences: object[]): Promise<void> {
  await tx.run`
    insert into state_changes (node_id, first_seen_at, last_seen_at, part, nature, component, key, before, after)
    select ${nodeId}, now(), * from jsonb_to_recordset(${json(differences)})
      as found("lastSeenAt" timestamptz, part text, nature text, component text, key text, before text, after text)`;
  await tx.run`
    delete from state_changes where id in (
      select id from state_changes where node_id = ${nodeId}
      order by first_seen_at > now() - interval '1 hour' desc, nature, id desc offset ${MAX_CHANGES_KEPT})`;
}

export async function saveFailure(
  db: Db,
  { nodeId, problem }: Pick<Attempt, 'nodeId' | 'problem'>,
): Promise<void> {
  await db.run`
    insert into snapshots as old (node_id, attempted_at, failures, problem)
    select id, now(), 1, ${problem} from objects where id = ${nodeId}
    on conflict (node_id) do update set attempted_at = now(), failures = old.failures + 1, problem = excluded.problem`;
}
