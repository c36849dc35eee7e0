import type { Command } from 'commander';
import {
  type ApiClient,
  addAction,
  addList,
  type ConnectionOptions,
  printResult,
  promptUser,
} from '../../../cli/client';
import {
  type ApprovalJson,
  approvalActionOf,
  describeApproval,
  howToDecide,
} from '../../../cli/views/approval';
import { pendingByDefault, timeLeft } from '../../../cli/views/common';
import { escapeCommand } from '../../../core/common/escape';

export function define(command: Command): void {
  command.description('Approve or reject the changes that models ask for');

  const list = addList(command, 'List approvals, newest first', 'list-approvals', [
    'id',
    ['State', stateOf],
    'requester',
    ['Targets', ({ targets }) => targets.map(({ name }) => name)],
    ['Command', (approval) => escapeCommand(approvalActionOf(approval))],
  ]).option('--run-id <id>', 'of this run');
  pendingByDefault(list, 'approved, rejected, expired, withdrawn');

  addAction(
    command,
    'show <id>',
    'Show the exact call, and why it needs approval',
    async (client, options, id) => {
      const approval = await client.call('get-approval', { id });
      const advice = approval.state === 'pending' ? `\n\n${howToDecide(approval)}` : '';
      printResult(options, approval, describeApproval(approval) + advice);
    },
  );

  addAction(
    command,
    'approve <id>',
    'Allow this exact call once. At a terminal, the call is shown first',
    approve,
  )
    .option('--reason <text>', 'the reason, which is stored with the decision')
    .option('-y, --yes', 'do not ask');

  addAction<{ reason?: string }>(command, 'reject <id>', 'Refuse the call', async (client, options, id) => {
    const approval = await client.call('reject-call', { id, reason: options.reason });
    printResult(options, approval, describeApproval(approval));
  }).option('--reason <text>', 'the reason, which the model reads');
}

async function approve(
  client: ApiClient,
  options: ConnectionOptions & { reason?: string; yes?: boolean },
  id: string,
): Promise<void> {
  const asks = process.stdin.isTTY && !options.yes;
  if (asks) await confirm(await client.call('get-approval', { id }));
  const approval = await client.call('approve-call', { id, reason: options.reason });
  const outcome = asks ? `Approval ${approval.id} is approved.` : describeApproval(approval);
  const next = approval.proposal
    ? 'A task now makes the call: nocturne task list'
    : `Watch it: nocturne run follow ${approval.runId}`;
  printResult(options, approval, `${outcome}\n\n${next}`);
}

async function confirm(approval: ApprovalJson): Promise<void> {
  if (approval.state !== 'pending') throw new Error(`Approval ${approval.id} is already ${approval.state}`);
  console.error(`${describeApproval(approval)}\n`);
  if (!/^y(es)?$/i.test((await promptUser('Approve? [y/N]')).trim()))
    throw new Error('Not approved. It is still pending.');
}

function stateOf({ state, expiresAt, warnings }: ApprovalJson): string {
  if (state !== 'pending') return state;
  return `${timeLeft(expiresAt)} left${warnings.length > 0 ? ', WARNING' : ''}`;
}
