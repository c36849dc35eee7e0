import { z } from 'zod';
import { byId, id } from '../../core/common/schemas';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineOperation } from '../../engine/gate/operation';
import { activityRow, listActivity } from './activity';
import { analysisOptions, analysisRow, listAnalyses, requestAnalysis } from './analysis/requests';
import { unlinkAlarm } from './handling';
import { draftPostMortem } from './story/post-mortem';
import { getTimeline, timeline } from './story/timeline';
import { linkedAlarm, listLinkedAlarms } from './views';

const pageOfIncident = pageRequest.extend(byId.shape);

export const operations = [
  defineOperation({
    name: 'get-incident-timeline',
    description:
      'The story of an incident, from what changed and the first alarm to the fix and the recovery',
    route: { method: 'GET', path: '/v1/incidents/:id/timeline' },
    right: 'signed-in',
    input: byId,
    output: timeline,
    handler: (context, input) => getTimeline(context, input.id),
  }),
  defineOperation({
    name: 'export-incident',
    description: 'A draft of its post-mortem, in Markdown',
    route: { method: 'GET', path: '/v1/incidents/:id/export' },
    right: 'signed-in',
    input: byId,
    output: z.object({ markdown: z.string() }),
    handler: async (context, input) => ({ markdown: await draftPostMortem(context, input.id) }),
  }),
  defineOperation({
    name: 'list-incident-alarms',
    description: "All of an incident's alarms that the caller can see, newest first",
    route: { method: 'GET', path: '/v1/incidents/:id/alarms' },
    right: 'signed-in',
    input: pageOfIncident,
    output: pageOf(linkedAlarm),
    handler: ({ db, actor }, input) => listLinkedAlarms(db, actor, input.id, input),
  }),
  defineOperation({
    name: 'unlink-alarm-from-incident',
    description: 'Take an alarm out of an incident',
    route: { method: 'DELETE', path: '/v1/incidents/:id/alarms/:alarmId' },
    right: 'signed-in',
    input: byId.extend({ alarmId: id }),
    output: z.void(),
    handler: ({ db, actor }, input) => unlinkAlarm(db, actor, input.id, input.alarmId),
  }),
  defineOperation({
    name: 'list-incident-activity',
    description: 'What has happened to an incident, newest first',
    route: { method: 'GET', path: '/v1/incidents/:id/activity' },
    right: 'signed-in',
    input: pageOfIncident,
    output: pageOf(activityRow),
    handler: ({ db, actor }, input) => listActivity(db, actor, input.id, input),
  }),
  defineOperation({
    name: 'list-incident-analyses',
    description: "An incident's analyses, newest first",
    route: { method: 'GET', path: '/v1/incidents/:id/analyses' },
    right: 'signed-in',
    input: pageOfIncident,
    output: pageOf(analysisRow),
    handler: ({ db, actor }, input) => listAnalyses(db, actor, input.id, input),
  }),
  defineOperation({
    name: 'analyze-incident',
    description: 'Ask for an analysis. It starts as soon as the hourly cap allows',
    route: { method: 'POST', path: '/v1/incidents/:id/analyses', status: 202 },
    right: 'use-assistant',
    input: analysisOptions.extend(byId.shape),
    output: byId,
    handler: (context, input) => requestAnalysis(context, input.id, input),
  }),
];
