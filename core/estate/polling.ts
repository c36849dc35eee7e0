import pLimit from 'p-limit';
import { z } from 'zod';
import { EVERYTHING } from '../../temporal/names';
import { Refusal } from '../common/errors';
import type { Db } from '../store/db';
import { defineSetting, readSetting } from '../store/settings';
import { sql } from '../store/sql';
import { lockAlarms } from './alarms';
import type { EstateNode } from './objects';
import { type Probe, probeTcp } from './probe';
import { forgetReachability, MISSES_FOR_DOWN, recordProbes } from './reachability';

export const pollInterval = defineSetting({
  name: 'Polling.Interval',
  description: 'Seconds between reachability polls of a node. 0 turns polling off.',
  schema: z.int().min(0).max(86_400),
  default: 60,
});

export const pollTimeout = defineSetting({
  name: 'Polling.Timeout',
  description: 'Milliseconds that a poll waits for a node to answer.',
  schema: z.int().min(100).max(15_000),
  default: 4000,
});

const BATCH_SIZE = 500;
const CONCURRENCY = 125;
/** No probe starts after this time, so that a slow resolver cannot delay the other results. */
const BATCH_DEADLINE_MS = 30_000;
const CONFIRM_AFTER_SECONDS = 10;

/** An expression on `objects`: why a node is not polled, or null if it is. */
export const WHY_NOT_POLLED = sql`case
  when archived_at is not null then 'it is archived'
  when not managed then 'it is unmanaged'
  when ssh ? 'jumpHostId' then 'it is behind a jump host'
  when ssh @> '{"consoleServer": true}' then 'its address is that of a console server' end`;

const INTERVAL_SECONDS = sql`coalesce(
  (select value::integer from settings where name = ${pollInterval.name}), ${pollInterval.default})`;

/** When the most overdue node should have been polled. There is no row if no node is polled. */
export const POLL_DUE = sql`
  select ${EVERYTHING}::integer as id,
    min(coalesce(taken_at + interval '1 second' * ${INTERVAL_SECONDS}, created_at)) as due
  from objects left join reachability on node_id = id
  where class = 'node' and ${WHY_NOT_POLLED} is null and ${INTERVAL_SECONDS} > 0
  having count(*) > 0`;

interface Endpoint {
  id: number;
  address: string;
  port: number;
}

/** Polls one batch of the nodes that are due. With `more`, call it again at once. Pollers never share a node. */
export async function pollDueNodes(db: Db, signal: AbortSignal): Promise<{ polled: number; more: boolean }> {
  const interval = await readSetting(db, pollInterval);
  if (interval === 0) {
    // With polling off, results expire so that they do not stay forever. A forced poll is valid until then.
    await forgetReachability(db, sql`taken_at < now() - interval '15 minutes'`);
    return { polled: 0, more: false };
  }
  const due = await takeDueNodes(db, interval);
  const timeoutMs = await readSetting(db, pollTimeout);
  const deadline = Date.now() + BATCH_DEADLINE_MS;

  const probes: (Probe & { id: number })[] = [];
  await pLimit(CONCURRENCY).map(due, async ({ id, address, port }) => {
    if (signal.aborted || Date.now() > deadline) return;
    probes.push({ id, ...(await probeTcp(address, port, timeoutMs)) });
  });
  if (probes.length > 0) await recordProbes(db, probes);
  return { polled: probes.length, more: due.length === BATCH_SIZE };
}

function takeDueNodes(db: Db, interval: number): Promise<Endpoint[]> {
  const wait = sql`interval '1 second' * case
    when misses > 0 and state <> 'down' then ${Math.min(interval, CONFIRM_AFTER_SECONDS)}::integer
    else ${interval}::integer end`;
  return db.transaction(async (tx) => {
    await lockAlarms(tx);
    return tx.all<Endpoint>`
      with due as (
        select id, address, coalesce((ssh ->> 'port')::integer, 22) as port /* A node's address is not null. */
        from objects left join reachability on node_id = id
        where class = 'node' and ${WHY_NOT_POLLED} is null and (taken_at is null or taken_at <= now() - ${wait})
        order by polled_at nulls first, id limit ${BATCH_SIZE}
      ), taken as (
        insert into reachability (node_id) select id from due
        on conflict (node_id) do update set taken_at = now()
      )
      select * from due`;
  });
}

/** Polls one node now. A miss is confirmed at once, so the result is never "perhaps down". */
export async function pollNode(db: Db, node: EstateNode, signal: AbortSignal): Promise<void> {
  const [whyNot] = await db.column<
    string | null
  >`select ${WHY_NOT_POLLED} from objects where id = ${node.id}`;
  if (whyNot) throw new Refusal('conflict', `${node.name} is not polled, as ${whyNot}`);
  const timeoutMs = await readSetting(db, pollTimeout);
  await db.run`insert into reachability (node_id) values (${node.id}) on conflict (node_id) do update set taken_at = now()`;

  for (let attempt = 0; attempt < MISSES_FOR_DOWN; attempt++) {
    signal.throwIfAborted();
    const result = await probeTcp(node.address, node.ssh.port ?? 22, timeoutMs);
    await recordProbes(db, [{ id: node.id, ...result }]);
    if (result.outcome !== 'missed') return;
  }
}
