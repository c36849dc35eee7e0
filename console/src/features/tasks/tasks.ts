import type { taskDetail, taskSummary } from '../../../../engine/tasks/views';
import type { Reply } from '../../api/types';
import { formatSeconds } from '../../lib/format';

export type Task = Reply<typeof taskSummary>;
export type TaskDetail = Reply<typeof taskDetail>;

export const TASKS = { to: '/tasks', label: 'Tasks' };

export function scheduleOf({ cron, timezone, intervalSeconds }: Task): string {
  if (cron) return `${cron} (${timezone})`;
  return intervalSeconds ? `Every ${formatSeconds(intervalSeconds, 4)}` : 'Once';
}
