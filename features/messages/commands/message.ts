import type { Command } from 'commander';
import { addAction, addList, printDetails, printResult } from '../../../cli/client';
import { age, nonEmptyColumns } from '../../../cli/views/common';
import type { ReplyOf } from '../../../client';
import { pluralize } from '../../../core/common/text';

type Message = ReplyOf<'get-message'>;

export function define(command: Command): void {
  command.description('Read your messages');

  addList(command, 'List your messages, newest first', 'list-messages', [
    'id',
    'read',
    ['Type', typeOf],
    ['Age', ({ createdAt }) => age(createdAt)],
    'title',
  ])
    .option('--unread', 'only those that you have not read')
    .option('--type <type>', 'informational, alert or approval-request');

  addAction(command, 'show <id>', 'Show a message and mark it read', async (client, options, id) => {
    const message = await client.call('mark-message-read', { id });
    const fields = nonEmptyColumns(message, [
      'id',
      ['Type', typeOf],
      'createdAt',
      'title',
      'body',
      ['See', commandFor],
    ]);
    printDetails(options, message, fields);
  });

  addAction(command, 'count', 'Print how many are unread', async (client, options) => {
    const count = await client.call('count-unread-messages');
    printResult(options, count, String(count.unread));
  });

  addAction(command, 'read-all', 'Mark all of them read', async (client, options) => {
    const result = await client.call('mark-all-messages-read');
    printResult(options, result, `Marked ${pluralize(result.marked, 'message')} read.`);
  });
}

function typeOf({ type, approvalId, approvalState }: Message): string {
  return approvalState ? `approval ${approvalId}, ${approvalState}` : type;
}

function commandFor({ link }: Message): string | null {
  const [, noun, id] = /^\/(approval|run|task|operator|observation|alarm)s\/(\d+)$/.exec(link ?? '') ?? [];
  return noun ? `nocturne ${noun} show ${id}` : link;
}
