import { type Command, InvalidArgumentError } from 'commander';
import type { Filters } from '../../../cli/client';
import {
  type ApiClient,
  addAction,
  addList,
  addListing,
  type ConnectionOptions,
  printDetails,
  printResult,
} from '../../../cli/client';
import { formatDuration, nonEmptyColumns, objectIdOf, parseSeconds } from '../../../cli/views/common';
import { readText } from '../../../cli/views/input';
import type { InputOf, ReplyOf } from '../../../client';

type Operator = ReplyOf<'get-operator'>;

interface Fields {
  name?: string;
  description?: string;
  scope?: string;
  container?: string;
  persona?: string;
  personaFile?: string;
  slot?: InputOf<'create-operator'>['modelSlot'];
  minInterval?: number;
  maxInterval?: number;
  budget?: number;
}

export function define(command: Command): void {
  command.description('Manage the operators that keep watch; name one by its name or id');

  addList(command, 'List operators', 'list-operators', [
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
      show(options, await client.call('get-operator', { id: await idOf(client, ref) }));
    },
  );

  const create = addAction<Fields & { enable?: boolean }>(
    command,
    'create <name>',
    'Add an operator; it is disabled unless --enable is given',
    async (client, options, name) => {
      show(
        options,
        await client.call('create-operator', {
          ...(await bodyOf(client, options)),
          name,
          enabled: options.enable,
        }),
      );
    },
  );
  addFieldOptions(create).option('--enable', 'start it at once');

  const update = addAction<Fields>(
    command,
    'update <operator>',
    'Change an operator',
    async (client, options, ref) => {
      show(
        options,
        await client.call('edit-operator', {
          id: await idOf(client, ref),
          ...(await bodyOf(client, options)),
        }),
      );
    },
  );
  addFieldOptions(update).option('--name <name>', 'rename it');

  addSwitches(command);

  addListing(
    command,
    'log <operator>',
    'List its iterations and skips, newest first',
    'list-executions',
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
    async (client, { status }: Filters<'list-executions', 'status'>, ref) => ({
      id: await idOf(client, ref),
      status,
    }),
  ).option('--status <status>', 'completed, failed or skipped');
}

function addSwitches(command: Command): void {
  for (const [verb, description, enabled] of [
    ['enable', 'Start an operator at once', true],
    ['disable', 'Stop an operator, even during an iteration', false],
  ] as const) {
    addAction(command, `${verb} <operator>`, description, async (client, options, ref) => {
      const operator = await client.call('edit-operator', { id: await idOf(client, ref), enabled });
      printResult(
        options,
        operator,
        `Operator ${operator.name} is ${verb}d${enabled ? `, and ${stateOf(operator)}` : ''}.`,
      );
    });
  }

  addAction(command, 'run <operator>', 'Start an iteration now', async (client, options, ref) => {
    const operator = await client.call('run-operator', { id: await idOf(client, ref) });
    const when = operator.state === 'running' ? 'when its current iteration ends' : 'now';
    printResult(options, operator, `Operator ${operator.name} starts an iteration ${when}.`);
  });

  addAction(
    command,
    'reset <operator>',
    'Clear its saved notes (memento), focus and watch list',
    async (client, options, ref) => {
      await client.call('reset-operator', { id: await idOf(client, ref) });
      printResult(options, {}, `Operator ${ref} is reset.`);
    },
  );

  addAction(
    command,
    'delete <operator>',
    'Remove an operator with its observations and log',
    async (client, options, ref) => {
      await client.call('delete-operator', { id: await idOf(client, ref) });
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
    'container',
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
    .option('--description <text>', 'a note for people who manage it')
    .option('--scope <text>', 'what to pay attention to, in words')
    .option(
      '--container <container>',
      'the only container that it sees and wakes for; set when it is created',
    )
    .option('--persona <text>', 'standing instructions')
    .option('--persona-file <file>', 'read the instructions from a file, or - for standard input')
    .option('--slot <slot>', 'the model slot')
    .option('--min-interval <time>', 'its shortest sleep, such as 5m', parseSeconds)
    .option('--max-interval <time>', 'its longest sleep, such as 1h', parseSeconds)
    .option('--budget <tokens>', 'the most tokens in a UTC day; 0 is unlimited', wholeNumber);
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

async function bodyOf(client: ApiClient, fields: Fields): Promise<Omit<InputOf<'edit-operator'>, 'id'>> {
  const { name, description, minInterval, maxInterval, personaFile } = fields;
  return {
    name,
    description,
    minInterval,
    maxInterval,
    scopeFilter: fields.scope,
    containerId: fields.container === undefined ? undefined : await objectIdOf(client, fields.container),
    personaPrompt: personaFile ? await readText(personaFile) : fields.persona,
    modelSlot: fields.slot,
    dailyTokenBudget: fields.budget,
  };
}

async function idOf(client: ApiClient, ref: string): Promise<number> {
  if (/^\d+$/.test(ref)) return Number(ref);
  const ids = (await client.list('list-operators'))
    .filter(({ name }) => name.toLowerCase() === ref.toLowerCase())
    .map(({ id }) => id);
  const [id] = ids;
  if (!id) throw new Error(`There is no operator named ${ref}`);
  if (ids.length > 1) throw new Error(`Several operators are named ${ref}. Give one id: ${ids.join(', ')}`);
  return id;
}
