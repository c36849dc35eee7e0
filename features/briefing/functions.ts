import { z } from 'zod';
import { id } from '../../core/common/schemas';
import { findNodes, objectRef } from '../../core/estate/objects';
import { defineFunction } from '../../engine/gate/operation';
import {
  FIND_UNUSUAL_LOGS,
  GET_BRIEFING,
  MAX_BRIEFED_ALARMS,
  MAX_BRIEFED_NODES,
} from '../../engine/loop/briefing';
import { loadRun } from '../../engine/loop/runs';
import { describeAlarms } from './alarms';
import { describeIncidents, describeRejections } from './history';
import { describeUnusualLogs } from './logs';
import { describeNodes } from './nodes';
import { describeMemories, describeRunbooks } from './notes';
import { type Section, toText } from './sections';

const nodes = z.array(objectRef).max(MAX_BRIEFED_NODES);

/** Nocturne makes these calls itself before a run's first model request, so no model is offered them. */
const forBriefings = { right: 'use-assistant', effect: 'read', offeredTo: [] as never[] } as const;

const getBriefing = defineFunction({
  ...forBriefings,
  name: GET_BRIEFING,
  description:
    'What is stored about some nodes and alarms: neighbours, earlier incidents, runbooks and memories.',
  input: z.object({ nodes, alarmIds: z.array(id).max(MAX_BRIEFED_ALARMS) }),
  // The alarms in it are cited by their own ids. The rest is what people and models wrote.
  notEvidence: true,
  async handler(context, input) {
    const { db, actor, call } = context;
    const found = await findNodes(db, actor, input.nodes);
    const withheld = call ? (await loadRun(db, call.runId)).withheld : [];
    const unlessWithheld = async (names: string[], describe: () => Promise<Section>): Promise<Section[]> =>
      names.some((name) => withheld.includes(name)) ? [] : [await describe()];
    return toText([
      await describeNodes(context, found),
      await describeAlarms(context, found, input.alarmIds),
      ...(await unlessWithheld(['incident-analysis'], () => describeIncidents(context, found))),
      await describeRejections(context, found),
      ...(await unlessWithheld(['knowledge'], () => describeRunbooks(context, found))),
      ...(await unlessWithheld(['knowledge', 'recall-memories'], () => describeMemories(context, found))),
    ]);
  },
});

const findUnusualLogs = defineFunction({
  ...forBriefings,
  name: FIND_UNUSUAL_LOGS,
  description: "Some nodes' log lines of the last hour that are new, severe or suddenly frequent.",
  input: z.object({ nodes }),
  handler: async (context, input) =>
    toText([await describeUnusualLogs(context, await findNodes(context.db, context.actor, input.nodes))]),
});

export const functions = [getBriefing, findUnusualLogs] as const;
