import { type Command, InvalidArgumentError } from 'commander';
import type { Filters } from '../../../cli/client';
import {
  type ApiClient,
  addAction,
  addList,
  addListing,
  type Column,
  type ConnectionOptions,
  formatTable,
  positiveInteger,
  printDetails,
  printResult,
} from '../../../cli/client';
import { formatDuration, nonEmptyColumns, objectIdOf, parseSeconds } from '../../../cli/views/common';
import { readText } from '../../../cli/views/input';
import { followTask } from '../../../cli/views/task';
import type { InputOf, ReplyOf } from '../../../client';
import { formatMoney } from '../../../core/common/money';

type Agent = ReplyOf<'get-agent'>;
type Usage = ReplyOf<'get-usage'>;

type AgentInput = Omit<InputOf<'edit-agent'>, 'id'>;

/** Most options are named after the fields that they set. */
interface Fields extends AgentInput {
  promptFile?: string;
  triageScope?: string;
  reset?: string[];
}

type Schedule = ConnectionOptions & { every?: number; cron?: string; timezone?: string };

interface Period {
  agent?: string;
  from?: string;
  to?: string;
}

export function define(command: Command): void {
  command.description('Define and run agents; name one by its name or id');

  addList(command, 'List the agents that you may see', 'list-saved-agents', [
    'id',
    'name',
    'type',
    'owner',
    'shared',
    'enabled',
    'autoTriage',
    'description',
  ]);

  addAction(command, 'show <agent>', 'Show an agent', async (client, options, ref) =>
    show(options, await client.call('get-agent', { id: await idOf(client, ref) })),
  );

  addFieldOptions(
    addAction<Fields>(command, 'create <name>', 'Save an agent', async (client, options, name) =>
      show(
        options,
        await client.call('create-agent', {
          ...(await bodyOf(client, options)),
          name,
        } as InputOf<'create-agent'>),
      ),
    ),
  );

  addFieldOptions(
    addAction<Fields>(command, 'update <agent>', 'Change an agent', async (client, options, ref) =>
      show(
        options,
        await client.call('edit-agent', { id: await idOf(client, ref), ...(await bodyOf(client, options)) }),
      ),
    ),
  )
    .option('--name <name>', 'rename it')
    .option('--reset <field...>', 'put fields back to their defaults, such as temperature or triageScopeId');

  addAction<Schedule>(command, 'run <agent> <prompt>', 'Give an agent a task', run)
    .option('--follow', 'show its steps as they happen')
    .option('--every <time>', 'repeat at this interval, such as 15m', parseSeconds)
    .option('--cron <schedule>', 'repeat on this schedule, such as "0 2 * * *"')
    .option('--timezone <zone>', 'for --cron (default: UTC)');

  addAction(command, 'delete <agent>', 'Remove an agent; its runs stay', async (client, options, ref) => {
    await client.call('delete-agent', { id: await idOf(client, ref) });
    printResult(options, {}, `Agent ${ref} is deleted.`);
  });

  addHistory(command);
  addPeriodOptions(
    addAction<Period>(
      command,
      'usage',
      'Show tokens and cost by day, agent, operator, user, model and incident',
      showUsage,
    ),
  );
}

async function run(
  client: ApiClient,
  options: Schedule & { follow?: boolean },
  ref: string,
  prompt: string,
): Promise<void> {
  const { every, cron, timezone } = options;
  const body = { prompt, intervalSeconds: every, cron, timezone };
  const { id } = await client.call('run-agent', { id: await idOf(client, ref), ...body });
  if (options.follow) return followTask(client, options, id, []);
  printResult(options, { id }, `Task ${id} is created. Watch it: nocturne task follow ${id}`);
}

function addHistory(command: Command): void {
  const history = addListing(
    command,
    'history',
    'List all the runs that you may see, newest first',
    'list-history',
    [
      ['Run', ({ id }) => id],
      ['State', ({ state, failure }) => failure ?? state],
      'agent',
      'trigger',
      ['Calls', ({ toolCalls }) => toolCalls],
      ['Tokens', ({ inputTokens, outputTokens }) => inputTokens + outputTokens],
      ['Took', ({ durationMs }) => formatDuration(Math.ceil(durationMs / 1000))],
      ['Started', ({ createdAt }) => createdAt],
      'task',
    ],
    async (
      client,
      { agent, from, to, state, trigger }: Period & Filters<'list-history', 'state' | 'trigger'>,
    ) => ({ agentId: agent && (await idOf(client, agent)), from, to, state, trigger }),
  );
  addPeriodOptions(history)
    .option('--state <state>', 'queued, running, waiting, completed, failed or cancelled')
    .option('--trigger <trigger>', 'user, alert or scheduled');
}

