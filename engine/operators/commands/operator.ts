import { type Command, InvalidArgumentError } from 'commander';
import {
  type ApiClient,
  addAction,
  addList,
  addListing,
  type ConnectionOptions,
  printDetails,
  printResult,
} from '../../../cli/client';
import { type ApiReply, formatDuration, nonEmptyColumns, parseSeconds } from '../../../cli/views/common';
import { readText } from '../../../cli/views/input';
import type { executionView, operatorView } from '../views';

type Operator = ApiReply<typeof operatorView>;
type Execution = ApiReply<typeof executionView>;

interface Fields {
  name?: string;
  description?: string;
  scope?: string;
  persona?: string;
  personaFile?: string;
  slot?: string;
  minInterval?: number;
  maxInterval?: number;
  budget?: number;
}

const PATH = '/v1/operators';

export function define(command: Command): void {
  command.description('Manage the operators that keep watch; name one by its name or id');

  addList<Operator>(command, 'List operators', PATH, [
    'id',
    'name',
    ['State', stateOf],
    ['Next', ({ nextExecutionTime }) => nextExecutionTime],
    ['Tokens today', tokensOf],
    ['Focus', ({ currentFocus }) => currentFocus],
  ]);

  addAction(
    command,
    'show <operator>',
    'Show an operator and what it remembers',
    async (client, options, ref) => {
      show(options, await client.get<Operator>(await pathOf(client, ref)));
    },
  );

  const create = addAction<Fields & { enable?: boolean }>(
    command,
    'create <name>',
    'Add an operator; it is disabled unless --enable is given',
    async (client, options, name) => {
      show(
        options,
        await client.post<Operator>(PATH, { ...(await bodyOf(options)), name, enabled: options.enable }),
      );
    },
  );
  addFieldOptions(create).option('--enable', 'start it at once');

  const update = addAction<Fields>(
    command,
    'update <operator>',
    'Change an operator',
    async (client, options, ref) => {
      show(options, await client.patch<Operator>(await pathOf(client, ref), await bodyOf(options)));
    },
  );
  addFieldOptions(update).option('--name <name>', 'rename it');

  addSwitches(command);

  addListing<Execution, { status?: string }>(
    command,
    'log <operator>',
    'List its iterations and skips, newest first',
    [
      'startedAt',
      ['Run', ({ runId }) => runId],
      [
        'Status',
        ({ status, failure, assessment }) => [
          failure ?? status,
          ...(assessment === 'unknown' ? ['no evidence'] : []),
        ],
      ],
      'reason',
      'tokens',
      'explanation',
    ],
    async (client, { status }, ref) => [`${await pathOf(client, ref)}/executions`, { status }],
  ).option('--status <status>', 'completed, failed or skipped');
}

function addSwitches(command: Command): void {
  for (const [verb, description, enabled] of [
    ['enable', 'Start an operator at once', true],
    ['disable', 'Stop an operator, also in mid-iteration', false],
  ] as const) {
    addAction(command, `${verb} <operator>`, description, async (client, options, ref) => {
      const operator = await client.patch<Operator>(await pathOf(client, ref), { enabled });
      printResult(
        options,
        operator,
        `Operator ${operator.name} is ${verb}d${enabled ? `, and ${stateOf(operator)}` : ''}.`,
      );
    });
  }

  addAction(
    command,
    'reset <operator>',
    'Clear its memento, focus and watch list',
    async (client, options, ref) => {
      await client.post(`${await pathOf(client, ref)}/reset`);
      printResult(options, {}, `Operator ${ref} is reset.`);
    },
  );

  addAction(
    command,
    'delete <operator>',
    'Remove it with its observations and log',
    async (client, options, ref) => {
      await client.delete(await pathOf(client, ref));
      printResult(options, {}, `Operator ${ref} is deleted.`);
    },
  );
}

function show(options: ConnectionOptions, operator: Operator): void {
  const fields = nonEmptyColumns(operator, [
    ['Operator', ({ id, name }) => `${id}, ${name}`],
    ['State', stateOf],
    ['Current run', ({ currentRunId }) => currentRunId],
    'description',
    ['Scope', ({ scopeFilter }) => scopeFilter],
    ['Persona', ({ personaPrompt }) => personaPrompt],
    'modelSlot',
    [
      'Interval',
      ({ minInterval, maxInterval }) => `${formatDuration(minInterval)} to ${formatDuration(maxInterval)}`,
    ],
    ['Tokens today', tokensOf],
    'iteration',
    ['Last', ({ lastExecutionTime }) => lastExecutionTime],
    ['Next', ({ nextExecutionTime }) => nextExecutionTime],
    'lastExplanation',
    'currentFocus',
    'watchList',
    'memento',
  ]);
  printDetails(options, operator, fields);
}

function stateOf({ state, enabled, inOutage, consecutiveFailures }: Operator): string {
  if (enabled && state === 'disabled') return 'stopped by the setting AIOperator.Enabled';
  if (enabled && inOutage) return 'cannot reach its provider';
  return consecutiveFailures > 0 ? `${state}, failures in a row: ${consecutiveFailures}` : state;
}

function tokensOf({ tokensUsedToday, dailyTokenBudget }: Operator): string {
  return dailyTokenBudget > 0 ? `${tokensUsedToday} of ${dailyTokenBudget}` : String(tokensUsedToday);
}

function addFieldOptions(command: Command): Command {
  return command
    .option('--description <text>', 'for people')
    .option('--scope <text>', 'what to pay attention to, in words')
    .option('--persona <text>', 'standing instructions')
    .option('--persona-file <file>', 'the same from a file, or - for standard input')
    .option('--slot <slot>', 'the model slot')
    .option('--min-interval <time>', 'its shortest sleep, such as 5m', parseSeconds)
    .option('--max-interval <time>', 'its longest sleep, such as 1h', parseSeconds)
    .option('--budget <tokens>', 'tokens in a UTC day; 0 is unlimited', wholeNumber);
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

async function bodyOf(fields: Fields): Promise<object> {
  const { name, description, minInterval, maxInterval, personaFile } = fields;
  return {
    name,
    description,
    minInterval,
    maxInterval,
    scopeFilter: fields.scope,
    personaPrompt: personaFile ? await readText(personaFile) : fields.persona,
    modelSlot: fields.slot,
    dailyTokenBudget: fields.budget,
  };
}

async function pathOf(client: ApiClient, ref: string): Promise<string> {
  if (/^\d+$/.test(ref)) return `${PATH}/${ref}`;
  const ids = (await client.list<Operator>(PATH))
    .filter(({ name }) => name.toLowerCase() === ref.toLowerCase())
    .map(({ id }) => id);
  if (ids.length === 0) throw new Error(`There is no operator named ${ref}`);
  if (ids.length > 1) throw new Error(`Several operators are named ${ref}. Give one id: ${ids.join(', ')}`);
  return `${PATH}/${ids[0]}`;
}
