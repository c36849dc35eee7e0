import { z } from 'zod';
import { type Assessment, type Context, defineFunction } from '../../../engine/gate/operation';
import { containerTarget, findQueryable } from '../access';
import { SourceClient } from '../client';
import { metricNames, queryInstant, queryRange } from '../products/prometheus';
import { firstOf, period } from '../series';

const MAX_NAMES = 200;

const bySource = z.object({ source: z.string().max(100).optional().describe('Needed if there are several') });
type BySource = z.output<typeof bySource>;

const query = z.string().min(1).max(4000).describe('PromQL');

const shared = {
  right: 'use-assistant',
  remote: true,
  effect: {
    usually: 'read',
    async assess({ db, actor }: Context, { source }: BySource): Promise<Assessment> {
      return {
        effect: 'read',
        targets: [containerTarget(await findQueryable(db, actor, 'prometheus', source))],
      };
    },
  },
} as const;

async function clientFor(context: Context, { source }: BySource): Promise<SourceClient> {
  return SourceClient.open(context, await findQueryable(context.db, context.actor, 'prometheus', source));
}

export const functions = [
  defineFunction({
    name: 'prometheus-metrics',
    description: 'The names of the metrics in Prometheus.',
    input: bySource.extend({ text: z.string().max(200).optional().describe('Part of the name') }),
    ...shared,
    handler: async (context, input) =>
      firstOf(await metricNames(await clientFor(context, input), input.text), MAX_NAMES),
  }),
  defineFunction({
    name: 'prometheus-query',
    description: 'Evaluate PromQL at one moment.',
    input: bySource.extend({
      query,
      time: period.shape.until,
      limit: z.int().min(1).max(500).default(50).describe('The most series'),
    }),
    ...shared,
    handler: async (context, input) => queryInstant(await clientFor(context, input), input),
  }),
  defineFunction({
    name: 'prometheus-query-range',
    description: 'Evaluate PromQL at even steps over a period.',
    input: bySource.extend({
      query,
      ...period.shape,
      points: z.int().min(2).max(250).default(31),
      limit: z.int().min(1).max(50).default(10).describe('The most series'),
    }),
    ...shared,
    handler: async (context, input) => queryRange(await clientFor(context, input), input),
  }),
];
