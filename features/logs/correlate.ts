import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { dateOf, moment } from '../../core/common/moment';
import { timestamp } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { logFilter, select } from './filter';
import { describeCut } from './scan';
import { LINE_BY_LINE } from './slice';
import { sumOf, tallyLines, worstThenRarest } from './tallies';
import { coverage, lineView, viewLines } from './views';

const seconds = z.int().min(0).max(86_400);

export const correlationRequest = logFilter.pick({ object: true, text: true, minSeverity: true }).extend({
  time: moment.default('now').describe('The moment of interest: "-30m", or ISO 8601 with a zone'),
  secondsBefore: seconds.min(1).default(300),
  secondsAfter: seconds.default(300),
  limit: z.int().min(1).max(200).default(40),
});

export const correlationResult = coverage.extend({
  total: z.int(),
  timeline: z
    .array(lineView.extend({ offsetSeconds: z.number(), count: z.int(), last: timestamp.optional() }))
    .describe('The first line of each kind from each node, oldest first'),
  linesLeftOut: z.int().describe('Past the limit, the least severe and most repeated kinds are left out'),
});
type Correlation = z.output<typeof correlationResult>;

export async function correlateLogs(
  db: Db,
  actor: Actor,
  { time, secondsBefore, secondsAfter, limit, ...filter }: z.output<typeof correlationRequest>,
): Promise<Correlation> {
  const centre = dateOf(time).getTime();
  const selection = await select(db, actor, {
    ...filter,
    since: new Date(centre - secondsBefore * 1000).toISOString(),
    until: new Date(centre + secondsAfter * 1000).toISOString(),
  });
  const source = sql`coalesce(object_id, -abs(hashtext(host)::bigint))`;
  const logs = await Promise.all(
    (['events', undefined] as const).map(async (log) => ({
      log,
      ...(await tallyLines(db, { ...selection, log }, source, LINE_BY_LINE)),
    })),
  );
  const kept = new Set(
    logs
      .flatMap(({ tallies }) => tallies)
      .sort(worstThenRarest)
      .slice(0, limit),
  );

  const timeline: Correlation['timeline'] = [];
  for (const { log, tallies } of logs) {
    const byId = new Map(tallies.filter((tally) => kept.has(tally)).map((tally) => [tally.firstId, tally]));
    for (const line of await viewLines(db, { log, reader: actor }, [...byId.keys()])) {
      const { count = 1, last } = byId.get(line.id) ?? {};
      const offsetSeconds = (line.time.getTime() - centre) / 1000;
      timeline.push({ offsetSeconds, ...line, count, last: count > 1 ? last : undefined });
    }
  }
  const total = logs.reduce((sum, log) => sum + log.total, 0);
  return {
    since: selection.since,
    until: selection.until,
    cutShort: describeCut(logs.findLast(({ cut }) => cut)?.cut),
    total,
    timeline: timeline.sort((a, b) => a.offsetSeconds - b.offsetSeconds || a.id - b.id),
    linesLeftOut: total - sumOf(timeline),
  };
}
