import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { dateOf, moment } from '../../core/common/moment';
import { unlisted } from '../../core/common/schemas';
import { rounded } from '../metrics';

export const period = z.object({
  minutes: unlisted(z.int().min(1).max(527_040).default(60)),
  since: moment.optional().describe('Like -12h, or ISO 8601. By default, an hour before `until`'),
  until: moment.optional().describe('Now by default'),
});
export type Period = z.output<typeof period>;

/** In Unix seconds. */
export function boundsOf({ minutes, since, until = 'now' }: Period): { from: number; to: number } {
  const now = Date.now();
  const seconds = (time: string): number => Math.ceil(dateOf(time, now).getTime() / 1000);
  const to = seconds(until);
  const from = since ? seconds(since) : to - minutes * 60;
  if (from >= to) throw new Refusal('invalid', 'since: It must be before `until`');
  return { from, to };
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
