import type { Db } from '../store/db';
import { json, type Sql, sql } from '../store/sql';
import { clearAlarms, lockAlarms, raiseAlarms, setAlarmState } from './alarms';
import { type NewEvent, raiseEvents } from './events';
import type { Probe } from './probe';

export const NODE_DOWN = 'SYS_NODE_DOWN';
export const NODE_UP = 'SYS_NODE_UP';
export const REACHABILITY_SOURCE = 'reachability';
export const MISSES_FOR_DOWN = 2;

interface Transition {
  id: number;
  name: string;
  detail: string;
  was: string;
  state: string;
}

const alarmKey = (nodeId: number): string => `${REACHABILITY_SOURCE}:${nodeId}`;

/** Stores what polls saw, and raises the events and alarms of the nodes that went down or came back. */
export function recordProbes(db: Db, probes: (Probe & { id: number })[]): Promise<void> {
  return db.transaction(async (tx) => {
    await lockAlarms(tx);
    const transitions = await tx.all<Transition>`
      with seen as (
        select id, outcome, probe.detail, state as was, case
          when outcome = 'answered' then 'up'
          when state = 'down' or (outcome = 'missed' and misses + 1 >= ${MISSES_FOR_DOWN}) then 'down'
          when outcome = 'missed' then state
          else 'unknown' end as becomes
        from jsonb_to_recordset(${json(probes)}) as probe(id integer, outcome text, detail text)
        join reachability on node_id = probe.id
      )
      update reachability set
        state = becomes, detail = seen.detail, polled_at = now(),
        since = case becomes when was then since else now() end,
        misses = case outcome when 'missed' then misses + 1 else 0 end
      from seen where node_id = seen.id
      returning seen.id, (select name from objects where objects.id = seen.id), seen.detail, was, state`;

    const down = transitions.filter(({ was, state }) => was !== 'down' && state === 'down');
    const back = transitions.filter(({ was, state }) => was === 'down' && state === 'up');
    await raiseEvents(tx, [...down.map(wentDown), ...back.map(cameBack)]);
    await raiseAlarms(
      tx,
      down.map((node) => ({ ...wentDown(node), key: alarmKey(node.id), source: REACHABILITY_SOURCE })),
    );
    await clearAlarms(
      tx,
      back.map(({ id }) => alarmKey(id)),
    );
  });
}

function wentDown({ id, name, detail }: Transition): NewEvent & { objectId: number } {
  return { name: NODE_DOWN, severity: 'critical', objectId: id, message: `${name} is down: ${detail}` };
}

function cameBack({ id, name, detail }: Transition): NewEvent {
  return { name: NODE_UP, severity: 'normal', objectId: id, message: `${name} is up again: ${detail}` };
}

/**
 * Deletes poll results that are no longer valid. The nodes' alarms are terminated, not reported as recovered.
 */
export function forgetReachability(db: Db, condition: Sql): Promise<void> {
  return db.transaction(async (tx) => {
    await lockAlarms(tx);
    const nodeIds = await tx.column<number>`
      delete from reachability using objects where objects.id = node_id and ${condition} returning node_id`;
    await setAlarmState(tx, sql`active and key = any(${nodeIds.map(alarmKey)})`, 'terminated');
  });
}
