/** Each workflow drives one row, and takes only that row's id. */
export type WorkflowName = 'run' | 'task' | 'approval' | 'operator' | 'chat' | 'chore';

export interface WorkflowAddress {
  workflow: WorkflowName;
  subjectId: number;
}

export const TASK_QUEUE = 'nocturne';

/** The only signal. It says "look at Postgres again" and carries nothing, so forging it gains nothing. */
export const WAKE_SIGNAL = 'wake';

export function workflowIdOf({ workflow, subjectId }: WorkflowAddress): string {
  return `${workflow}-${subjectId}`;
}
