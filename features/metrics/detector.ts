import type { DetectorSettings, Statistics } from './detector-settings';
import { rounded, type Sample } from './samples';

export interface Profile {
  statistics: Statistics;
  settings: DetectorSettings;
}

type Point = Pick<Sample, 'time' | 'value'>;

/** The state that is kept from one sample to the next. */
export interface Detector {
  last: Point;
  average: number;
  highSince: number | null;
  /** Samples in a row that were far from the mean of their hour. */
  strays: number;
  /** The number of consecutive samples that triggered no detector. */
  calm: number;
  /** Why the metric is anomalous. Null while it is normal. */
  anomaly: string | null;
}

const ALPHA = 0.3;
/** One sample in 80 is an outlier by chance, so an anomaly needs this many in a row. As many normal samples end it. */
const IN_A_ROW = 3;
/**
 * The smallest deviation, as a fraction of the mean. Without it, any small change in a flat metric would be an anomaly.
 */
const LEAST_DEVIATION = 0.01;
const MINUTE_MS = 60_000;

export function detect(profile: Profile, before: Detector | null, { time, value }: Point): Detector {
  const point = { time, value };
  const { sustainedHigh } = profile.settings;
  const usual = strayedFrom(profile, point);
  const strays = usual === undefined ? 0 : (before?.strays ?? 0) + 1;
  const highSince = sustainedHigh && value > sustainedHigh.above ? (before?.highSince ?? time) : null;

  const reasons = [
    outOfBounds(profile.settings, value),
    before && suddenChange(profile.settings, before, point),
    sustainedHigh &&
      highSince !== null &&
      time - highSince >= sustainedHigh.minutes * MINUTE_MS &&
      `above ${rounded(sustainedHigh.above)} for over ${sustainedHigh.minutes} minutes`,
    usual !== undefined && strays >= IN_A_ROW && `far from the ${rounded(usual)} that is usual at this hour`,
  ];
  const reason = reasons.find((candidate) => typeof candidate === 'string');
  const calm = reason || strays > 0 ? 0 : (before?.calm ?? 0) + 1;
  return {
    last: point,
    average: ALPHA * value + (1 - ALPHA) * (before?.average ?? value),
    highSince,
    strays,
    calm,
    anomaly: calm >= IN_A_ROW ? null : (before?.anomaly ?? reason ?? null),
  };
}

/** The mean of the hour, if the value is too far from it. */
function strayedFrom({ statistics, settings }: Profile, { time, value }: Point): number | undefined {
  const date = new Date(time);
  const hour = statistics.hours[date.getUTCHours()];
  if (!hour || settings.sensitivity === null) return undefined;
  const deviation = Math.max(hour.deviation, Math.abs(hour.mean) * LEAST_DEVIATION);
  const allowed = settings.sensitivity * deviation * (statistics.weekdays[date.getUTCDay()] ?? 1);
  return Math.abs(value - hour.mean) > allowed ? hour.mean : undefined;
}

function outOfBounds({ lowerBound, upperBound }: DetectorSettings, value: number): string | undefined {
  if (lowerBound !== null && value < lowerBound) return `below its lower bound of ${rounded(lowerBound)}`;
  if (upperBound !== null && value > upperBound) return `above its upper bound of ${rounded(upperBound)}`;
  return undefined;
}

function suddenChange(
  { maxChangePerMinute, dropPercent }: DetectorSettings,
  { last, average }: Detector,
  { time, value }: Point,
): string | undefined {
  if (dropPercent !== null && average > 0 && value < average * (1 - dropPercent / 100)) {
    return `over ${dropPercent}% below its recent average of ${rounded(average)}`;
  }
  const perMinute = (Math.abs(value - last.value) * MINUTE_MS) / (time - last.time);
  if (maxChangePerMinute !== null && perMinute > maxChangePerMinute) {
    return `changing by ${rounded(perMinute)} a minute`;
  }
  return undefined;
}
