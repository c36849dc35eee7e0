import { z } from 'zod';
import { periodOf, usageFilter } from '../../engine/agents/usage';
import { defineOperation } from '../../engine/gate/operation';
import { costByIncident, incidentCost } from './cost';
import { MAX_ITEMS } from './schema';

export const operations = [
  defineOperation({
    name: 'get-usage-by-incident',
    description: `What the ${MAX_ITEMS} latest incidents of a period have cost, in the runs that you may see`,
    route: { method: 'GET', path: '/v1/usage/incidents' },
    right: 'signed-in',
    input: usageFilter.pick({ from: true, to: true }),
    output: z.object({ items: z.array(incidentCost) }),
    handler: async ({ db, actor }, filter) => ({ items: await costByIncident(db, actor, periodOf(filter)) }),
  }),
];
