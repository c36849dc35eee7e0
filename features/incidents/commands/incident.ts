import type { Command } from 'commander';
import {
  addAction,
  addList,
  addListing,
  addShow,
  commaSeparated,
  itemPath,
  positiveInteger,
  printResult,
} from '../../../cli/client';
import { type ApiReply, age, describeComment } from '../../../cli/views/common';
import type { activityRow } from '../activity';
import type { incidentDetails } from '../views';

type Incident = ApiReply<typeof incidentDetails>;

const PATH = '/v1/incidents';

export function define(command: Command): void {
  command.description('List, open and handle incidents');
  defineReading(command);
  defineOpening(command);
  defineHandling(command);
}

function defineReading(command: Command): void {
  addList<Incident>(command, 'List incidents, newest first', PATH, [
    'id',
    'severity',
    'state',
    'object',
    'assignee',
    ['Alarms', ({ alarmCount }) => alarmCount],
    ['Age', ({ createdAt }) => age(createdAt)],
    'title',
  ])
    .option('--state <state>', 'active (the default), all, open, in-progress, blocked, resolved or closed')
    .option('--scope <name>', 'on this node, or in this container')
    .option('--text <text>', 'with this in the title');

  addShow<Incident>(command, 'Show an incident with its worst alarms and its comments', PATH, [
    'id',
    'title',
    'state',
    'severity',
    'object',
    'assignee',
    'mergedInto',
    'createdAt',
    'description',
    'alarmCount',
    ['Alarms', ({ alarms }) => alarms.map(describeAlarm).join('\n')],
    ['Comments', ({ comments }) => comments.map(describeComment).join('\n')],
  ]);

  addListing<ApiReply<typeof activityRow>>(
    command,
    'history <id>',
    'List what has happened to an incident, newest first',
    [
      'time',
      'user',
      'type',
      ['From', ({ oldValue }) => oldValue],
      ['To', ({ newValue }) => newValue],
      ['Alarms', ({ alarmIds }) => alarmIds],
    ],
    async (_client, _options, id) => [`${itemPath(PATH, id)}/activity`],
  );
}

function defineOpening(command: Command): void {
  addAction<{ object?: string; alarms?: number[]; description?: string }>(
    command,
    'create [title]',
    'Open an incident on an object, or from alarms',
    async (client, options, title) => {
      const { object, alarms: alarmIds, description } = options;
      if (!object === !alarmIds) throw new Error('Give either --object or --alarms.');
      const path = alarmIds ? `${PATH}/from-alarms` : PATH;
      const incident = await client.post<{ id: number }>(path, { object, alarmIds, title, description });
      printResult(options, incident, `Opened incident ${incident.id}.`);
    },
  )
    .option('--object <name>', 'the node or container that it is on')
    .option(
      '--alarms <ids>',
      'such as 3,4. The worst gives it its object, and its title if it has none',
      idsIn,
    )
    .option('--description <text>', 'what is known so far');

  addAction(
    command,
    'link <id> <alarms>',
    'Link alarms, such as 3,4',
    async (client, options, id, alarms) => {
      const incident = await client.post(`${itemPath(PATH, id)}/alarms`, { alarmIds: idsIn(alarms) });
      printResult(options, incident, `Linked to incident ${id}.`);
    },
  );

  addAction(command, 'unlink <id> <alarm>', 'Take an alarm out', async (client, options, id, alarm) => {
    await client.delete(itemPath(`${itemPath(PATH, id)}/alarms`, alarm));
    printResult(options, {}, `Took alarm ${alarm} out of incident ${id}.`);
  });
}

function defineHandling(command: Command): void {
  addAction(
    command,
    'assign <id> <user>',
    'Give an incident to a user',
    async (client, options, id, user) => {
      const incident = await client.post(`${itemPath(PATH, id)}/assign`, { user });
      printResult(options, incident, `Incident ${id} is assigned to ${user}.`);
    },
  );

  addAction(command, 'unassign <id>', 'Leave an incident with nobody', async (client, options, id) => {
    const incident = await client.post(`${itemPath(PATH, id)}/assign`, { user: null });
    printResult(options, incident, `Incident ${id} is unassigned.`);
  });

  addAction(
    command,
    'state <id> <state>',
    'Make it open, in-progress, blocked, resolved or closed. Closed is final',
    async (client, options, id, state) => {
      const incident = await client.post(`${itemPath(PATH, id)}/state`, { state });
      printResult(options, incident, `Incident ${id} is ${state}.`);
    },
  );

  addAction(command, 'comment <id> <text>', 'Comment on an incident', async (client, options, id, text) => {
    const comment = await client.post(`${itemPath(PATH, id)}/comments`, { text });
    printResult(options, comment, `Commented on incident ${id}.`);
  });

  addAction<{ depth?: string; prompt?: string }>(
    command,
    'analyze <id>',
    'Ask for an analysis, whose conclusion becomes a comment',
    async (client, options, id) => {
      const { depth, prompt } = options;
      const analysis = await client.post(`${itemPath(PATH, id)}/analyses`, { depth, prompt });
      printResult(options, analysis, `Asked for. "nocturne incident show ${id}" will have its conclusion.`);
    },
  )
    .option('--depth <depth>', 'quick, standard (the default) or thorough')
    .option('--prompt <text>', 'added to its instructions');
}

function idsIn(text: string, earlier: number[] = []): number[] {
  return [...earlier, ...commaSeparated(text).map(positiveInteger)];
}

function describeAlarm({ id, severity, state, object, message }: Incident['alarms'][number]): string {
  return `${id}, ${severity}, ${state}, on ${object ?? 'no object'}: ${message.replaceAll('\n', '\n  ')}`;
}
