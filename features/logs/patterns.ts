import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { timestamp } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { type Buckets, bucketsOf } from './buckets';
import { largestBurst } from './bursts';
import { logFilter, type Selection, select } from './filter';
import { LEVELS, level } from './line';
import { describeCut } from './scan';
import { combine, sumOf, type Tallies, type Tally, tallyLines, worstThenRarest } from './tallies';
import { generalise, templateOf } from './templates';
import { coverage, type LineView, lineView, viewLines } from './views';

/** This is limited because one line must be fetched to show each pattern. */
const MAX_PATTERNS = 5000;
const SHOWN_LENGTH = 240;

export const patternsRequest = logFilter.extend({
  since: logFilter.shape.since.unwrap().default('-1h').describe('"-30m", "-7d", or ISO 8601 with a zone'),
  limit: z.int().min(1).max(100).default(10).describe('The most entries in each list'),
});

const patternView = lineView.pick({ log: true, app: true, code: true }).extend({
  template: z.string(),
  example: z.string().optional(),
  severity: level.optional().describe('The worst'),
  object: z.string().optional().describe('Present when all the lines are of one object'),
  count: z.int(),
  countBefore: z.int().optional(),
  first: timestamp,
  last: timestamp,
});
const burstView = patternView.extend({
  burst: z.object({ from: timestamp, to: timestamp, count: z.int(), usualCount: z.int() }),
});

export const patternsResult = coverage.extend({
  total: z.int(),
  totalBefore: z.int().optional().describe('In the equally long period before'),
  notCompared: z.string().optional().describe('Why nothing can be called new'),
  templates: z.int(),
  linesLeftOut: z.int().describe('Lines too varied to be given a template'),
  frequent: z.array(patternView),
  new: z.array(patternView).describe('Not in the previous period; most severe first'),
  newLeftOut: z.int(),
  bursts: z.array(burstView),
});

/** The lines that share a template. */
interface Group {
  template: string;
  sample: LineView;
  /** One for each pattern and step of time. */
  steps: Tally[];
  all: Tally;
  countBefore?: number;
}

export async function analyzePatterns(
  db: Db,
  actor: Actor,
  { limit, ...filter }: z.output<typeof patternsRequest>,
): Promise<z.output<typeof patternsResult>> {
  const selection = await select(db, actor, filter);
  const buckets = bucketsOf(selection);
  const now = await tallyLines(db, selection, buckets.ofLine, { when: buckets.holdsGroup });
  const before = await tallyLines(db, periodBefore(selection), sql`0`, { when: sql`true` });
  const notCompared = whyNotCompared(before);
  const groups = await groupByTemplate(db, selection, now.tallies, notCompared ? undefined : before.tallies);
  const fresh = groups
    .filter(({ countBefore }) => countBefore === 0)
    .sort((a, b) => worstThenRarest(a.all, b.all));
  const readFrom = now.cut?.time ?? selection.since;
  const bursts = groups.flatMap((group) => burstOf(group, buckets, readFrom) ?? []);
  return {
    since: selection.since,
    until: selection.until,
    cutShort: describeCut(now.cut),
    total: now.total,
    totalBefore: before.cut ? undefined : before.total,
    notCompared,
    templates: groups.length,
    linesLeftOut: now.total - sumOf(groups.map(({ all }) => all)),
    frequent: groups
      .sort((a, b) => b.all.count - a.all.count)
      .slice(0, limit)
      .map(toView),
    new: fresh.slice(0, limit).map(toView),
    newLeftOut: Math.max(0, fresh.length - limit),
    bursts: bursts.sort((a, b) => b.burst.count - a.burst.count).slice(0, limit),
  };
}

function periodBefore(selection: Selection): Selection {
  const since = selection.since.getTime();
  return { ...selection, since: new Date(2 * since - selection.until.getTime()), until: new Date(since - 1) };
}

