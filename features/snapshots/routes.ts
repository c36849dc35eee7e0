import { defineOperation } from '../../engine/gate/operation';
import { assessCollection, byProblem, collectionReport, whichNodes } from '../inventory';
import { startSnapshots } from './refresh';

export const operations = [
  defineOperation({
    name: 'take-snapshots',
    description:
      'Take snapshots of the nodes that meet the criteria, or of all, and answer when they are stored.',
    route: { method: 'POST', path: '/v1/snapshots' },
    right: 'use-assistant',
    remote: true,
    input: whichNodes,
    output: collectionReport.omit({ skipped: true }),
    async handler(context, criteria) {
      const { targets = [] } = await assessCollection(context, criteria);
      const started = await startSnapshots(context, targets, { quick: false });
      const outcomes = await Promise.all(
        targets.map(async ({ id, name }) => {
          const { stored = false, problem } = (await started.get(id)) ?? {};
          return { node: name, stored, problems: problem ? [problem] : [] };
        }),
      );
      const stored = outcomes.filter(({ stored }) => stored);
      return {
        complete: stored.filter(({ problems }) => problems.length === 0).length,
        partial: byProblem(stored),
        failed: byProblem(outcomes.filter(({ stored }) => !stored)),
      };
    },
  }),
];