async function showUsage(client: ApiClient, options: Period & ConnectionOptions): Promise<void> {
  const { agent, from, to } = options;
  const agentId = agent && (await idOf(client, agent));
  const usage = await client.call('get-usage', { agentId, from, to });
  const incidents = agentId ? [] : (await client.call('get-usage-by-incident', { from, to })).items;
  const money = ({ cost }: { cost: number }): string => formatMoney(cost, usage.currency);
  const figures = [
    'requests',
    'inputTokens',
    'cachedTokens',
    'outputTokens',
    ['Cost', money],
  ] satisfies Column<Usage['total']>[];
  const tables = [
    formatTable(usage.byDay, ['day', ...figures]),
    formatTable(usage.byAgent, ['agent', ...figures]),
    ...(usage.byOperator.length > 0 ? [formatTable(usage.byOperator, ['operator', ...figures])] : []),
    formatTable(usage.byUser, ['user', ...figures]),
    formatTable(usage.byModel, ['provider', 'model', ...figures, 'unpricedRequests']),
    ...(incidents.length > 0
      ? [formatTable(incidents, [['Incident', ({ id }) => id], 'tokens', ['Cost', money], 'title'])]
      : []),
  ];
  const total = `${usage.total.tokens} tokens from ${usage.from} to ${usage.to}. They cost ${money(usage.total)}.`;
  printResult(options, usage, [total, ...(usage.total.requests > 0 ? tables : [])].join('\n\n'));
}

function show(options: ConnectionOptions, agent: Agent): void {
  const triage: Column<Agent>[] = [
    'triageSeverity',
    'triageScopeId',
    'triageSource',
    'triageText',
    'triageHoldSeconds',
    'triageRunsPerHour',
    'alarmsWaiting',
    'triageCappedUntil',
  ];
  const fields = nonEmptyColumns(agent, [
    ['Agent', ({ id, name }) => `${id}, ${name}`],
    'description',
    'type',
    'protocol',
    'owner',
    'shared',
    'enabled',
    'provider',
    'model',
    'temperature',
    'maxOutputTokens',
    'maxIterations',
    'maxRunTokens',
    'maxCallSeconds',
    'maxRunSeconds',
    'autoTriage',
    ...(agent.autoTriage ? triage : []),
    'prompt',
  ]);
  printDetails(options, agent, fields);
}

function addPeriodOptions(command: Command): Command {
  return command
    .option('--agent <agent>', 'only this agent')
    .option('--from <day>', 'the first UTC day, such as 2030-01-31')
    .option('--to <day>', 'the last UTC day');
}

function addFieldOptions(command: Command): Command {
  return command
    .option('--prompt <text>', 'its instructions')
    .option('--prompt-file <file>', 'read its instructions from a file, or - for standard input')
    .option('--description <text>', 'what it is for')
    .option('--type <type>', 'triage, protocol or custom')
    .option('--protocol <name>', 'for the type protocol, such as bgp')
    .option('--shared', 'let everyone see and run it')
    .option('--no-shared', 'keep it private')
    .option('--enabled', 'let it run')
    .option('--no-enabled', 'start no more runs')
    .option('--provider <name>', 'a configured provider')
    .option('--model <name>', "one of the provider's models")
    .option('--temperature <number>', 'from 0 to 2', decimal)
    .option('--max-output-tokens <n>', 'the most tokens in one response', positiveInteger)
    .option('--max-iterations <n>', 'the most model calls in one run', positiveInteger)
    .option('--max-run-tokens <n>', 'the most tokens in one run', positiveInteger)
    .option('--max-call-seconds <time>', 'the time limit for one function call', parseSeconds)
    .option('--max-run-seconds <time>', 'the time limit for one run', parseSeconds)
    .option('--auto-triage', 'investigate matching alarms')
    .option('--no-auto-triage', 'do not investigate alarms')
    .option('--triage-severity <severity>', 'the lowest alarm severity that matches (default: major)')
    .option('--triage-scope <object>', 'only alarms at or below this object')
    .option('--triage-source <source>', 'only alarms from this source')
    .option('--triage-text <text>', 'only alarms whose message contains this text')
    .option(
      '--triage-hold-seconds <time>',
      'how long to wait for more alarms or a recovery before investigating',
      parseSeconds,
    )
    .option('--triage-runs-per-hour <n>', 'the most investigations in an hour', positiveInteger);
}

function decimal(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError('Expected a number such as 0.7.');
  return Number(text);
}

async function bodyOf(client: ApiClient, options: Fields & ConnectionOptions): Promise<AgentInput> {
  const { server: _server, json: _json, promptFile, triageScope, reset = [], ...fields } = options;
  return {
    ...fields,
    ...(promptFile && { prompt: await readText(promptFile) }),
    ...(triageScope && { triageScopeId: await objectIdOf(client, triageScope) }),
    ...Object.fromEntries(reset.map((field) => [field, null])),
  };
}

async function idOf(client: ApiClient, ref: string): Promise<number> {
  if (/^\d+$/.test(ref)) return Number(ref);
  const named = (await client.list('list-saved-agents')).filter(
    ({ name }) => name.toLowerCase() === ref.toLowerCase(),
  );
  const [agent, another] = named;
  if (!agent) throw new Error(`There is no agent named ${ref}`);
  if (!another) return agent.id;
  const choices = named.map(({ id, owner }) => `${id} (${owner}'s)`);
  throw new Error(`Several agents are named ${ref}. Give one id: ${choices.join(', ')}`);
}
