import type { Command } from 'commander';
import { addAction, addList, itemPath, printResult } from '../../../cli/client';
import type { QuestionJson } from '../../../cli/views/approval';
import { pendingByDefault, timeLeft } from '../../../cli/views/common';

const PATH = '/v1/questions';

export function define(command: Command): void {
  command.description('Answer the questions that your tasks ask');

  const list = addList<QuestionJson>(command, 'List questions, newest first', PATH, [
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
    'Answer, so that the run goes on',
    async (client, options, id, answer) => {
      await client.post(`${itemPath(PATH, id)}/answer`, { answer });
      printResult(options, {}, `Question ${id} is answered.`);
    },
  );
}
