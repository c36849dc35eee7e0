import type { Command } from 'commander';
import { type ApiClient, addList } from '../../../cli/client';
import { addBulkAction } from '../../../cli/client/bulk-action';
import type { ItemOf } from '../../../client';

const HOLDS = {
  noun: 'hold',
  all: 'every hold that is listed for you',
  listAll: (client: ApiClient) => client.list('list-holds'),
};

type Hold = ItemOf<'list-holds'>;

export function define(command: Command): void {
  command.description('Release or cancel the work that a restore or a revocation has held');

  addList(command, 'List held work', 'list-holds', [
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
    operation: 'release-holds',
    done: 'Released',
    description: 'Let held work continue; each change needs a new approval',
  });
  addBulkAction(command, {
    ...HOLDS,
    verb: 'cancel',
    operation: 'cancel-holds',
    done: 'Cancelled',
    description: 'Cancel held work; after a restore, a task that repeats keeps its schedule',
  });
}

function subjectOf({ runId, taskId, operatorId, agentId, actionId }: Hold): string {
  if (runId) return `run ${runId}`;
  if (taskId) return `task ${taskId}`;
  if (operatorId) return `operator ${operatorId}`;
  return agentId ? `agent ${agentId}` : `server action ${actionId}`;
}
