import { z } from 'zod';
import { alarmFilter, alarmRow, listAlarms } from '../../core/estate/alarm-handling';
import {
  getObject,
  listObjects,
  objectDetails,
  objectFilter,
  objectRow,
} from '../../core/estate/object-views';
import { byObject, findNode } from '../../core/estate/objects';
import {
  countEstate,
  estateCounts,
  explainStatus,
  operationalStatus,
  overview,
  overviewRequest,
  statusExplanation,
} from '../../core/estate/overview';
import { pollNode } from '../../core/estate/polling';
import { pageOf } from '../../core/store/page';
import { defineFunction } from '../../engine/gate/operation';
import { aiDataFunctions } from '../../engine/knowledge/object-memory-functions';

export const functions = [
  defineFunction({
    name: 'operational-status',
    description: 'What is broken now: counts, nodes down, alarms, faults in snapshots, critical events.',
    route: { method: 'GET', path: '/v1/operational-status' },
    right: 'signed-in',
    effect: 'read',
    input: overviewRequest,
    output: overview,
    async handler(context, request) {
      const faults = await Promise.all(
        context.features.map((one) => one.faultsSeen?.(context, request.scope) ?? []),
      );
      return operationalStatus(context.db, context.actor, request, faults.flat());
    },
  }),
  defineFunction({
    name: 'alarm-list',
    description: 'List alarms, newest first.',
    route: { method: 'GET', path: '/v1/alarms' },
    right: 'signed-in',
    effect: 'read',
    input: alarmFilter,
    output: pageOf(alarmRow),
    handler: ({ db, actor }, filter) => listAlarms(db, actor, filter),
  }),
  defineFunction({
    name: 'find-objects',
    description: 'Find containers, nodes and interfaces, with their status.',
    route: { method: 'GET', path: '/v1/objects' },
    right: 'signed-in',
    effect: 'read',
    input: objectFilter,
    output: pageOf(objectRow),
    handler: ({ db, actor }, filter) => listObjects(db, actor, filter),
  }),
  defineFunction({
    name: 'get-object',
    listedWith: 'alarm-management',
    description: "An object's record: place in the tree, status, description, responsible users.",
    route: { method: 'GET', path: '/v1/objects/:object' },
    right: 'signed-in',
    effect: 'read',
    input: byObject,
    output: objectDetails,
    handler: ({ db, actor }, { object }) => getObject(db, actor, object),
  }),
  defineFunction({
    name: 'explain-object-status',
    listedWith: 'alarm-management',
    description: "The polls and alarms behind an object's status.",
    route: { method: 'GET', path: '/v1/objects/:object/status' },
    right: 'signed-in',
    effect: 'read',
    input: byObject,
    output: statusExplanation,
    handler: ({ db, actor }, { object }) => explainStatus(db, actor, object),
  }),
  defineFunction({
    name: 'force-poll',
    listedWith: 'alarm-management',
    description: 'Check now whether a node is reachable.',
    route: { method: 'POST', path: '/v1/objects/:object/poll' },
    right: 'signed-in',
    effect: {
      usually: 'read',
      async assess({ db, actor }, { object }) {
        const { id, name } = await findNode(db, actor, object);
        return { effect: 'read', targets: [{ id, name }] };
      },
    },
    remote: true,
    input: byObject,
    output: statusExplanation,
    async handler({ db, actor, signal }, { object }) {
      const node = await findNode(db, actor, object);
      await pollNode(db, node, signal);
      return explainStatus(db, actor, node.id);
    },
  }),
  defineFunction({
    name: 'server-stats',
    listedWith: 'activity',
    description: "Nocturne's own figures: objects, alarms, events, polling lag, uptime.",
    route: { method: 'GET', path: '/v1/server-stats' },
    right: 'signed-in',
    effect: 'read',
    input: z.object({}),
    output: estateCounts.extend({ processUptimeSeconds: z.int() }),
    handler: async ({ db, actor }) => ({
      ...(await countEstate(db, actor)),
      processUptimeSeconds: Math.round(process.uptime()),
    }),
  }),
  ...aiDataFunctions,
];
