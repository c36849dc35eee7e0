import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import {
  type ApiClient,
  addAction,
  addItemAction,
  addList,
  type ConnectionOptions,
  formatTable,
  printResult,
} from '../../../cli/client';
import { formatDetails, print } from '../../../cli/client/output';
import { nonEmptyColumns, objectIdOf } from '../../../cli/views/common';
import { readPlan } from '../../../cli/views/plan-file';
import type { InputOf, ReplyOf } from '../../../client';

type Change = ReplyOf<'get-change'>;

const FOLLOW_MS = 1000;

export function define(command: Command): void {
  command.description('Plan changes that check and undo themselves');

  addList(command, 'List changes, newest first', 'list-changes', [
    'id',
    'state',
    ['Done', ({ doneCount, nodeCount }) => `${doneCount}/${nodeCount}`],
    'author',
    'windowFrom',
    'title',
  ]).option(
    '--state <state>',
    'draft, awaiting-approval, scheduled, running, completed, failed, needs-attention or cancelled',
  );

  addAction(
    command,
    'create <file>',
    'Draft a change from a YAML or JSON file, or - for standard input',
    async (client, options, file) => {
      const plan = await readPlan(file);
      const { id } = await client.call('create-change', plan);
      printResult(options, { id }, `Change ${id} is drafted. Review it: nocturne change analyse ${id}`);
      await readFilesOf(client, id, plan);
    },
  );
  addAction<{ revision?: string }>(
    command,
    'edit <id> <file>',
    'Replace the plan of a draft',
    async (client, options, id, file) => {
      const plan = await readPlan(file);
      const revision = options.revision === undefined ? undefined : Number(options.revision);
      const saved = await client.call('update-change', { id, revision, ...plan });
      printResult(options, saved, `Change ${id} is updated to revision ${saved.revision}.`);
      await readFilesOf(client, id, plan);
    },
  ).option('--revision <n>', 'the revision that you read; needed if someone else made the last edit');
  addAction(
    command,
    'restore <node> <backup>',
    'Draft a change that takes a node back to a backup',
    async (client, options, node, backupId) => {
      await client.call('start-backup', { node });
      const { id } = await client.call('draft-restore', { node, backupId: Number(backupId) });
      printResult(options, { id }, `Change ${id} is drafted. Review it: nocturne change analyse ${id}`);
    },
  );
  addAction(command, 'analyse <id>', 'Show exactly what would be sent, and the risks', analyse);
  addAction(command, 'show <id> [node]', "Show each node's progress, or one node's checks and diff", show);
  addItemAction(
    command,
    'export <id>',
    'Print the plan and its record as Markdown',
    'export-change',
    (_, exported) => exported.markdown.trimEnd(),
  );

  addAction<{ follow?: boolean }>(
    command,
    'submit <id>',
    'Ask for approval. The change is carried out once it is approved',
    async (client, options, id) => {
      const change = await client.call('request-change', { id });
      if (options.follow) return follow(client, options, id);
      printResult(options, change, `Change ${id} waits for approval. Watch it: nocturne change follow ${id}`);
    },
  ).option('-f, --follow', 'watch it to its end');
  addAction(command, 'follow <id>', 'Watch it to its end. Exits with 1 unless it completed', follow);
  addItemAction(
    command,
    'cancel <id>',
    'Stop a change, and roll back the nodes that are not yet confirmed',
    'cancel-change',
    (id, change) =>
      change.endedAt
        ? `Change ${id} is cancelled.`
        : `Change ${id} is stopping. Watch it: nocturne change follow ${id}`,
  );
  addItemAction(
    command,
    'delete <id>',
    'Delete a draft',
    'delete-change',
    (id) => `Change ${id} is deleted.`,
  );
}

async function readFilesOf(
  client: ApiClient,
  id: number | string,
  plan: InputOf<'create-change'>,
): Promise<void> {
  if ([plan, ...(plan.steps ?? [])].some(({ files }) => files?.length))
    await client.call('read-change-files', { id });
}

async function analyse(client: ApiClient, options: ConnectionOptions, id: string): Promise<void> {
  const analysis = await client.call('analyse-change', { id });
  const parts = [
    ...analysis.sections.map(({ heading, text = '', lines = [] }) =>
      [`${heading}: ${text}`.trimEnd(), ...lines.map((line) => `    ${line}`)].join('\n'),
    ),
    ...analysis.warnings.map((warning) => `Warning: ${warning}`),
    ...analysis.blockers.map((blocker) => `BLOCKED: ${blocker}`),
  ];
  printResult(options, analysis, parts.join('\n\n'));
}

async function show(client: ApiClient, options: ConnectionOptions, id: string, node?: string): Promise<void> {
  if (node === undefined) {
    const change = await client.call('get-change', { id });
    return printResult(options, change, describe(change));
  }
  const record = await client.call('get-change-node', { id, nodeId: await objectIdOf(client, node) });
  const checks = (results: typeof record.preChecks): string =>
    results
      .map(({ check, passed, output }) => (passed ? `passed  ${check}` : `FAILED  ${check}\n${output}`))
      .join('\n');
  const fields = nonEmptyColumns(record, [
    'name',
    'state',
    'problem',
    'note',
    ['Pre-checks', ({ preChecks }) => checks(preChecks)],
    ['Sent', ({ sent }) => sent.map(({ phase, state }) => `${phase} (${state})`)],
    ['Output so far', ({ sent }) => sent.find(({ state }) => state === 'sent')?.result],
    ['Post-checks', ({ postChecks }) => checks(postChecks)],
    'diff',
    ['Also changed', ({ alsoChanged }) => alsoChanged?.join('\n')],
    'leftover',
  ]);
  printResult(options, record, formatDetails(record, fields));
}

function describe(change: Change): string {
  const fields = nonEmptyColumns(change, [
    ['Change', ({ id, state }) => `${id}, ${state}`],
    'title',
    'author',
    ['Revision', ({ state, revision }) => (state === 'draft' ? revision : null)],
    [
      'Approval',
      ({ approval }) =>
        approval && [approval.id, approval.state, approval.decider, approval.decisionReason].filter(Boolean),
    ],
    'windowFrom',
    'stopReason',
    'endedAt',
  ]);
  const remarks = change.nodes
    .filter(({ problem, unsaved }) => problem || unsaved)
    .map(({ name, problem, note }) => `${name}: ${[problem, note].filter(Boolean).join(' ')}`);
  return [
    formatDetails(change, fields),
    formatTable(change.nodes, ['wave', 'name', 'state']),
    ...remarks,
  ].join('\n\n');
}

async function follow(client: ApiClient, options: ConnectionOptions, id: string): Promise<void> {
  const shown = new Map<number | 'change', string>();
  const tell = (key: number | 'change', line: string): void => {
    if (!options.json && shown.get(key) !== line) print(line);
    shown.set(key, line);
  };
  for (;;) {
    const change = await client.call('get-change', { id });
    const { state, approval, nodes } = change;
    if (change.endedAt || state === 'draft') {
      if (state !== 'completed') process.exitCode = 1;
      return printResult(options, change, `\n${describe(change)}`);
    }
    const advice = approval?.state === 'pending' ? `: nocturne approval approve ${approval.id}` : '';
    tell('change', `Change ${id} is ${state}${advice}`);
    for (const node of nodes.filter((one) => one.state !== 'waiting'))
      tell(node.id, `${node.name}: ${node.state}`);
    await sleep(FOLLOW_MS);
  }
}
