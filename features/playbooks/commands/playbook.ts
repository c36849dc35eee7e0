import type { Command } from 'commander';
import {
  type ApiClient,
  addAction,
  addItemAction,
  addList,
  addListing,
  type ConnectionOptions,
  printResult,
} from '../../../cli/client';
import { formatDetails } from '../../../cli/client/output';
import { nonEmptyColumns } from '../../../cli/views/common';
import { readPlan } from '../../../cli/views/plan-file';
import type { InputOf, ReplyOf } from '../../../client';

type Definition = InputOf<'create-playbook'>;

export function define(command: Command): void {
  command.description('Approve a fix once, and let it run whenever its alarm comes');

  addList(command, 'List playbooks, newest first', 'list-playbooks', [
    'id',
    'state',
    ['Today', ({ runsToday, maxRunsPerDay }) => `${runsToday}/${maxRunsPerDay}`],
    'expiresAt',
    'title',
  ])
    .option('--state <state>', 'draft, watching, awaiting-approval, active, suspended or retired')
    .option('--node <node>', 'only those that list this node');

  addAction(
    command,
    'create <file>',
    'Make a playbook from a YAML or JSON file, or - for standard input, and ask for its approval',
    async (client, options, file) => {
      const reply = await client.call('create-playbook', await readPlan<Definition>(file));
      printResult(options, reply, describeRequest(reply));
    },
  );
  addAction(
    command,
    'edit <id> <file>',
    'Replace a playbook, and ask for a new approval',
    async (client, options, id, file) => {
      const reply = await client.call('update-playbook', { ...(await readPlan<Definition>(file)), id });
      printResult(options, reply, describeRequest(reply));
    },
  );
  addAction(
    command,
    'draft <approval>',
    'Print a playbook that repeats an approved fix, to check and then give to "create"',
    async (client, options, id) => {
      const draft = await client.call('get-playbook-from-fix', { id });
      printResult(options, draft, await asYaml(draft));
    },
  );
  addAction(command, 'show <id>', 'Show its state and its definition', show);
  addListing(
    command,
    'runs <id>',
    'List what it did about each alarm, newest first',
    'list-playbook-runs',
    ['createdAt', 'state', 'node', 'alarmId', 'changeId', 'reason'],
    async (_client, _options, id) => ({ id }),
  );
  addItemAction(
    command,
    'submit <id>',
    'Ask for approval of a draft, or of one that watches or is suspended',
    'request-playbook',
    (_, reply) => describeRequest(reply),
  );
  addItemAction(
    command,
    'suspend <id>',
    'Stop it until it is approved again',
    'suspend-playbook',
    (id) => `Playbook ${id} is suspended.`,
  );
  addItemAction(
    command,
    'retire <id>',
    'Stop it for good',
    'retire-playbook',
    (id) => `Playbook ${id} is retired.`,
  );
}

function describeRequest({ id, approvalId }: ReplyOf<'create-playbook'>): string {
  return approvalId
    ? `Playbook ${id} does nothing until it is approved. Review it: nocturne approval show ${approvalId}`
    : `Playbook ${id} only watches. See what it would have done: nocturne playbook runs ${id}`;
}

async function asYaml(definition: object): Promise<string> {
  return (await import('yaml')).stringify(definition, { lineWidth: 0 }).trimEnd();
}

async function show(client: ApiClient, options: ConnectionOptions, id: string): Promise<void> {
  const playbook = await client.call('get-playbook', { id });
  const fields = nonEmptyColumns(playbook, [
    ['Playbook', ({ id, state }) => `${id}, ${state}`],
    'reason',
    'author',
    [
      'Approval',
      ({ approval }) => approval && [approval.id, approval.state, approval.decider].filter(Boolean),
    ],
    ['Runs today', ({ runsToday, maxRunsPerDay }) => `${runsToday} of ${maxRunsPerDay}`],
  ]);
  const definition = await asYaml({ ...playbook.definition, nodes: playbook.nodes.map(({ name }) => name) });
  printResult(options, playbook, `${formatDetails(playbook, fields)}\n\n${definition}`);
}
