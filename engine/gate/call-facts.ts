import type { Db } from '../../core/store/db';
import type { CallStatus } from './calls';

/** An alarm that clears later than this after a command is not credited to the command. */
const CLEARS_WITHIN = '1 hour';

/** What the rows say about a call and its effect. */
export interface CallFacts {
  id: number;
  runId: number;
  status: CallStatus;
  effect: string | null;
  result: string | null;
  targetCount: number;
  sentAt: Date | null;
  endedAt: Date | null;
  ledgerStates: string[];
  nodesDone: number;
  /** The end of what a node answered to a write that failed. */
  failure: string | null;
  change: { id: number; state: string; steps: string[]; checked: boolean; problem: string | null } | null;
  /** The alarms that it was meant to fix. */
  alarmIds: number[];
  activeAlarmIds: number[];
  /** Those that are on its targets. A reader of the call may not be allowed to see the others. */
  ownAlarmIds: number[];
  /** Set if the sources of all those alarms cleared them after it, and no other run wrote to its nodes in between. */
  clearedAt: Date | null;
}

export async function loadCallFacts(db: Db, callIds: number[]): Promise<CallFacts[]> {
  if (callIds.length === 0) return [];
  return db.all<CallFacts>`
    select calls.id, calls.run_id, calls.status, calls.effect, calls.result,
      cardinality(calls.object_ids) as target_count, sent.*, behind.alarm_ids, behind.active_alarm_ids,
      array(select alarms.id from alarms join objects on objects.id = alarms.object_id
        where alarms.id = any(behind.alarm_ids) and path && calls.object_ids) as own_alarm_ids,
      coalesce(changes.ended_at, greatest(calls.settled_at, sent.last_at)) as ended_at,
      case when changes.id is not null then (
        select json_build_object('id', changes.id, 'state', changes.state,
          'steps', coalesce(json_agg(step), '[]'), 'checked', bool_and(json_array_length(post_checks) > 0),
          'problem', coalesce(min(problem), changes.stop_reason))
        from change_nodes where change_id = changes.id) end as change,
      case when behind.all_cleared and behind.last_at < sent.last_at + ${CLEARS_WITHIN}::interval and not exists (
        select from ledger later join calls other on other.id = later.call_id
        where later.node_id = any(calls.object_ids) and later.sent_at > sent.last_at and later.sent_at < behind.last_at
          and other.run_id <> calls.run_id)
      then behind.last_at end as cleared_at
    from calls join runs on runs.id = calls.run_id
    left join changes on changes.call_id = calls.id or (changes.waiting_call_id = calls.id and changes.call_id is not null)
    cross join lateral (
      select min(sent_at) as sent_at, max(settled_at) as last_at, coalesce(array_agg(state), '{}') as ledger_states,
        count(distinct node_id) filter (where state = 'done') as nodes_done,
        min(right(result, 200)) filter (where state = 'failed' and node_id is not null) as failure
      from ledger where call_id = coalesce(changes.call_id, calls.id)) sent
    cross join lateral (
      select coalesce(array_agg(id), '{}') as alarm_ids, max(changed_at) as last_at,
        coalesce(array_agg(id) filter (where active), '{}') as active_alarm_ids,
        bool_and(state = 'resolved' and handler_id is null and changed_at > sent.sent_at) as all_cleared
      from alarms where id = any(coalesce(
        (select alarm_ids from approvals where call_id = coalesce(changes.call_id, calls.id) order by id desc limit 1),
        runs.alarm_ids))) behind
    where calls.id = any(${callIds})`;
}
