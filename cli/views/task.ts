import { setTimeout as sleep } from 'node:timers/promises';
import type { taskDetail } from '../../core/control/tasks/views';
import { type Client, type ConnectionOptions, formatValue, itemPath } from '../client';
import { duration, type Reply } from './common';
import { followRun } from './follow';

export type Task = Reply<typeof taskDetail>;

const POLL_MS = 500;

/** Follows the task's first run that is not among `pastRunIds`. */
export async function followTask(
  client: Client,
  options: ConnectionOptions,
  id: string | number,
  pastRunIds: number[],
): Promise<void> {
  for (let polls = 0; ; polls++) {
    const task = await client.get<Task>(itemPath('/v1/tasks', id));
    const run = task.runs.find((run) => !pastRunIds.includes(run.id));
    if (run) return followRun(client, options, run.id);
    if (!isAtWork(task.state)) throw new Error(`${statusOf(task)} It has no run to follow.`);
    if (polls === 2) console.error(statusOf(task));
    await sleep(POLL_MS);
  }
}

export function isAtWork(state: Task['state']): boolean {
  return state === 'scheduled' || state === 'running' || state === 'waiting';
}

export function stateOf({ state, assessment }: Task): string {
  return state === 'completed' && assessment === 'unknown' ? 'completed (no evidence)' : state;
}

export function statusOf({ id, state, nextRunAt }: Task): string {
  return `Task ${id} is ${state}${nextRunAt ? `, to run at ${formatValue(nextRunAt)}` : ''}.`;
}

export function scheduleOf({ intervalSeconds, cron, timezone }: Task): string | null {
  if (intervalSeconds) return `every ${duration(intervalSeconds)}`;
  return cron && `${cron} (${timezone})`;
}
