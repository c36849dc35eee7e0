import { z } from 'zod';

const change = z.object({
  node: z.string(),
  action: z.enum(['create', 'update', 'archive', 'restore']),
  details: z.array(z.string()),
});
export type SyncChange = z.output<typeof change>;

const note = z.object({ text: z.string(), count: z.int(), examples: z.array(z.string()) });
type Note = z.output<typeof note>;

export const syncSummary = z.object({
  outcome: z.enum(['complete', 'partial', 'failed']),
  problems: z.array(z.string()).describe('What could not be read'),
  listed: z.int().describe('How many nodes the source has'),
  created: z.int(),
  updated: z.int(),
  archived: z.int(),
  restored: z.int(),
  linksAdded: z.int(),
  linksRemoved: z.int(),
  heldCount: z.int(),
  confirmation: z.string().nullable().describe('Sync again with this as `confirm` to make the held changes'),
  notes: z.array(note).describe('What was skipped or kept'),
});

export const syncReport = syncSummary.extend({
  changes: z.array(change),
  held: z.array(z.string()).describe('Changes that wait for an admin'),
});
export type SyncReport = z.output<typeof syncReport>;

const MAX_EXAMPLES = 5;

/** Counts identical notes, and keeps a few example nodes for each. */
export class Notes {
  private readonly byText = new Map<string, Note>();

  add(text: string, example: string): void {
    const note = this.byText.get(text) ?? { text, count: 0, examples: [] };
    note.count++;
    if (note.examples.length < MAX_EXAMPLES && !note.examples.includes(example)) note.examples.push(example);
    this.byText.set(text, note);
  }

  all(): Note[] {
    return [...this.byText.values()];
  }
}
