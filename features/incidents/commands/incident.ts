import type { Command } from 'commander';
import type { Filters } from '../../../cli/client';
import {
  addAction,
  addItemAction,
  addList,
  addListing,
  addShow,
  commaSeparated,
  formatValue,
  positiveInteger,
  printResult,
} from '../../../cli/client';
import { age, describeComment } from '../../../cli/views/common';
import type { InputOf, ReplyOf } from '../../../client';
import { escapeCommandLines } from '../../../core/common/escape';

type Incident = ReplyOf<'get-incident-details'>;

export function define(command: Command): void {
  command.description('List, open and handle incidents');
  defineReading(command);
  defineOpening(command);
  defineHandling(command);
}

function defineReading(command: Command): void {
  addList(command, 'List incidents, newest first', 'get-open-incidents', [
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

  addShow(command, 'Show an incident with its worst alarms and its comments', 'get-incident-details', [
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

  addAction(
    command,
    'timeline <id>',
    'Tell its story, from the first alarm to the recovery',
    async (client, options, id) => {
      const timeline = await client.call('get-incident-timeline', { id });
      printResult(options, timeline, timeline.entries.map(describeEntry).join('\n'));
    },
  );

  addItemAction(
    command,
    'export <id>',
    'Print a draft of its post-mortem as Markdown',
    'export-incident',
    (_, { markdown }) => markdown.trimEnd(),
  );

  addListing(
    command,
    'history <id>',
    'List what has happened to an incident, newest first',
    'list-incident-activity',
    [
      'time',
      'user',
      'type',
      ['From', ({ oldValue }) => oldValue],
      ['To', ({ newValue }) => newValue],
      ['Alarms', ({ alarmIds }) => alarmIds],
    ],
    async (_client, _options, id) => ({ id }),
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
      const incident = alarmIds
        ? await client.call('create-incident-from-alarms', { alarmIds, title, description })
        : await client.call('create-incident', { object, title, description } as InputOf<'create-incident'>);
      printResult(options, incident, `Opened incident ${incident.id}.`);
    },
  )
    .option('--object <name>', 'the node or container that it is on')
    .option(
      '--alarms <ids>',
      'such as 3,4. The most severe alarm sets the object and the default title',
      idsIn,
    )
    .option('--description <text>', 'what is known so far');

  addAction(
    command,
    'link <id> <alarms>',
    'Link alarms, such as 3,4',
    async (client, options, id, alarms) => {
      const incident = await client.call('link-alarms-to-incident', { id, alarmIds: idsIn(alarms) });
      printResult(options, incident, `Linked to incident ${id}.`);
    },
  );

  addAction(
    command,
    'unlink <id> <alarm>',
    'Remove an alarm from an incident',
    async (client, options, id, alarm) => {
      await client.call('unlink-alarm-from-incident', { id, alarmId: alarm });
      printResult(options, {}, `Took alarm ${alarm} out of incident ${id}.`);
    },
  );
}

function defineHandling(command: Command): void {
  addAction(
    command,
    'assign <id> <user>',
    'Assign an incident to a user',
    async (client, options, id, user) => {
      const incident = await client.call('assign-incident', { id, user });
      printResult(options, incident, `Incident ${id} is assigned to ${user}.`);
    },
  );

  addAction(command, 'unassign <id>', "Remove the incident's assignee", async (client, options, id) => {
    const incident = await client.call('assign-incident', { id, user: null });
    printResult(options, incident, `Incident ${id} is unassigned.`);
  });

  addAction(
    command,
    'state <id> <state>',
    'Make it open, in-progress, blocked, resolved or closed. Closed is final',
    async (client, options, id, state) => {
      const incident = await client.call('set-incident-state', {
        id,
        state: state as InputOf<'set-incident-state'>['state'],
      });
      printResult(options, incident, `Incident ${id} is ${state}.`);
    },
  );

  addAction(command, 'comment <id> <text>', 'Comment on an incident', async (client, options, id, text) => {
    const comment = await client.call('add-incident-comment', { id, text });
    printResult(options, comment, `Commented on incident ${id}.`);
  });

  addAction<Filters<'analyze-incident', 'depth' | 'prompt'>>(
    command,
    'analyze <id>',
    'Ask for an analysis, whose conclusion becomes a comment',
    async (client, options, id) => {
      const { depth, prompt } = options;
      const analysis = await client.call('analyze-incident', { id, depth, prompt });
      printResult(
        options,
        analysis,
        `Analysis requested. "nocturne incident show ${id}" will have its conclusion.`,
      );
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

function describeEntry({
  time,
  kind,
  title,
  by,
  command,
  detail,
}: ReplyOf<'get-incident-timeline'>['entries'][number]): string {
  const heading = `${formatValue(time)}  ${kind.replace('-', ' ').padEnd(12)}  ${title}${by ? ` (${by})` : ''}`;
  const below = [command && escapeCommandLines(command), detail].flatMap((text) =>
    text ? text.split('\n') : [],
  );
  return [heading, ...below].join('\n    ');
}
