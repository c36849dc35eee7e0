import type { Command } from 'commander';
import { addAction, addList, addShow, itemPath, printResult } from '../../../cli/client';
import { type ApiReply, age, describeComment } from '../../../cli/views/common';
import type { alarmDetails } from '../../../core/estate/alarm-handling';

type Alarm = ApiReply<typeof alarmDetails>;

const PATH = '/v1/alarms';

export function define(command: Command): void {
  command.description('List and handle alarms');

  addList<Alarm>(command, 'List alarms, newest first', PATH, [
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

  addShow<Alarm>(command, 'Show an alarm with its comments', PATH, [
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
      const alarm = await client.post<Pick<Alarm, 'id' | 'state'>>(`${itemPath(PATH, id)}/${verb}`);
      printResult(options, alarm, `Alarm ${alarm.id} is ${alarm.state}.`);
    });
  }

  addAction(command, 'comment <id> <text>', 'Comment on an alarm', async (client, options, id, text) => {
    const comment = await client.post(`${itemPath(PATH, id)}/comments`, { text });
    printResult(options, comment, `Commented on alarm ${id}.`);
  });
}
