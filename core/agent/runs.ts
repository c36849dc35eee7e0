import { found } from '../common/errors';
import type { RunKind } from '../gate/operation';
import type { ModelChoice } from '../llm/types';
import type { Db } from '../store/db';
import { json } from '../store/sql';
import { defaultLimits, type Limits } from './limits';
import type { Report } from './report';
import { appendStep } from './transcript';

export const RUN_STATES = ['queued', 'running', 'waiting', 'completed', 'failed', 'cancelled'] as const;
export type RunState = (typeof RUN_STATES)[number];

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
  'internal',
] as const;
export type RunFailure = (typeof RUN_FAILURES)[number];

export interface Run {
  id: number;
  kind: RunKind;
  subjectId: number;
  iteration: number;
  userId: number;
  continuesRunId: number | null;
  replayOf: number[];
  system: string;
  model: ModelChoice;
  limits: Limits;
  onWrite: 'wait' | 'propose';
  dryRun: boolean;
  state: RunState;
  inputTokens: number;
  outputTokens: number;
  explanation: string | null;
  failure: RunFailure | null;
  report: Report | null;
  endedAt: Date | null;
}

type Inputs = 'kind' | 'subjectId' | 'iteration' | 'userId' | 'system' | 'model';
type Options = 'continuesRunId' | 'replayOf' | 'onWrite' | 'dryRun';

export interface NewRun extends Pick<Run, Inputs>, Partial<Pick<Run, Options>> {
  /** Already redacted. */
  prompt: string;
  /** It goes on with the task of the run that it continues, and its prompt is only a word about that. */
  resumes?: boolean;
  limits?: Partial<Limits>;
}

/** Stores everything that the run starts from. Its workflow is started by whoever it belongs to. */
export async function createRun(tx: Db, run: NewRun): Promise<number> {
  const limits = { ...(await defaultLimits(tx)), ...run.limits };
  const { id } = await tx.one<{ id: number }>`
    insert into runs (kind, subject_id, iteration, user_id, continues_run_id, replay_of, system, model, limits,
      on_write, dry_run)
    values (${run.kind}, ${run.subjectId}, ${run.iteration}, ${run.userId}, ${run.continuesRunId},
      ${run.replayOf ?? []}, ${run.system}, ${json(run.model)}, ${json(limits)}, ${run.onWrite ?? 'wait'},
      ${run.dryRun ?? false})
    returning id`;
  await appendStep(tx, id, 0, { kind: run.resumes ? 'notice' : 'prompt', text: run.prompt });
  return id;
}

export async function loadRun(db: Db, runId: number): Promise<Run> {
  return found(await db.first<Run>`select * from runs where id = ${runId}`, `Run ${runId}`);
}

/** Whoever adds a step or changes the state holds this lock. Undefined once the run has ended. */
export function lockIfUnfinished(tx: Db, runId: number): Promise<Run | undefined> {
  return tx.first<Run>`select * from runs where id = ${runId} and ended_at is null for no key update`;
}
