import type { ItemOf, ReplyOf } from '../../api/types';
import { formatSeconds } from '../../lib/format';

export type Task = ItemOf<'list-tasks'>;
export type TaskDetail = ReplyOf<'get-task'>;

export const TASKS = { to: '/tasks', label: 'Tasks' };

export function scheduleOf({ cron, timezone, intervalSeconds }: Task): string {
  if (cron) return `${cron} (${timezone})`;
  return intervalSeconds ? `Every ${formatSeconds(intervalSeconds, 4)}` : 'Once';
}
