import type { Command } from 'commander';
import {
  type ApiClient,
  addAction,
  addList,
  type ConnectionOptions,
  commaSeparated,
  positiveInteger,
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
      const { items: group } = await client.call('list-approval-group', { id });
      const { items: incidents } = await client.call('get-open-incidents', {
        approvalId: approval.id,
        state: 'all',
      });
      const parts = [
        ...group.map(describeApproval),
        ...incidents.map((incident) => `Its whole story: nocturne incident timeline ${incident.id}`),
        approval.state === 'pending' && howToDecide(approval),
      ];
      printResult(options, approval, parts.filter(Boolean).join('\n\n'));
    },
  );

  addAction(
    command,
    'approve <ids>',
    'Allow these exact calls once, such as 7 or 7,8. At a terminal, they are shown first',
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
  given: string,
): Promise<void> {
  const asks = process.stdin.isTTY && !options.yes;
  const named = commaSeparated(given).map(positiveInteger);
  // A person who is shown the calls decides the rest of their group too. Otherwise only the named ones are approved.
  const shown = asks ? await groupsOf(client, named) : [];
  if (asks) await confirm(shown, named);
  const ids = asks ? shown.filter(isPending).map(({ id }) => id) : named;
  const [id = 0] = ids;
  const { reason } = options;
  await (ids.length > 1
    ? client.call('approve-calls', { ids, reason })
    : client.call('approve-call', { id, reason }));

  const after = await groupsOf(client, ids);
  const approval = after.find((member) => member.id === id);
  const outcome = asks
    ? after.map((member) => `Approval ${member.id} is ${member.state}.`).join('\n')
    : after.map(describeApproval).join('\n\n');
  const waiting = after.filter(isPending).map((member) => member.id);
  const next =
    waiting.length > 0
      ? `Nothing is sent until this is approved too: nocturne approval approve ${waiting.join(',')}`
      : approval?.proposal
        ? `A task now makes the call. See what becomes of it: nocturne approval show ${id}`
        : `Watch it: nocturne run follow ${approval?.runId}`;
  printResult(options, approval, `${outcome}\n\n${next}`);
}

function isPending({ state }: ApprovalJson): boolean {
  return state === 'pending';
}

async function groupsOf(client: ApiClient, ids: number[]): Promise<ApprovalJson[]> {
  const groups = await Promise.all(ids.map((id) => client.call('list-approval-group', { id })));
  return [
    ...new Map(groups.flatMap(({ items }) => items).map((approval) => [approval.id, approval])).values(),
  ];
}

async function confirm(approvals: ApprovalJson[], named: number[]): Promise<void> {
  const decided = approvals.find((approval) => named.includes(approval.id) && !isPending(approval));
  if (decided) throw new Error(`Approval ${decided.id} is already ${decided.state}`);
  console.error(`${approvals.map(describeApproval).join('\n\n')}\n`);
  if (!/^y(es)?$/i.test((await promptUser('Approve? [y/N]')).trim()))
    throw new Error('Not approved. It is still pending.');
}

function stateOf({ state, expiresAt, warnings, outcome }: ApprovalJson): string {
  if (outcome) return `${state}, ${outcome.state.replace('-', ' ')}`;
  if (state !== 'pending') return state;
  return `${timeLeft(expiresAt)} left${warnings.length > 0 ? ', WARNING' : ''}`;
}
