import { z } from 'zod';
import { tryJson } from '../../core/common/json';
import { quantity } from './definition';

/** Null turns a detector off. */
const optional = quantity.nullable().default(null);

export const detectorSettings = z.object({
  lowerBound: optional,
  upperBound: optional,
  sensitivity: quantity.nullable(),
  maxChangePerMinute: optional,
  sustainedHigh: z.object({ above: quantity, minutes: quantity }).nullable().default(null),
  dropPercent: optional,
});
export type DetectorSettings = z.output<typeof detectorSettings>;

export const SETTINGS_PROMPT = `You choose anomaly detectors for one metric of a server or network device, from its statistics of 30 days.
Prefer few false alarms. Use null for a detector that does not suit the metric, as a drop does not suit an error rate.
Answer with only this JSON:
{"lowerBound": a value below which it is never normal,
 "upperBound": a value above which it is never normal,
 "sensitivity": how many deviations from the mean of the hour are anomalous, from 2 to 10, usually 2.5,
 "maxChangePerMinute": the largest normal change, up or down,
 "sustainedHigh": {"above": a value, "minutes": for how long it may stay above that},
 "dropPercent": a fall below the recent average that is anomalous, from 20 to 99}`;

/** What a metric's history looks like, from which its settings are chosen. */
export interface Statistics {
  samples: number;
  min: number;
  p1: number;
  p5: number;
  p50: number;
  p95: number;
  p99: number;
  max: number;
  /** The 99th percentile and the maximum of the change per minute between samples, up or down. */
  changeP99: number;
  changeMax: number;
  /** By hour of the day in UTC. An hour with too few samples is left out. */
  hours: Record<number, { mean: number; deviation: number }>;
  /** By day of the week in UTC (Sunday is 0): how far samples deviate from the hourly mean, relative to all days. */
  weekdays: Record<number, number>;
}

/** Used when no model answers: the hourly pattern, and bounds well outside all observed values. */
export function defaultSettings({ min, max }: Statistics): DetectorSettings {
  const margin = Math.max(max - min, Math.abs(max) / 10);
  const bounds = margin > 0 ? { lowerBound: min - margin, upperBound: max + margin } : {};
  return { ...detectorSettings.parse({ sensitivity: 2.5 }), ...bounds };
}

/** The model's settings, adjusted so that normal values trigger nothing. Returns undefined if the reply is unusable. */
export function settingsFrom(reply: string, seen: Statistics): DetectorSettings | undefined {
  const { data } = detectorSettings.safeParse(
    tryJson(reply.slice(reply.indexOf('{'), reply.lastIndexOf('}') + 1)),
  );
  if (!data || Object.values(data).every((setting) => setting === null)) return undefined;
  const { sustainedHigh } = data;
  return {
    lowerBound: clampIfSet(data.lowerBound, -Infinity, seen.p1),
    upperBound: clampIfSet(data.upperBound, seen.p99, Infinity),
    sensitivity: clampIfSet(data.sensitivity, 2, 10),
    maxChangePerMinute: clampIfSet(data.maxChangePerMinute, 2 * seen.changeP99, Infinity),
    sustainedHigh: sustainedHigh && {
      above: Math.max(sustainedHigh.above, seen.p95),
      minutes: clamp(sustainedHigh.minutes, 5, 1440),
    },
    dropPercent: clampIfSet(data.dropPercent, 20, 99),
  };
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

function clampIfSet(value: number | null, least: number, most: number): number | null {
  return value === null ? null : clamp(value, least, most);
}
