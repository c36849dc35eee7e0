import { bareName, nearestName } from '../../core/common/nearest';
import type { Db } from '../../core/store/db';
import { loadCall } from '../gate/calls';
import type { FunctionRegistry } from '../gate/operation';
import { repairArguments } from '../gate/repair-arguments';
import { settleCall } from '../gate/settle';
import type { ModelReply, RequestedCall } from '../providers/types';
import { lockIfUnfinished } from './runs';
import { appendStep, insertCall, SYSTEM_AUTHOR } from './transcript';

const MAX_CALLS = 64;

export interface NewReply {
  runId: number;
  position: number;
  reply: ModelReply;
  durationMs: number;
  /** The names of the functions that the model may call. */
  offered: string[];
}

/** Stores a reply with its calls, unless another worker has already stored a step at that position. */
export function storeReply(
  db: Db,
  registry: FunctionRegistry,
  { runId, position, reply, durationMs, offered }: NewReply,
): Promise<void> {
  const { calls, ...body } = reply;
  return db.transaction(async (tx) => {
    const unfinished = await lockIfUnfinished(tx, runId);
    await tx.prepared.defer`
      update runs set outage = null, outage_since = null, retry_at = null, faults = 0
      where id = ${runId} and (faults > 0 or outage_since is not null)`;
    if (!unfinished || !(await appendStep(tx, runId, position, { kind: 'reply', durationMs, ...body })))
      return;

    for (const [index, given] of calls.entries()) {
      const requested = repaired(given, offered, registry);
      const callId = await insertCall(tx, runId, position, requested);
      const objection =
        index < MAX_CALLS
          ? rejectionReason(requested, offered, registry)
          : `A reply may hold ${MAX_CALLS} calls at most.`;
      const call = objection && (await loadCall(tx, callId));
      if (call) await settleCall(tx, call, { status: 'error', text: objection });
    }
  });
}

/** Writes a call into the transcript as if the model had made it. It passes the gate like any other. */
export async function appendOwnCall(
  tx: Db,
  runId: number,
  position: number,
  text: string,
  call: RequestedCall,
): Promise<number> {
  const usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
  await appendStep(tx, runId, position, {
    kind: 'reply',
    text,
    provider: SYSTEM_AUTHOR,
    model: 'none',
    stop: 'done',
    usage,
    durationMs: 0,
  });
  return insertCall(tx, runId, position, call);
}

/** Corrects what can be read in only one way, such as `execute_ssh_command`, or "30" for a number. */
function repaired(call: RequestedCall, offered: string[], registry: FunctionRegistry): RequestedCall {
  const sought = bareName(call.name.replace(/^functions\./, ''));
  const [only, other] = offered.filter((name) => bareName(name) === sought);
  const definition = registry.find(only && !other ? only : call.name);
  if (!definition) return call;
  return {
    ...call,
    name: definition.name,
    arguments: repairArguments(definition.input, call.arguments, Date.now()),
  };
}

/** Returns the reason to reject a call before it reaches the gate, if there is one. */
function rejectionReason(
  { name, defect }: RequestedCall,
  offered: string[],
  registry: FunctionRegistry,
): string | undefined {
  if (defect === 'cut-off')
    return 'This call was cut off before its arguments ended, so nothing ran. Send it again, shorter.';
  if (defect === 'malformed')
    return 'The arguments were not a JSON object, so nothing ran. Send the call again.';
  if (offered.includes(name)) return undefined;
  const skill = registry.skills.find(({ functions }) =>
    functions.some((definition) => bareName(definition.name) === bareName(name)),
  );
  if (skill) return `${name} comes with the skill ${skill.name}. Load that first.`;
  const meant = nearestName(name, offered);
  return `There is no function named ${name} in this run.${meant ? ` Did you mean ${meant}?` : ''}`;
}
