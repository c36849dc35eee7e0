import type { RightsLimit } from '../../core/access/actor';
import { requireFound } from '../../core/common/errors';
import { readScopeSql } from '../../core/estate/read-scope';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import { json, sql } from '../../core/store/sql';
import type { RunKind } from '../gate/operation';
import type { Permission } from '../gate/permission-levels';
import { disabled } from '../gate/permissions';
import { flagNarrowerSources } from '../knowledge/run-sources';
import type { ModelChoice } from '../providers/types';
import { briefingCalls, type Subject } from './briefing';
import type { Evidence } from './evidence';
import { holdsMemories, knowledgeFor } from './knowledge';
import { defaultLimits, type RunLimits } from './limits';
import { systemPrompt } from './prompts';
import type { Report } from './report';
import { makeTaskPrivate } from './sharing';
import { appendStep, insertCall } from './transcript';

export const RUN_STATES = ['queued', 'running', 'waiting', 'completed', 'failed', 'cancelled'] as const;
type RunState = (typeof RUN_STATES)[number];

export const RUN_FAILURES = [
  'iteration-limit',
  'time-limit',
  'token-limit',
  'no-progress',
  'bad-reply',
  'context-overflow',
  'provider-rejected',
  'provider-outage',
  'no-rights',
  'script-error',
  'call-failed',
  'internal',
] as const;
export type RunFailure = (typeof RUN_FAILURES)[number];

/** Whose run it is. A delegated run has the same owner as its parent. */
interface Ownership {
  kind: RunKind;
  subjectId: number;
  iteration: number;
  userId: number;
  narrowedTo: RightsLimit;
  /** The API token that started the run. Revoking the token puts the run on hold. */
  tokenId?: number | null;
}

export interface RunScript {
  /** Null unless it is from the library. */
  name: string | null;
  /** Set on a script that Nocturne wrote. People see this and its calls' errors, and not its source or lines. */
  title?: string;
  source: string | null;
  input: unknown;
}

/** What a run may do, and how it relates to other runs. Each field has a default. */
interface RunOptions {
  /** Its owner's addition to the system prompt. */
  instructions: string;
  agentId: number | null;
  /** With `refuse` the run may only read. It cannot write notes or ask for approval either. */
  onWrite: 'wait' | 'propose' | 'refuse';
  permission: Permission;
  dryRun: boolean;
  /** Loaded from the start. */
  skills: string[];
  /** The names of skills and functions that it is not offered. */
  withheld: string[];
  /** Why the text that it has read cannot be trusted. */
  suspect: string | null;
  /**
   * The read scope: the roots of the subtrees that the run's text may quote. The scopes of its user and of
   * earlier runs are added.
   */
  sight: number[];
  continuesRunId: number | null;
  replayOf: number[];
  /** The runs that delegated down to it, the root first. */
  ancestors: number[];
  parentCallId: number | null;
  /** A script that runs instead of a model. */
  script: RunScript | null;
}

export interface Run extends Ownership, RunOptions {
  id: number;
  rootId: number;
  system: string;
  model: ModelChoice;
  limits: RunLimits;
  state: RunState;
  /** The run has, or waits for, a slot for work that needs no model. */
  withoutModel: boolean;
  /** Why its provider does not answer, since when, and when it may try again. */
  outage: string | null;
  outageSince: Date | null;
  retryAt: Date | null;
  /** Time spent on replies that broke off or were cut, which leave no step. */
  lostMs: number;
  inputTokens: number;
  /** What started a task's run, unless it is a replay or was delegated to. */
  trigger: 'user' | 'alert' | 'scheduled' | null;
  explanation: string | null;
  failure: RunFailure | null;
  report: Report | null;
  evidence: Evidence[];
  uncited: boolean;
  createdAt: Date;
  endedAt: Date | null;
}

export interface NewRun extends Ownership, Partial<RunOptions> {
  model: ModelChoice;
  /** Already redacted. */
  prompt: string;
  /** What Nocturne adds to a person's words, such as the time. */
  context?: string;
  /** With this, the run starts with a briefing. */
  about?: Subject;
  /** The run continues the previous run's task, so its prompt is stored as a notice and not as a new task. */
  resumes?: boolean;
  limits?: Partial<RunLimits>;
}

/** Stores a run and its first step. The task, operator or chat that owns the run starts its workflow. */
export async function createRun(tx: Db, run: NewRun): Promise<number> {
  const { instructions = '', ancestors = [], skills = [], replayOf = [] } = run;
  const limits = { ...(await defaultLimits(tx)), ...run.limits };
  const system = await systemPrompt(tx, ancestors.length > 0 ? 'delegated' : run.kind, instructions);
  const withheld = [...new Set([...(run.withheld ?? []), ...(await readSetting(tx, disabled))])].sort();
  const before = run.continuesRunId ? await loadRun(tx, run.continuesRunId) : undefined;
  // A memento or a continued transcript may quote objects that the user can no longer read.
  const sight = sql`array(select distinct unnest(
    ${run.sight ?? []}::integer[] || ${readScopeSql(run.userId, run.continuesRunId)}
    || (select sight from runs where kind = ${run.kind} and subject_id = ${run.subjectId} order by id desc limit 1)))`;

  const { id } = await tx.one<{ id: number }>`
    insert into runs (kind, subject_id, iteration, user_id, agent_id, instructions, system, model, limits, on_write,
      permission, dry_run, skills, withheld, suspect, continues_run_id, replay_of, ancestors, parent_call_id, script,
      narrowed_to, sight, token_id)
    values (${run.kind}, ${run.subjectId}, ${run.iteration}, ${run.userId}, ${run.agentId}, ${instructions}, ${system},
      ${json(run.model)}, ${json(limits)}, ${run.onWrite ?? 'wait'}, ${run.permission ?? 'auto'}, ${run.dryRun ?? false},
      ${skills}, ${withheld}, ${before?.suspect ?? run.suspect}, ${run.continuesRunId}, ${replayOf}, ${ancestors},
      ${run.parentCallId}, ${json(run.script)}, ${run.narrowedTo}, ${sight}, ${run.tokenId})
    returning id`;
  await flagNarrowerSources(tx, id, run);

  const preamble = ({ kind, system, withheld }: Pick<Run, 'kind' | 'system' | 'withheld'>): string =>
    JSON.stringify([kind, system, withheld]);
  const newPreamble = before && preamble(before) !== preamble({ kind: run.kind, system, withheld });
  const knowledge = run.resumes ? [] : await knowledgeFor(tx, run, withheld);
  if (holdsMemories(knowledge)) await makeTaskPrivate(tx, id);
  await appendStep(tx, id, 0, {
    kind: run.resumes ? 'notice' : 'prompt',
    text: run.prompt,
    context: [run.context, ...knowledge].filter(Boolean).join('\n\n') || undefined,
    situation: run.context,
    newPreamble,
  });
  for (const call of await briefingCalls(tx, run, withheld)) await insertCall(tx, id, 0, call);
  return id;
}

export async function loadRun(db: Db, runId: number): Promise<Run> {
  return requireFound(await db.prepared.first<Run>`select * from runs where id = ${runId}`, `Run ${runId}`);
}

/** Hold this lock to add a step or change the state. Returns undefined if the run has ended. */
export function lockIfUnfinished(tx: Db, runId: number): Promise<Run | undefined> {
  return tx.prepared
    .first<Run>`select * from runs where id = ${runId} and ended_at is null for no key update`;
}
