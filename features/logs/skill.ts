import { z } from 'zod';
import { timestamp } from '../../core/common/schemas';
import { holdsRoot } from '../../core/estate/objects';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { CATALOGUE, COMMON_COLUMNS } from './catalogue';
import { correlateLogs, correlationRequest, correlationResult } from './correlate';
import { exactFilters } from './filter';
import { type LogName, logName } from './line';
import { listListeners } from './listeners';
import { analyzePatterns, patternsRequest, patternsResult } from './patterns';
import { logSearchRequest, searchLog, searchResult } from './search';
import { measureLogs } from './segments';
import { countLines, statisticsRequest, statisticsResult } from './statistics';

const reading = { right: 'signed-in', effect: 'read' } as const;

type Column = 'host' | 'facility' | 'app' | 'code';

/** `search-log` for one log, with its columns under the names that its users know. */
function searchOf<Log extends LogName>(
  log: Log,
  description: string,
  fields: Record<string, [Column, z.ZodType]>,
) {
  const own = Object.entries(fields);
  const common = logSearchRequest.omit({ log: true, host: true, facility: true, app: true, code: true });
  return defineFunction({
    ...reading,
    name: `search-${log}`,
    replacedBy: 'search-log',
    description: `${description}, newest first.`,
    route: { method: 'GET', path: `/v1/logs/${log}/search` },
    input: common.extend(Object.fromEntries(own.map(([name, [, schema]]) => [name, schema]))),
    output: searchResult,
    handler({ db, actor }, input) {
      const columns = Object.fromEntries(own.map(([name, [column]]) => [column, input[name]?.toString()]));
      return searchLog(db, actor, { ...common.parse(input), ...columns, log });
    },
  });
}

const forWholeEstate = z.int().optional().describe('Only for those who may read every object');
const logList = z.object({
  items: z.array(z.object({ name: z.string(), description: z.string() })),
  next: z.null(),
  listening: z.array(z.string()),
  oldest: timestamp.nullable(),
  lines: forWholeEstate,
  megabytes: forWholeEstate,
  dropped: forWholeEstate,
});

export const skill = {
  name: 'log-analysis',
  description: 'Search, count and correlate syslog, traps and events.',
  folder: __dirname,
  functions: [
    defineFunction({
      ...reading,
      name: 'list-logs',
      description: 'The logs, which listeners are running, and how far back the received lines go.',
      output: logList,
      route: { method: 'GET', path: '/v1/logs' },
      input: z.object({}),
      async handler({ db, actor }) {
        const running = (await listListeners(db)).filter(({ error }) => !error);
        const { oldest, ...size } = await measureLogs(db);
        const dropped = running.reduce((sum, listener) => sum + listener.dropped, 0);
        return {
          items: Object.entries(CATALOGUE).map(([name, { description }]) => ({ name, description })),
          next: null,
          listening: [...new Set(running.map(({ kind }) => kind))],
          oldest,
          ...(holdsRoot(actor, 'read') && { ...size, dropped }),
        };
      },
    }),
    defineFunction({
      ...reading,
      notEvidence: true,
      name: 'get-log-schema',
      description: 'What the columns of a log mean.',
      output: z.object({ name: logName, columns: z.record(z.string(), z.string()) }),
      route: { method: 'GET', path: '/v1/logs/:log' },
      input: z.object({ log: logName }),
      handler: async (_, { log }) => ({
        name: log,
        columns: { ...COMMON_COLUMNS, ...CATALOGUE[log].columns },
      }),
    }),
    defineFunction({
      ...reading,
      name: 'search-log',
      description: 'Lines of any log, newest first.',
      route: { method: 'GET', path: '/v1/logs/search' },
      input: logSearchRequest,
      output: searchResult,
      handler: ({ db, actor }, input) => searchLog(db, actor, input),
    }),
    searchOf('syslog', 'Syslog lines', {
      facility: ['facility', exactFilters.describe('Such as auth or local7')],
      app: ['app', exactFilters.describe('Such as sshd')],
      code: ['code', exactFilters.describe('A whole mnemonic, such as LINK-3-UPDOWN')],
    }),
    searchOf('windows-events', 'Windows events', {
      channel: ['facility', exactFilters.describe('Such as Security')],
      provider: ['app', exactFilters],
      eventId: ['code', z.int().min(0).optional()],
    }),
    searchOf('snmp-traps', 'SNMP traps', {
      trap: ['code', exactFilters.describe('A standard name such as linkDown, or else a whole OID')],
    }),
    searchOf('events', "Nocturne's own events", {
      name: ['code', exactFilters.describe('Such as SYS_NODE_DOWN')],
    }),
    defineFunction({
      ...reading,
      name: 'get-log-statistics',
      description: 'Counts lines over time, or by a column.',
      route: { method: 'GET', path: '/v1/logs/statistics' },
      input: statisticsRequest,
      output: statisticsResult,
      handler: ({ db, actor }, input) => countLines(db, actor, input),
    }),
    defineFunction({
      ...reading,
      name: 'correlate-logs',
      description: 'One timeline of every log around a moment, with repeats folded.',
      route: { method: 'GET', path: '/v1/logs/correlation' },
      input: correlationRequest,
      output: correlationResult,
      handler: ({ db, actor }, input) => correlateLogs(db, actor, input),
    }),
    defineFunction({
      ...reading,
      name: 'analyze-log-patterns',
      description:
        'Folds lines into templates: the most frequent, those new since the period before, and bursts.',
      route: { method: 'GET', path: '/v1/logs/patterns' },
      input: patternsRequest,
      output: patternsResult,
      handler: ({ db, actor }, input) => analyzePatterns(db, actor, input),
    }),
  ],
} satisfies Skill;
