import { Refusal, requireFound } from '../../core/common/errors';
import { Asleep, type CallContext, Failed } from '../gate/operation';
import type { ModelChoice } from '../providers/types';
import { labelledExplanation } from './evidence';
import type { RunLimits } from './limits';
import { createRun, loadRun, type Run, type RunScript } from './runs';

const MAX_DEPTH = 3;
const MAX_CHILDREN = 5;

/** The call is woken when the child run ends. This timer is a fallback in case that is missed. */
const RECHECK_MS = 3_600_000;

export interface Assignment {
  task: string;
  /** Added to the system prompt. */
  instructions: string;
  model: ModelChoice;
  skills?: string[];
  agentId?: number;
  script?: RunScript;
  /** These can only lower the parent's limits. */
  limits?: Partial<RunLimits>;
}

/**
 * Starts a child run and sleeps until it ends. The child has no history, but has the parent's user, settings
 * and token budget. Several delegations in one reply run in parallel.
 */
export async function delegate(
  { db, call }: CallContext,
  assignment: Assignment,
): Promise<string | Failed | Asleep> {
  const { id: callId, runId } = requireFound(call, 'The run that delegates');
  const asleep = new Asleep(new Date(Date.now() + RECHECK_MS));
  const child = await db.first<Run>`select * from runs where parent_call_id = ${callId}`;
  if (child && !child.endedAt) return asleep;
  if (child) {
    // Suspect text that the child read may have influenced its answer.
    await db.run`update calls set suspect = ${child.suspect && `comes from a run that met suspect text. ${child.suspect}`} where id = ${callId}`;
    return child.state === 'completed'
      ? labelledExplanation(child)
      : new Failed(`Run ${child.id} ${child.state}: ${child.explanation}`);
  }

  const parent = await loadRun(db, runId);
  if (parent.script) throw new Refusal('forbidden', 'A script cannot delegate');
  if (parent.ancestors.length >= MAX_DEPTH)
    throw new Refusal('forbidden', `Delegation goes ${MAX_DEPTH} levels deep at most. Do this yourself.`);
  const [children = 0] = await db.column<number>`select count(*) from runs where parent_id = ${runId}`;
  if (children >= MAX_CHILDREN)
    throw new Refusal('forbidden', `A run can delegate ${MAX_CHILDREN} times at most. Do this yourself.`);

  const { task, limits = {}, ...own } = assignment;
  const narrowed = Object.entries(limits).filter(
    ([name, value]) => value < (parent.limits[name as keyof RunLimits] ?? Infinity),
  );
  await createRun(db, {
    ...parent,
    skills: [],
    agentId: null,
    ...own,
    prompt: task,
    limits: { ...parent.limits, ...Object.fromEntries(narrowed), tokens: parent.limits.tokens },
    continuesRunId: null,
    ancestors: [...parent.ancestors, parent.id],
    parentCallId: callId,
  });
  return asleep;
}
