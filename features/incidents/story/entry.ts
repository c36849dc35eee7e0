import { z } from 'zod';
import { timestamp } from '../../../core/common/schemas';

export const timelineEntry = z.object({
  time: timestamp,
  kind: z.enum([
    'what-changed',
    'alarm',
    'diagnosis',
    'proposal',
    'decision',
    'result',
    'check',
    'recovery',
    'comment',
    'handling',
  ]),
  state: z.string().nullable().describe('A severity, a decision or an outcome'),
  title: z.string(),
  detail: z.string().nullable().describe('Null if there is none, or if the caller may not read it'),
  command: z.string().nullable(),
  by: z.string().nullable(),
  link: z.string().nullable().describe("The console's page for it, such as /approvals/7"),
});
export type TimelineEntry = z.output<typeof timelineEntry>;

export type PartialEntry = Pick<TimelineEntry, 'time' | 'kind' | 'title'> & Partial<TimelineEntry>;
