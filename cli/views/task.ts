import { setTimeout as sleep } from 'node:timers/promises';
import type { ItemOf } from '../../client';
import { type ApiClient, type ConnectionOptions, formatValue } from '../client';
import { formatDuration } from './common';
import { printRunProgress } from './follow';

type TaskJson = ItemOf<'list-tasks'>;

const POLL_MS = 500;

/** Follows the task's first run that is not among `pastRunIds`. */
export async function followTask(
  client: ApiClient,
  options: ConnectionOptions,
  id: string | number,
  pastRunIds: number[],
): Promise<void> {
  for (let polls = 0; ; polls++) {
    const task = await client.call('get-task', { id });
    const run = task.runs.find((run) => !pastRunIds.includes(run.id));
    if (run) return printRunProgress(client, options, run.id);
    if (!isTaskActive(task.state)) throw new Error(`${statusOf(task)} It has no run to follow.`);
    if (polls === 2) console.error(statusOf(task));
    await sleep(POLL_MS);
  }
}

export function isTaskActive(state: TaskJson['state']): boolean {
  return state === 'scheduled' || state === 'running' || state === 'waiting';
}

export function stateOf({ state, assessment }: TaskJson): string {
  return state === 'completed' && assessment === 'unknown' ? 'completed (no evidence)' : state;
}

export function statusOf({ id, state, nextRunAt }: TaskJson): string {
  return `Task ${id} is ${state}${nextRunAt ? `, to run at ${formatValue(nextRunAt)}` : ''}.`;
}

export function scheduleOf({ intervalSeconds, cron, timezone }: TaskJson): string | null {
  if (intervalSeconds) return `every ${formatDuration(intervalSeconds)}`;
  return cron && `${cron} (${timezone})`;
}
