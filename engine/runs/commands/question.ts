import type { Command } from 'commander';
import { addAction, addList, printResult } from '../../../cli/client';
import { pendingByDefault, timeLeft } from '../../../cli/views/common';

export function define(command: Command): void {
  command.description('Answer the questions that your tasks ask');

  const list = addList(command, 'List questions, newest first', 'list-questions', [
    'id',
    ['Run', ({ runId }) => runId],
    ['State', ({ state, expiresAt }) => (state === 'pending' ? `${timeLeft(expiresAt)} left` : state)],
    'text',
    'options',
    'answer',
  ]).option('--run-id <id>', 'of this run');
  pendingByDefault(list, 'answered, expired');

  addAction(
    command,
    'answer <id> <answer>',
    'Answer a question, so that its run continues',
    async (client, options, id, answer) => {
      await client.call('answer-question', { id, answer });
      printResult(options, {}, `Question ${id} is answered.`);
    },
  );
}
