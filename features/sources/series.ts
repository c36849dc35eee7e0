import { z } from 'zod';
import { rounded } from '../metrics';

export const period = z.object({
  minutes: z.int().min(1).max(527_040).default(60).describe('How far back from `until`'),
  until: z.iso.datetime({ offset: true }).optional().describe('Now by default'),
});
export type Period = z.output<typeof period>;

/** In Unix seconds. */
export function boundsOf({ minutes, until }: Period): { from: number; to: number } {
  const to = Math.ceil((until ? Date.parse(until) : Date.now()) / 1000);
  return { from: to - minutes * 60, to };
}

export function isoTime(seconds: number): string {
  return new Date(seconds * 1000).toISOString().replace('.000', '');
}

/** Text that is no finite number, such as NaN, +Inf or a version, stays text. */
export function compactValue(text: string): number | string {
  return text.trim() !== '' && Number.isFinite(Number(text)) ? rounded(Number(text)) : text;
}

/** Returns the first `limit` items, and how many were left out. */
export function firstOf<Item>(items: Item[], limit: number): { items: Item[]; omitted?: number } {
  return { items: items.slice(0, limit), omitted: items.length > limit ? items.length - limit : undefined };
}
