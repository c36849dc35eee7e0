import type { Router } from 'express';
import type { StopFunction } from '../core/common/background';
import type { Db } from '../core/store/db';
import type { Sql } from '../core/store/sql';
import type { Plan, WorkflowName } from '../temporal/names';
import type { AssistantFunction, Operation, Services, Skill, Stream, WriteHooks } from './gate/operation';
import type { EngineHooks } from './hooks';
import type { RouteTools } from './raw-routes';

/**
 * All that a folder adds to Nocturne. Its `index.ts` exports one as `feature`, written `as const satisfies Feature`
 * so that its exact types reach the typed client. `features/index.ts` lists them all.
 */
export interface Feature extends EngineHooks, WriteHooks {
  /** The functions that every run starts with. */
  functions?: readonly AssistantFunction[];
  /** The functions and the guide that a run can load. */
  skill?: Skill;
  /** Turns rows into skills, in a stable order. Their functions get no route. */
  storedSkills?(db: Db): Promise<Skill[]>;

  operations?: readonly Operation[];
  streams?: readonly Stream[];
  /** Adds routes that read a raw body, or reply with something other than JSON. Only `tools` guards them. */
  mount?(router: Router, tools: RouteTools): void;
  /** The topics that its migrations announce with `announce_changes`. The console reloads a list when it hears one. */
  topics?: readonly string[];

  jobs?: readonly Job[];
  /** Each deletes old rows. Upkeep calls them every minute, so every table that grows needs one. */
  retention?: readonly ((db: Db) => Promise<unknown>)[];
  /** Any other work that is done every minute. */
  upkeep?(context: JobContext): Promise<unknown>;
  /** Called soon after alarms change. Upkeep calls it too, in case a notification was lost. */
  onAlarmChange?(db: Db): Promise<unknown>;
  onWorkerStart?(db: Db): Promise<unknown>;
  /** Starts a service that runs for as long as the API does, and returns the function that stops it. */
  startWithApi?(services: Services): StopFunction | Promise<StopFunction>;
}

/** Background work, with one Temporal workflow for each subject. */
export interface Job {
  workflow: WorkflowName;
  /** Selects `id` and `due`: the subjects that need a workflow, and the time by which it should next have acted. */
  due?: Sql;
  /** It always runs, for the subject `EVERYTHING`. */
  always?: true;
  /** Does what is due and says when to look again. A workflow that has a file of its own needs none. */
  step?(context: JobContext, subjectId: number): Promise<Plan>;
}

export interface JobContext extends Services {
  /** Aborts when the worker stops or the activity is cancelled. */
  signal: AbortSignal;
}
