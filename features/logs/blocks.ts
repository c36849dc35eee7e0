import type { Db } from '../../core/store/db';
import { json, sql } from '../../core/store/sql';
import type { JobContext } from '../../engine/feature';
import { lettersOf, type PlacedLine, splitText } from './own-words';
import { WRITERS } from './segments';

export const LINES_A_BLOCK = 4000;
const CATCH_UP_MS = 20_000;

/** The text that a search looks in. */
export const SEARCHED = sql`concat_ws(' ', host, app, code, message)`;

interface Block {
  firstId: number;
  lastId: number;
}

/** A line as it is read back. JSON arrays are the cheapest form to send and to parse. */
type StoredLine = [id: number, objectId: number | null, host: string | null, text: string];

interface Source {
  objectId: number | null;
  host: string | null;
  count: number;
}

/** Describes the lines after `afterId` in blocks, and each block in groups. */
export async function indexLines(tx: Db, afterId: number, lastId: number): Promise<void> {
  for (let firstId = afterId + 1; firstId <= lastId; firstId += LINES_A_BLOCK) {
    const block = { firstId, lastId: Math.min(firstId + LINES_A_BLOCK - 1, lastId) };
    await groupLines(tx, block);
    await tx.run`
      insert into log_blocks (first_id, last_id, earliest, latest, worst, logs, object_ids, is_grouped)
      with groups as (
        select earliest, latest, severity, log, object_ids from log_groups where id between ${firstId} and ${block.lastId})
      select ${firstId}, ${block.lastId}, min(earliest), max(latest), min(severity), array_agg(distinct log),
        array(select distinct unnest(object_ids) from groups), true
      from groups`;
  }
}

/** Makes the groups of the blocks that release 0.1.0 stored, newest first. It stops early to let other upkeep run. */
export async function groupOldBlocks({ db, signal }: Pick<JobContext, 'db' | 'signal'>): Promise<void> {
  const ungrouped = sql`select max(first_id) from log_blocks where not is_grouped`;
  for (const giveUp = Date.now() + CATCH_UP_MS; Date.now() < giveUp && !signal.aborted; ) {
    const block = await db.transaction(async (tx) => {
      await tx.serialize(WRITERS);
      const block = await tx.first<Block>`
        update log_blocks set is_grouped = true where first_id = (${ungrouped}) returning first_id, last_id`;
      if (block) await groupLines(tx, block);
      return block;
    });
    if (!block) return;
  }
}

async function groupLines(tx: Db, { firstId, lastId }: Block): Promise<void> {
  // Times go through text, which keeps their microseconds.
  const alike = await tx.all<{ id: number; earliest: string; latest: string; lines: StoredLine[] }>`
    /* A group has at least one line, so no aggregate is null. */
    select min(id) as id, to_json(min(time)) as earliest, to_json(max(time)) as latest,
      json_agg(json_build_array(id, object_id, coalesce(host, sender), ${SEARCHED})) as lines
    from log_lines where id between ${firstId} and ${lastId} group by pattern, severity, log, facility, app, code`;
  const groups = alike.map(({ lines, ...group }) => ({ ...group, ...describeGroup(group.id, lines) }));
  await tx.run`
    insert into log_groups
    select id, earliest, latest, cardinality(places), pattern, severity, log, facility, app, code, "objectId",
      "sharedText", lower(letters), "objectIds", hosts, counts, places, lower("ownWords")
    from json_to_recordset(${json(groups)}) as given(id bigint, earliest timestamptz, latest timestamptz,
      "objectId" integer, "sharedText" text, letters text, "objectIds" integer[], hosts text[],
      counts smallint[], places smallint[], "ownWords" text),
    lateral (select pattern, severity, log, facility, app, code from log_lines where id = given.id offset 0) first_line`;
}

function describeGroup(firstId: number, lines: StoredLine[]): Record<string, unknown> {
  const placed = lines.map(([id, objectId, , text]): PlacedLine => ({ place: id - firstId, objectId, text }));
  const { sharedText, ownWords } = splitText(placed);
  const sources = sourcesOf(lines);
  const objectIds = sources.map(({ objectId }) => objectId);
  return {
    objectId: new Set(objectIds).size === 1 ? objectIds[0] : null,
    objectIds,
    hosts: sources.map(({ host }) => host),
    counts: sources.map(({ count }) => count),
    places: placed.map(({ place }) => place),
    sharedText,
    ownWords,
    letters: lettersOf(`${sharedText} ${ownWords}`).join(' '),
  };
}

function sourcesOf(lines: StoredLine[]): Source[] {
  const sources = new Map<string, Source>();
  for (const [, objectId, host] of lines) {
    const key = host === null ? `${objectId}` : `${objectId} ${host}`;
    const source = sources.get(key) ?? { objectId, host, count: 0 };
    source.count++;
    sources.set(key, source);
  }
  return [...sources.values()];
}
