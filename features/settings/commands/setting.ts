import type { Command } from 'commander';
import { addAction, printDetails, printList, printResult } from '../../../cli/client';

export function define(command: Command): void {
  command.description('Show and change run-time settings');

  addAction(command, 'list', 'List the settings', async (client, options) => {
    const { items } = await client.call('list-settings');
    printList(options, items, ['name', ['Value', ({ value }) => asTyped(value)], 'description']);
  });

  addAction(command, 'show <name>', 'Show a setting', async (client, options, name) => {
    printDetails(options, await client.call('get-setting', { name }), [
      'name',
      ['Value', (setting) => asTyped(setting.value)],
      ['Default', (setting) => asTyped(setting.default)],
      'description',
    ]);
  });

  addAction(
    command,
    'set <name> <value>',
    'Change a setting; a list is JSON',
    async (client, options, name, text) => {
      const { schema } = await client.call('get-setting', { name });
      const isText = schema instanceof Object && 'type' in schema && schema.type === 'string';
      const value = isText ? text : parseValue(text);
      const changed = await client.call('change-setting', { name, value });
      printResult(options, changed, `${changed.name} = ${asTyped(changed.value)}`);
    },
  );

  addAction(command, 'questions', 'List what an upgrade left for you to decide', async (client, options) => {
    printList(options, (await client.call('list-setting-questions')).items, ['name', 'question']);
  });

  addAction(
    command,
    'answer <name> <answer>',
    'Answer one of those questions with yes or no',
    async (client, options, name, answer) => {
      if (answer !== 'yes' && answer !== 'no') throw new Error('The answer must be yes or no.');
      await client.call('answer-setting-question', { name, yes: answer === 'yes' });
      const setting = await client.call('get-setting', { name });
      printResult(options, setting, `${setting.name} = ${asTyped(setting.value)}`);
    },
  );

  addAction(command, 'reset <name>', 'Put a setting back to its default', async (client, options, name) => {
    await client.call('reset-setting', { name });
    const setting = await client.call('get-setting', { name });
    printResult(options, setting, `${setting.name} = ${asTyped(setting.value)}`);
  });
}

function asTyped(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** What is not JSON goes as text, and the server accepts or refuses it. */
function parseValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
