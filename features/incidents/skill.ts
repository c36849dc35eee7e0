import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { pageOf } from '../../core/store/page';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { candidate, suggestAssignees } from './assignment';
import {
  describeTopology,
  precedent,
  precedents,
  precedentsRequest,
  relatedEvent,
  relatedEvents,
  relatedEventsRequest,
  topologyContext,
} from './context';
import { incidentEditFunctions } from './edit-functions';
import { getIncident, incidentDetails, incidentFilter, incidentRow, listIncidents } from './views';

const reads = { right: 'signed-in', effect: 'read' } as const;

export const skill = {
  name: 'incident-analysis',
  description: 'Find the cause of an incident; open, link, comment on or assign one.',
  folder: __dirname,
  functions: [
    defineFunction({
      ...reads,
      name: 'get-open-incidents',
      description: 'Incidents, newest first: the active ones unless asked.',
      route: { method: 'GET', path: '/v1/incidents' },
      input: incidentFilter,
      output: pageOf(incidentRow),
      handler: ({ db, actor }, filter) => listIncidents(db, actor, filter),
    }),
    defineFunction({
      ...reads,
      name: 'get-incident-details',
      description: 'One incident with its worst alarms and its comments.',
      route: { method: 'GET', path: '/v1/incidents/:id' },
      input: byId,
      output: incidentDetails,
      handler: ({ db, actor }, { id }) => getIncident(db, actor, id),
    }),
    defineFunction({
      ...reads,
      name: 'get-incident-related-events',
      description: 'Events on its objects around the time that it was opened, newest first.',
      route: { method: 'GET', path: '/v1/incidents/:id/events' },
      input: relatedEventsRequest,
      output: pageOf(relatedEvent),
      handler: ({ db, actor }, request) => relatedEvents(db, actor, request),
    }),
    defineFunction({
      ...reads,
      name: 'get-incident-history',
      description: 'Earlier incidents on the same objects or with the same title.',
      route: { method: 'GET', path: '/v1/incidents/:id/precedents' },
      input: precedentsRequest,
      output: pageOf(precedent),
      handler: ({ db, actor }, request) => precedents(db, actor, request),
    }),
    defineFunction({
      ...reads,
      name: 'get-incident-topology-context',
      description: 'What stands around its node, and how each is doing.',
      route: { method: 'GET', path: '/v1/incidents/:id/topology' },
      input: byId,
      output: topologyContext,
      handler: ({ db, actor }, { id }) => describeTopology(db, actor, id),
    }),
    defineFunction({
      ...reads,
      name: 'suggest-incident-assignee',
      description: 'The users who are responsible for its object and can see it, the best first.',
      route: { method: 'GET', path: '/v1/incidents/:id/candidates' },
      input: byId,
      output: z.object({ candidates: z.array(candidate) }),
      handler: async ({ db, actor }, { id }) => ({ candidates: await suggestAssignees(db, actor, id) }),
    }),
    ...incidentEditFunctions,
  ],
} satisfies Skill;
