import { z } from 'zod';
import { pageOf } from '../../core/store/page';
import { execution, historyFilter, listHistory } from '../../engine/agents/history';
import { reportUsage, usageFilter, usageReport, usageToday, usageTotals } from '../../engine/agents/usage';
import { defineOperation } from '../../engine/gate/operation';

export const operations = [
  defineOperation({
    name: 'list-history',
    description:
      'Every run that you may see, newest first, with its trigger, tool calls, tokens and duration',
    route: { method: 'GET', path: '/v1/history' },
    right: 'signed-in',
    input: historyFilter,
    output: pageOf(execution),
    handler: ({ db, actor }, filter) => listHistory(db, actor, filter),
  }),
  defineOperation({
    name: 'get-usage',
    description: 'Tokens and cost of the runs that you may see, by day, agent, operator, user and model',
    route: { method: 'GET', path: '/v1/usage' },
    right: 'signed-in',
    input: usageFilter,
    output: usageReport,
    handler: ({ db, actor }, filter) => reportUsage(db, actor, filter),
  }),
  defineOperation({
    name: 'get-usage-today',
    description: 'Tokens that the runs you may see have spent in this UTC day',
    route: { method: 'GET', path: '/v1/usage/today' },
    right: 'signed-in',
    input: z.object({}),
    output: usageTotals,
    handler: ({ db, actor }) => usageToday(db, actor),
  }),
];
