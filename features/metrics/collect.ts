import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { withTimeout } from '../../core/common/waiting';
import type { Db } from '../../core/store/db';
import { msUntil, sql } from '../../core/store/sql';
import type { Services } from '../../engine/gate/operation';
import { EVERYTHING, type Plan } from '../../temporal/names';
import { type MetricReading, recordReadings } from './record';
import { collectFromNode, type NodeCollection } from './sources';

const log = logger('metrics');

const MAX_VISITS_AT_ONCE = 400;
const TICK_MS = 1000;
/** If no poll is in progress, a wait longer than this is left to the workflow's timer. */
const WORTH_WAITING_MS = 5000;
const LONGEST_SLEEP_MS = 60_000;
/** Well below the activity's timeout. */
const COLLECT_ACTIVITY_MS = 30 * 60_000;
/** Script metrics run this much later than a node's other metrics, so that they use fresh values. */
const SCRIPT_LAG_SECONDS = 3;

export const COLLECTION_DUE = sql`select ${EVERYTHING}::integer as id, min(due_at) as due from metrics having count(due_at) > 0`;

/**
 * Polls for as long as something is due soon. Each tick starts the collections that are due and stores the results that
 * have arrived, so no node waits for another.
 */
export async function collectMetrics(services: Services, signal: AbortSignal): Promise<Plan> {
  const { db } = services;
  const underWay = new Map<string, Promise<void>>();
  const readings: MetricReading[] = [];
  const shiftEnd = Date.now() + COLLECT_ACTIVITY_MS;

  async function make(collection: NodeCollection, key: string): Promise<void> {
    try {
      readings.push(...(await collectFromNode(services, collection, signal)));
    } catch (error) {
      if (!signal.aborted)
        log.warn({ nodeId: collection.nodeId, reason: messageOf(error) }, 'a poll was lost');
    } finally {
      underWay.delete(key);
    }
  }

  for (;;) {
    const onShift = Date.now() < shiftEnd;
    const tickEnd = Date.now() + TICK_MS;
    for (const { key, ...collection } of onShift ? await takeDue(db, [...underWay.keys()]) : []) {
      underWay.set(key, make(collection, key));
    }
    await withTimeout(TICK_MS, Promise.all(underWay.values()));
    signal.throwIfAborted();
    const idle = underWay.size === 0;
    await recordReadings(db, readings.splice(0));

    if (idle) {
      const { waitMs } = await db.one<{ waitMs: number | null }>`
        select ${msUntil(sql`min(due_at)`)} as wait_ms from metrics`;
      if (waitMs === null) return { kind: 'end' };
      if (waitMs > WORTH_WAITING_MS || !onShift)
        return { kind: 'wait', waitMs: Math.min(waitMs, LONGEST_SLEEP_MS) };
    }
    await sleep(Math.max(tickEnd - Date.now(), 0), undefined, { signal });
  }
}

/**
 * Advancing `due_at` claims a metric, so two collectors never poll the same one. Each node has its own offset: its
 * metrics are due together, and the nodes are spread over the interval.
 */
function takeDue(db: Db, underWay: string[]): Promise<(NodeCollection & { key: string })[]> {
  const key = sql`node_id || ' ' || origin`;
  const period = sql`make_interval(secs => interval_seconds)`;
  const phase = sql`to_timestamp(node_id::bigint * 7919 % 86400 + (origin = 'script')::integer * ${SCRIPT_LAG_SECONDS})`;
  return db.all`
    with visits as (
      select node_id, origin from metrics where due_at <= now() and ${key} <> all(${underWay}::text[])
      group by node_id, origin order by min(due_at) limit ${MAX_VISITS_AT_ONCE - underWay.length}
    ), taken as (
      update metrics set due_at = date_bin(${period}, now() + 1.5 * ${period}, ${phase})
      where id in (
        select id from metrics join visits using (node_id, origin) where due_at <= now()
        for no key update of metrics skip locked)
      returning *
    )
    select ${key} as key, node_id, origin, platform, json_agg(json_build_object(
      'id', taken.id, 'revision', revision, 'source', coalesce(taken.oid, command, script), 'pattern', pattern,
      'intervalSeconds', interval_seconds) order by taken.id) as metrics
    from taken join objects on objects.id = node_id where managed
    group by node_id, origin, platform`;
}
