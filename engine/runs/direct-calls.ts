import type { Bearer } from '../../core/access/tokens';
import { Refusal, requireFound } from '../../core/common/errors';
import { withDeadline } from '../../core/common/waiting';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { json } from '../../core/store/sql';
import type { CallStatus } from '../gate/calls';
import { CallWillBeRetried, invokeCall } from '../gate/invoke';
import type { Context } from '../gate/operation';
import { cancelRun, untilCancelled } from '../loop/ending';
import { type AgentServices, nextMove } from '../loop/next-move';
import { appendOwnCall } from '../loop/replies';
import { createRun } from '../loop/runs';
import { Transcripts } from '../loop/transcript';
import type { RequestedCall } from '../providers/types';

/** Limited, because each unfinished call may be a request that an approver has to read. */
const MAX_UNFINISHED = 50;

export type DirectCaller = Context & { actor: Bearer };

/** The state of a call that an outside assistant made over MCP. */
export interface DirectCall {
  id: number;
  runId: number;
  status: CallStatus;
  result: string | null;
  /** The pending approval that the call waits for. */
  approval: { id: number; reason: string | null; expiresAt: string } | null;
}

/**
 * Makes one call for an outside assistant, as its own run with the rights of the caller's token. A call that
 * needs no approval runs in this process, which saves a trip through Temporal. The run's workflow takes over
 * if the call has to wait or this process dies. Returns the call's id.
 */
export async function startDirectCall(caller: DirectCaller, requested: RequestedCall): Promise<number> {
  const { db, actor, signal } = caller;
  const waiting = await equalWaitingCall(db, actor, requested);
  if (waiting) return waiting;

  const { runId, callId } = await db.transaction((tx) => storeCall(tx, actor, requested));
  let ended = false;
  try {
    ended = await advance({ ...caller, transcripts: new Transcripts() }, runId);
  } catch (error) {
    if (signal.aborted) await cancelRun(db, runId, 'Its caller went away.');
    if (!(error instanceof CallWillBeRetried)) throw error;
  } finally {
    if (!ended) await wake(db, 'run', runId);
  }
  return callId;
}

/** A client that asks again, as after a timeout, must not get a change approved twice. */
async function equalWaitingCall(db: Db, { token }: Bearer, call: RequestedCall): Promise<number | undefined> {
  const [callId] = await db.column<number>`
    select calls.id from runs join calls on run_id = runs.id
    where ended_at is null and kind = 'mcp' and subject_id = ${token.id} and status = 'open'
      and name = ${call.name} and arguments::jsonb = ${json(call.arguments)}::jsonb
      and exists (select from approvals where call_id = calls.id)`;
  return callId;
}

async function storeCall(
  tx: Db,
  { id: userId, name, token }: Bearer,
  call: RequestedCall,
): Promise<{ runId: number; callId: number }> {
  const unfinished =
    await tx.run`select from runs where ended_at is null and kind = 'mcp' and user_id = ${userId}`;
  if (unfinished >= MAX_UNFINISHED)
    throw new Refusal('conflict', `${name} already has ${MAX_UNFINISHED} unfinished calls over MCP`);

  const runId = await createRun(tx, {
    kind: 'mcp',
    subjectId: token.id,
    iteration: 1,
    userId,
    narrowedTo: token.rights,
    model: { slot: 'background' },
    prompt: `Call ${call.name}`,
  });
  const how = token.name ? `the token "${token.name}"` : 'a login session';
  const callId = await appendOwnCall(
    tx,
    runId,
    1,
    `An outside assistant asks for this over MCP, with ${how}.`,
    call,
  );
  return { runId, callId };
}

/** Returns whether the run has ended. */
function advance(services: AgentServices, runId: number): Promise<boolean> {
  return untilCancelled(services, runId, async (cancelled) => {
    const agent = { ...services, signal: AbortSignal.any([services.signal, cancelled]) };
    const move = await nextMove(agent, runId);
    if (move.kind !== 'act') return move.kind === 'end';
    try {
      for (const { id } of move.calls) await invokeCall(agent, id, cancelled);
    } catch (error) {
      if (!cancelled.aborted) throw error;
    }
    return (await nextMove(agent, runId)).kind === 'end';
  });
}

/** Only the token that made a call can read it, because the user's other tokens may have fewer rights. */
export async function getDirectCall({ db, actor }: DirectCaller, callId: number): Promise<DirectCall> {
  const call = await db.first<DirectCall>`
    select calls.id, run_id, status, result, (
        select json_build_object('id', id, 'reason', reason, 'expiresAt', date_trunc('second', expires_at)) from approvals
        where call_id = calls.id and state = 'pending' limit 1) as approval
    from calls join runs on runs.id = run_id
    where calls.id = ${callId} and kind = 'mcp' and subject_id = ${actor.token.id}`;
  return requireFound(call, `Call ${callId}`);
}

/** Returns the call as soon as `isReady` accepts it, or in its current state after the timeout. */
export async function awaitDirectCall(
  caller: DirectCaller,
  callId: number,
  timeoutMs: number,
  isReady: (call: DirectCall) => boolean,
): Promise<DirectCall> {
  let call = await getDirectCall(caller, callId);
  if (isReady(call)) return call;
  for await (const _ of caller.bus.changes(`run:${call.runId}`, withDeadline(caller.signal, timeoutMs))) {
    call = await getDirectCall(caller, callId);
    if (isReady(call)) break;
  }
  return call;
}
