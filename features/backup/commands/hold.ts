import type { Command } from 'commander';
import { addList } from '../../../cli/client';
import { addBulkAction } from '../../../cli/client/bulk-action';
import type { ApiReply } from '../../../cli/views/common';
import type { holdView } from '../holds';

const HOLDS = { path: '/v1/holds', noun: 'hold', all: 'every hold that is listed for you' };

type Hold = ApiReply<typeof holdView>;

export function define(command: Command): void {
  command.description('Release or cancel the work that a restore or a revocation has held');

  addList<Hold>(command, 'List held work', HOLDS.path, [
    'id',
    ['What', subjectOf],
    'owner',
    'since',
    'description',
    ['Why', ({ reason }) => reason ?? 'a restore'],
    ['Voided calls', ({ voided }) => voided.join('; ')],
  ]);
  addBulkAction(command, {
    ...HOLDS,
    verb: 'release',
    done: 'Released',
    description: 'Let it go on; each change needs a new approval',
  });
  addBulkAction(command, {
    ...HOLDS,
    verb: 'cancel',
    done: 'Cancelled',
    description: 'End it; after a restore, a task that repeats keeps its schedule',
  });
}

function subjectOf({ runId, taskId, operatorId, agentId, actionId }: Hold): string {
  if (runId) return `run ${runId}`;
  if (taskId) return `task ${taskId}`;
  if (operatorId) return `operator ${operatorId}`;
  return agentId ? `agent ${agentId}` : `server action ${actionId}`;
}
