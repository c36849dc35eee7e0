import { z } from 'zod';
import { timestamp } from '../../core/common/schemas';

const item = z.object({
  time: timestamp,
  title: z.string(),
  state: z.string().describe('A severity, a state or an outcome'),
  detail: z.string(),
  link: z.string().nullable().describe("The console's page for it, such as /incidents/7"),
});
export type Item = z.output<typeof item>;

const section = z.object({
  items: z.array(item),
  more: z.boolean().describe('There are more than are listed'),
});
export type Section = z.output<typeof section>;

const share = z.object({ count: z.int(), of: z.int() });

export const handover = z.object({
  since: timestamp,
  until: timestamp,
  broke: section.describe('Incidents, and major or critical alarms that have none'),
  changed: section.describe('What was sent to nodes, by whom or what, and what became of it'),
  open: section.describe('What is still wrong now, however old it is'),
  waiting: section.describe('What waits for the reader'),
  cost: z.object({
    amount: z.number(),
    currency: z.string(),
    tokens: z.int(),
    unpricedTokens: z.int().describe('Tokens of runs whose models had no price'),
  }),
  figures: z.object({
    proposalsAccepted: share.describe('Of the changes that models asked for and people decided'),
    fixesVerified: share.describe('Of the listed changes that have ended'),
    secondsToDiagnosis: z.int().nullable().describe('The median of the listed incidents that have one'),
    secondsToRepair: z.int().nullable().describe('The median of the listed incidents that have recovered'),
  }),
});
export type Handover = z.output<typeof handover>;

export const MAX_ITEMS = 50;

/** Give it one item more than `MAX_ITEMS` where there is one. It keeps the newest, and lists them oldest first. */
export function sectionOf(items: Item[]): Section {
  const sorted = items.toSorted((a, b) => +a.time - +b.time);
  return { items: sorted.slice(-MAX_ITEMS), more: items.length > MAX_ITEMS };
}