function whyNotCompared({ cut, total, tallies }: Tallies): string | undefined {
  if (cut) return 'The time limit was reached before the previous period was read.';
  if (sumOf(tallies) < total) return 'The lines of the period before are too varied.';
  return total === 0 ? 'The period before has no matching lines.' : undefined;
}

async function groupByTemplate(
  db: Db,
  selection: Selection,
  now: Tally[],
  before?: Tally[],
): Promise<Group[]> {
  const current = byPattern(now);
  const earlier = byPattern(before ?? []);
  const sampled = [
    ...mostSignificant(current),
    ...mostSignificant(earlier).filter(({ pattern }) => !current.has(pattern)),
  ];
  const patternOfLine = new Map(sampled.map(({ firstId, pattern }) => [firstId, pattern]));
  const samples = await viewLines(db, selection, [...patternOfLine.keys()]);
  const familyOf = (line: LineView): string => `${line.log} ${line.app} ${line.code}`;
  const templates = generalise(
    samples.map((line) => ({ family: familyOf(line), template: templateOf(line.message) })),
  );

  const groups = new Map<string, Omit<Group, 'all'>>();
  for (const [index, sample] of samples.entries()) {
    const pattern = patternOfLine.get(sample.id) ?? 0;
    const template = templates[index] ?? '';
    const key = `${familyOf(sample)} ${template}`;
    const group = groups.get(key) ?? { template, sample, steps: [] };
    group.steps.push(...(current.get(pattern) ?? []));
    if (before) group.countBefore = (group.countBefore ?? 0) + sumOf(earlier.get(pattern) ?? []);
    groups.set(key, group);
  }
  return [...groups.values()]
    .filter(({ steps }) => steps.length > 0)
    .map((group) => ({ ...group, all: group.steps.reduce(combine) }));
}

function byPattern(tallies: Tally[]): Map<number, Tally[]> {
  const patterns = new Map<number, Tally[]>();
  for (const tally of tallies) patterns.set(tally.pattern, [...(patterns.get(tally.pattern) ?? []), tally]);
  return patterns;
}

/** If there are too many patterns, keeps the most frequent ones and the most severe of the others. */
function mostSignificant(patterns: Map<number, Tally[]>): Tally[] {
  const all = [...patterns.values()].map((steps) => steps.reduce(combine)).sort((a, b) => b.count - a.count);
  const rest = all.splice(MAX_PATTERNS / 2).sort(worstThenRarest);
  return [...all, ...rest.slice(0, MAX_PATTERNS / 2)];
}

function burstOf(group: Group, buckets: Buckets, readFrom: Date): z.output<typeof burstView> | undefined {
  const counts = Array.from({ length: buckets.count }, () => 0);
  for (const { part, count } of group.steps) counts[part ?? 0] = (counts[part ?? 0] ?? 0) + count;
  // Steps that were not read would look like steps with no lines.
  const unread = counts.filter((_, step) => buckets.startOf(step + 1) <= readFrom).length;
  const burst = largestBurst(counts.slice(unread), (group.countBefore ?? 0) / buckets.count);
  if (!burst) return undefined;
  const { from, to, count, usual } = burst;
  const usualCount = Math.round(usual * (to - from));
  return {
    ...toView(group),
    burst: { from: buckets.startOf(unread + from), to: buckets.startOf(unread + to), count, usualCount },
  };
}

function toView({ template, sample, all, countBefore }: Group): z.output<typeof patternView> {
  const { log, app, code, message } = sample;
  return {
    log,
    app,
    code,
    template: shorten(template, SHOWN_LENGTH),
    example: message === template ? undefined : shorten(message, SHOWN_LENGTH),
    severity: all.worst === null ? undefined : LEVELS[all.worst],
    object: all.onlyObjectId === sample.objectId ? sample.object : undefined,
    count: all.count,
    countBefore,
    first: all.first,
    last: all.last,
  };
}
