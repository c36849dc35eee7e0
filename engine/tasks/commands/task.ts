import type { Command } from 'commander';
import {
  type ApiClient,
  addAction,
  addItemAction,
  addList,
  type ConnectionOptions,
  commaSeparated,
  formatValue,
  positiveInteger,
  printDetails,
  printResult,
} from '../../../cli/client';
import { nonEmptyColumns, parseSeconds } from '../../../cli/views/common';
import { readText } from '../../../cli/views/input';
import { findingColumns, outcomeOf } from '../../../cli/views/run';
import { followTask, isTaskActive, scheduleOf, stateOf, statusOf } from '../../../cli/views/task';
import type { InputOf } from '../../../client';

interface CreateOptions {
  file?: string;
  description?: string;
  every?: number;
  cron?: string;
  timezone?: string;
  at?: string;
  slot?: InputOf<'create-task'>['modelSlot'];
  documents?: string[];
  private?: boolean;
  follow?: boolean;
}

const RUNS_SHOWN = 5;
const PROMPT_OR_FILE = 'Give either a prompt or --file';

export function define(command: Command): void {
  command.description('Start and manage background tasks');

  addList(command, 'List tasks, newest first', 'list-tasks', [
    'id',
    ['State', stateOf],
    'owner',
    ['Repeats', scheduleOf],
    'nextRunAt',
    'description',
  ])
    .option('--state <state>', 'scheduled, running, waiting, paused, completed, failed or cancelled')
    .option('--mine', 'leave out the tasks of others');

  addAction(command, 'show <id>', 'Show a task with its result and latest runs', show);

  addAction<CreateOptions>(command, 'create [prompt]', 'Start a task', create)
    .option('--file <file>', 'read the prompt from a file, or - for standard input')
    .option('--description <text>', 'a short title')
    .option('--every <time>', 'repeat at this interval, such as 15m', parseSeconds)
    .option('--cron <schedule>', 'repeat on this schedule, such as "0 2 * * *"')
    .option('--timezone <zone>', 'for --cron (default: UTC)')
    .option('--at <time>', 'begin at this time, such as 2030-01-31T22:00:00Z')
    .option('--slot <slot>', 'the model slot (default: background)')
    .option('--documents <ids>', 'documents that its runs start with', commaSeparated)
    .option('--private', 'hide it from colleagues')
    .option('-f, --follow', 'watch its first run');

  addAction(
    command,
    'follow <id>',
    'Watch its current run, or wait for the next',
    async (client, options, id) => {
      const { runs, state } = await client.call('get-task', { id });
      const ended = runs.filter(({ endedAt }) => endedAt).map((run) => run.id);
      await followTask(client, options, id, isTaskActive(state) ? ended : ended.slice(0, -1));
    },
  );

  for (const [verb, description] of [
    ['pause', 'Start no more iterations until it is resumed'],
    ['resume', 'Resume a paused task'],
    ['hide', 'Make a task private'],
    ['share', 'Let colleagues see a task, with all its runs'],
    ['run', 'Run one iteration now'],
    ['cancel', 'End a task, stopping its model call or command'],
  ] as const) {
    addAction(command, `${verb} <id>`, description, async (client, options, id) => {
      const task = await client.call(`${verb}-task`, { id });
      const results: Partial<Record<typeof verb, string>> = {
        run: `Task ${id} runs now. Watch it: nocturne task follow ${id}`,
        hide: `Task ${id} is private.`,
        share: `Colleagues can see task ${id}.`,
      };
      printResult(options, task, results[verb] ?? statusOf(task));
    });
  }

  addItemAction(
    command,
    'delete <id>',
    'Cancel a task and remove it; its runs stay',
    'delete-task',
    (id) => `Task ${id} is deleted.`,
  );
}

async function show(client: ApiClient, options: ConnectionOptions, id: string): Promise<void> {
  const task = await client.call('get-task', { id });
  const latest = task.runs
    .slice(-RUNS_SHOWN)
    .map((run) => `${run.id}  ${formatValue(run.createdAt)}  ${outcomeOf(run)}`);
  const fields = nonEmptyColumns(task, [
    ['Task', () => `${task.id}, ${task.state}`],
    ['Queued', () => task.waitReason],
    ['Waits for', () => (task.state === 'waiting' ? `See: nocturne task follow ${task.id}` : null)],
    'description',
    'owner',
    'private',
    ['Repeats', scheduleOf],
    'nextRunAt',
    'prompt',
    ...findingColumns<typeof task>(),
    'memento',
    ['Runs', () => latest.join('\n')],
  ]);
  printDetails(options, task, fields);
}

async function create(
  client: ApiClient,
  options: CreateOptions & ConnectionOptions,
  prompt?: string,
): Promise<void> {
  const { file, description, every, cron, timezone, at, slot, follow } = options;
  if (file !== undefined && prompt !== undefined) throw new Error(PROMPT_OR_FILE);
  const text = file === undefined ? prompt : await readText(file);
  if (text === undefined) throw new Error(PROMPT_OR_FILE);
  const { id } = await client.call('create-task', {
    prompt: text,
    description,
    intervalSeconds: every,
    cron,
    timezone,
    startAt: at,
    modelSlot: slot,
    private: options.private,
    documentIds: options.documents?.map(positiveInteger),
  });
  if (!follow)
    return printResult(options, { id }, `Task ${id} is created. Watch it: nocturne task follow ${id}`);
  console.error(`Task ${id} is created. Ctrl-C stops watching, not the task.`);
  await followTask(client, options, id, []);
}
