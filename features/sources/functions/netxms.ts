import { z } from 'zod';
import { Refusal, requireFound } from '../../../core/common/errors';
import { id } from '../../../core/common/schemas';
import { findNode, ROOT_ID } from '../../../core/estate/objects';
import { type CallContext, defineFunction } from '../../../engine/gate/operation';
import { findQueryable } from '../access';
import { SourceClient } from '../client';
import { inSession, searchNodes } from '../products/netxms';
import {
  netxmsLogName,
  readAlarms,
  readLog,
  readMetrics,
  readNetxmsHistory,
} from '../products/netxms-queries';
import { firstOf, period } from '../series';
import { type About, about, externalIdOf, limit, readsFrom } from './by-node';

const aboutNode = about.required({ node: true });
const shared = readsFrom('netxms');

async function ask<Result>(
  context: CallContext,
  input: About,
  work: (session: SourceClient, objectId: string | undefined) => Promise<Result>,
): Promise<Result> {
  const { db, actor, assessment } = context;
  const source = await findQueryable(db, actor, 'netxms', input.source);
  return inSession(await SourceClient.open(context, source), async (session) => {
    const [{ id: targetId = ROOT_ID } = {}] = assessment.targets ?? [];
    if (targetId !== ROOT_ID)
      return work(session, requireFound(await externalIdOf(context, source, targetId), 'The node'));
    if (input.node === undefined) return work(session, undefined);
    return work(session, await idByName(session, (await findNode(db, actor, input.node)).name));
  });
}

async function idByName(session: SourceClient, name: string): Promise<string> {
  const same = (await searchNodes(session, name)).filter(
    (node) => node.name.toLowerCase() === name.toLowerCase(),
  );
  if (same.length > 1) throw new Refusal('conflict', `NetXMS has several nodes named ${name}`);
  return String(requireFound(same[0], `In NetXMS, a node named ${name}`).id);
}

export const functions = [
  defineFunction({
    name: 'netxms-alarms',
    description: 'The active alarms in NetXMS, of one node or of all, the worst first.',
    input: about.extend({ limit }),
    ...shared,
    handler: async (context, input) => firstOf(await ask(context, input, readAlarms), input.limit),
  }),
  defineFunction({
    name: 'netxms-metrics',
    description: "The latest values of a node's metrics in NetXMS.",
    input: aboutNode.extend({ text: z.string().max(200).optional().describe('Part of the name'), limit }),
    ...shared,
    handler: (context, input) =>
      ask(context, input, async (session, objectId) =>
        firstOf(await readMetrics(session, requireFound(objectId, 'The node'), input.text), input.limit),
      ),
  }),
  defineFunction({
    name: 'netxms-metric-history',
    description: 'The history of a metric in NetXMS, oldest first.',
    input: aboutNode.extend({ metricId: id, ...period.shape, points: z.int().min(2).max(250).default(30) }),
    ...shared,
    handler: (context, input) =>
      ask(context, input, (session, objectId) =>
        readNetxmsHistory(session, requireFound(objectId, 'The node'), input),
      ),
  }),
  defineFunction({
    name: 'netxms-logs',
    description: "Search NetXMS's event log or syslog, newest first.",
    input: about.extend({
      log: netxmsLogName,
      text: z.string().max(200).optional().describe('Part of the message; % and _ are wildcards'),
      ...period.shape,
      offset: z.int().min(0).max(99_000).default(0),
      limit,
    }),
    ...shared,
    handler: (context, input) =>
      ask(context, input, (session, objectId) => readLog(session, objectId, input)),
  }),
];
