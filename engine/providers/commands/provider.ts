import { type Command, InvalidArgumentError } from 'commander';
import {
  addAction,
  addItemAction,
  type ConnectionOptions,
  commaSeparated,
  printDetails,
  printList,
  printResult,
  promptUser,
} from '../../../cli/client';
import type { InputOf } from '../../../client';

type Fields = Omit<InputOf<'update-provider'>, 'name'>;
type FieldOptions = Omit<Fields, 'token'> & { token?: boolean; unset?: string[] };

export function define(command: Command): void {
  command.description('Manage model providers and their slots. Changes need no restart');

  addAction(command, 'list', 'List the providers that are in use', async (client, options) => {
    printList(options, (await client.call('list-providers')).items, [
      'name',
      'type',
      'model',
      'slots',
      'fallback',
      'readOnly',
    ]);
  });

  addAction(
    command,
    'show <name>',
    'Show the settings of a stored provider',
    async (client, options, name) => {
      const { items } = await client.call('list-stored-providers');
      const provider = items.find((item) => item.name.toLowerCase() === name.toLowerCase());
      if (!provider) throw new Error(`No stored provider is named ${name}`);
      printDetails(options, provider);
    },
  );

  addFieldOptions(
    addAction<FieldOptions>(command, 'create <name>', 'Add a provider', async (client, options, name) => {
      printDetails(options, await client.call('create-provider', { ...(await fieldsOf(options)), name }));
    }),
  );

  addFieldOptions(
    addAction<FieldOptions>(
      command,
      'update <name>',
      'Change a stored provider',
      async (client, options, name) => {
        printDetails(options, await client.call('update-provider', { ...(await fieldsOf(options)), name }));
      },
    ),
  ).option('--unset <fields>', 'remove these fields, such as token,fallback', commaSeparated);

  addFieldOptions(
    addAction<FieldOptions>(
      command,
      'test <name>',
      'Test a provider with tool calls. Options are tried and not saved. Exits with 1 on a failure',
      async (client, options, name) => {
        const check = await client.call('check-provider', { ...(await fieldsOf(options)), name });
        printResult(options, check, [check.detail, check.fix].filter(Boolean).join('\n'));
        if (!check.ok) process.exitCode = 1;
      },
    ),
  );

  addItemAction(
    command,
    'delete <name>',
    'Delete a stored provider. The default provider then serves its slots',
    'delete-provider',
    (name) => `Provider ${name} is deleted.`,
  );
}

function addFieldOptions(command: Command): Command {
  return command
    .option('--type <type>', 'such as anthropic, openai or ollama (default: openai)')
    .option('--url <url>', "the server's address (default: the type's own service)")
    .option('--model <name>', 'the model to ask')
    .option('--token', 'ask for the API key, at the terminal or from standard input')
    .option('--slots <list>', 'the slots that it serves, such as default,fast', commaSeparated)
    .option('--fallback <name>', 'the provider that answers when this one fails')
    .option('--temperature <n>', 'the sampling temperature', decimal)
    .option('--top-p <n>', 'the nucleus sampling share', decimal)
    .option('--context-size <tokens>', "the reply's limit for Anthropic, and otherwise the window", decimal)
    .option('--context-window <tokens>', 'the window, if the server reports none', decimal)
    .option('--timeout <seconds>', 'how long to wait for the server (default: 180)', decimal)
    .option('--max-concurrency <n>', 'the most requests at once', decimal)
    .option('--proxy <url>', 'a proxy, or none (default: HTTPS_PROXY)')
    .option('--verify-ssl', "check the server's certificate (the default)")
    .option('--no-verify-ssl', "do not check the server's certificate");
}

function decimal(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError('Expected a number.');
  return Number(text);
}

async function fieldsOf(options: FieldOptions & ConnectionOptions): Promise<Fields> {
  const { server: _server, json: _json, token, unset = [], ...fields } = options;
  return {
    ...fields,
    ...(token && { token: await promptUser('Token', { hidden: true }) }),
    ...Object.fromEntries(unset.map((field) => [field, null])),
  };
}
