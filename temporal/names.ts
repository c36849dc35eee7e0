/** A workflow's type: `run`, `task`, `operator`, `approval`, `chat`, `change`, or a job that a feature declares. */
export type WorkflowName = string;

/** The subject of a workflow that looks after the whole installation. */
export const EVERYTHING = 0;

/** Each workflow drives one row, and takes only that row's id. */
export interface WorkflowAddress {
  workflow: WorkflowName;
  subjectId: number;
}

/**
 * When workflow code can no longer replay the recorded histories, give the queue a new name and retire the old one.
 * Workers terminate the workflows of a retired queue, and start them again from Postgres.
 */
export const TASK_QUEUE = 'nocturne-v2';
export const RETIRED_TASK_QUEUES = ['nocturne'];

/**
 * `decision`, `answer` and `alarm` carry the id of their approval, question or alarm, and `wake` is for all other news.
 * A workflow only learns from a signal that it should read Postgres again, so a forged one gains nothing.
 */
export type SignalName = 'decision' | 'answer' | 'alarm' | 'wake';

export function workflowIdOf({ workflow, subjectId }: WorkflowAddress): string {
  return subjectId === EVERYTHING ? workflow : `${workflow}-${subjectId}`;
}

/** How a workflow's subject ended. `failure` is a code, and is set only if it failed. */
export interface Ending {
  kind: 'end';
  outcome: string;
  failure?: string | null;
}

/** What a job does until it is woken. Without `waitMs` it waits only for that. */
export type Plan = { kind: 'end' } | { kind: 'wait'; waitMs?: number };
