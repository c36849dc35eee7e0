import type { Command } from 'commander';
import { addAction, addList, addShow, printResult } from '../../../cli/client';
import { age, describeComment } from '../../../cli/views/common';

export function define(command: Command): void {
  command.description('List and handle alarms');

  addList(command, 'List alarms, newest first', 'alarm-list', [
    'id',
    'severity',
    'state',
    'object',
    ['Age', ({ createdAt }) => age(createdAt)],
    ['Repeats', ({ repeatCount }) => repeatCount],
    'message',
  ])
    .option('--state <state>', 'active (the default), all, outstanding, acknowledged, resolved or terminated')
    .option('--min-severity <severity>', 'warning, minor, major or critical')
    .option('--scope <name>', 'on this node, or in this container')
    .option('--text <text>', 'with this in the message');

  addShow(command, 'Show an alarm with its comments', 'get-alarm-details', [
    'id',
    'message',
    'severity',
    'state',
    'handledBy',
    'object',
    'source',
    'repeatCount',
    'createdAt',
    'lastSeenAt',
    'details',
    ['Comments', ({ comments }) => comments.map(describeComment).join('\n')],
  ]);

  for (const [verb, description] of [
    ['acknowledge', 'Mark an alarm as being worked on'],
    ['resolve', 'End an alarm whose cause is fixed'],
    ['terminate', 'End an alarm that is false or no longer matters'],
  ] as const) {
    addAction(command, `${verb} <id>`, description, async (client, options, id) => {
      const alarm = await client.call(`${verb}-alarm`, { id });
      printResult(options, alarm, `Alarm ${alarm.id} is ${alarm.state}.`);
    });
  }

  addAction(command, 'comment <id> <text>', 'Comment on an alarm', async (client, options, id, text) => {
    const comment = await client.call('add-alarm-comment', { id, text });
    printResult(options, comment, `Commented on alarm ${id}.`);
  });
}
