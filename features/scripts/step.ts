import { pluralize, shorten } from '../../core/common/text';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { type CallStatus, isSuccessful } from '../../engine/gate/calls';
import type { AssistantFunction, FunctionRegistry, RunKind } from '../../engine/gate/operation';
import { FROM_THE_RECORD } from '../../engine/gate/record';
import { endRun } from '../../engine/loop/ending';
import { lackOfRights } from '../../engine/loop/model-step';
import type { AgentServices } from '../../engine/loop/next-move';
import { failedEnding, type RunEnding } from '../../engine/loop/next-step';
import { appendOwnCall } from '../../engine/loop/replies';
import { lockIfUnfinished, type Run, type RunScript } from '../../engine/loop/runs';
import type { RequestedCall } from '../../engine/providers/types';
import type { CallAnswer, Pass } from './protocol';
import { describeError, Sandbox } from './sandbox';

const MAX_CALLS = 200;
const MAX_RESULTS_LENGTH = 16_000_000;
const TIME_MS = 5000;

/** A script must not be able to catch these outcomes and then ask or send again. */
const FINAL: CallStatus[] = ['rejected', 'expired', 'unknown'];

const QUESTION_OR_DELEGATION = /^(ask-user|delegate-to-)/;

const sandbox = new Sandbox();

interface PastCall extends Omit<CallAnswer, 'ok'> {
  status: CallStatus;
  durationMs: number;
}

/** All skills count as loaded. `delegate` refuses any function that delegates under another name. */
export function callableFunctions(
  registry: FunctionRegistry,
  kind: RunKind,
  withheld: string[],
): AssistantFunction[] {
  const skills = registry.skills.map(({ name }) => name);
  return registry
    .offered(kind, skills, withheld)
    .filter(({ name, bookkeeping }) => !bookkeeping && !QUESTION_OR_DELEGATION.test(name));
}

/**
 * Replaces the model step in a script's run. It executes the script from the start and answers its earlier calls from
 * the transcript. The first new call becomes the nth reply. If the script ends, the run ends.
 */
export async function stepScript(
  services: AgentServices,
  run: Run,
  script: RunScript,
  iteration: number,
): Promise<void> {
  const calls = await pastCalls(services.db, run);
  if (run.endedAt || calls.length >= iteration) return;
  const next = (await lackOfRights(services, run)) ?? (await advance(services, run, script, calls));
  const outcome = 'state' in next ? { ...next, explanation: await services.redact(next.explanation) } : next;

  await services.db.transaction(async (tx) => {
    const locked = await lockIfUnfinished(tx, run.id);
    // The prompt is step 0, so the nth reply is step n. A stale worker may already have written it.
    if (!locked || (await tx.first`select from steps where run_id = ${run.id} and position = ${iteration}`))
      return;
    await ('state' in outcome
      ? endRun(tx, locked, outcome)
      : appendOwnCall(tx, run.id, iteration, '', outcome));
  });
}

/** A replay keeps the original's clock, so that it makes the same calls and none is sent a second time. */
function clockOf({ id, replayOf, ancestors }: Run): number {
  return ancestors.length === 0 ? (replayOf[0] ?? id) : id;
}

async function pastCalls(db: Db, run: Run): Promise<PastCall[]> {
  const calls = await db.all<PastCall>`
    select name, arguments::text, status, coalesce(output, result, '') as text,
      case when effect = 'write' then 0 else duration_ms end as duration_ms,
      (extract(epoch from coalesce(
        (select settled_at from calls first where run_id = ${clockOf(run)} and position = calls.position),
        settled_at)) * 1000)::bigint as time
    from calls where run_id = ${run.id} order by id`;
  if (run.replayOf.length === 0) return calls;
  return calls.map((call) => ({ ...call, text: call.text.replace(FROM_THE_RECORD, '') }));
}

async function advance(
  { db, registry }: AgentServices,
  run: Run,
  { name, title, source, input }: RunScript,
  calls: PastCall[],
): Promise<RunEnding | RequestedCall> {
  if (source === null) return failedEnding('script-error', `The script ${name} is no longer in the library.`);
  const last = calls.at(-1);
  if (title && last && !isSuccessful(last.status)) return failedEnding('script-error', last.text);
  if (last && FINAL.includes(last.status))
    return failedEnding('script-error', `The script was stopped at ${last.name}. ${last.text}`);
  if (calls.reduce((total, { text }) => total + text.length, 0) > MAX_RESULTS_LENGTH)
    return failedEnding(
      'script-error',
      `Its calls returned more than the limit of ${pluralize(MAX_RESULTS_LENGTH, 'character')}.`,
    );

  const [start = run.createdAt] =
    await db.column<Date>`select created_at from runs where id = ${clockOf(run)}`;
  const pass = await sandbox.run({
    source,
    input: JSON.stringify(input),
    time: start.getTime(),
    timeMs: TIME_MS,
    answers: calls.map((call) => ({ ...call, ok: isSuccessful(call.status) })),
  });
  const next = nextScriptAction(registry, run, calls, pass);
  return 'state' in next && pass.log
    ? { ...next, explanation: `${next.explanation}\n\nLog:\n${pass.log}` }
    : next;
}

function nextScriptAction(
  registry: FunctionRegistry,
  run: Run,
  calls: PastCall[],
  pass: Pass,
): RunEnding | RequestedCall {
  if (pass.kind === 'failed') return failedEnding('script-error', describeError(pass));
  if (pass.kind === 'returned') {
    const value: unknown = JSON.parse(pass.json) ?? 'The script ended with no result.';
    return { state: 'completed', explanation: typeof value === 'string' ? value : pass.json };
  }
  const { name } = pass.call;
  if (!callableFunctions(registry, run.kind, run.withheld).some((definition) => definition.name === name))
    return failedEnding(
      'script-error',
      `There is no function named ${shorten(name, 80)} that this script may call.`,
    );
  if (calls.length >= MAX_CALLS)
    return failedEnding('iteration-limit', `A script may make ${MAX_CALLS} calls at most.`);
  if (calls.reduce((total, { durationMs }) => total + durationMs, 0) > run.limits.seconds * 1000)
    return failedEnding(
      'time-limit',
      `Its calls took longer than the limit of ${pluralize(run.limits.seconds, 'second')}.`,
    );
  const input = JSON.parse(pass.call.arguments);
  // Storing these arguments would change them, so they would differ from what the script asked for.
  if (json(input) !== pass.call.arguments)
    return failedEnding(
      'script-error',
      `The arguments of ${name} hold a NUL or an incomplete Unicode character.`,
    );
  return { name, arguments: input };
}
