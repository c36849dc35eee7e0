/** A value from a source, before it is converted to a rate or scaled. */
export interface RawValue {
  /** In decimal, so that a 64-bit count stays exact. */
  raw: string;
  /** Milliseconds since 1970. */
  time: number;
  /** The width of an SNMP counter. */
  bits?: 32 | 64;
  /** The agent's sysUpTime. */
  uptime?: number;
}

const WRAP = 2 ** 32;
/** A counter that went down counts as wrapped only if that implies at most this many times its earlier rate. */
const PLAUSIBLE_SPEED_UP = 10;
const PLAUSIBLE_AT_ANY_RATE = 2 ** 24;

/**
 * Returns the increase per second, or undefined if it cannot be known: a gap is better than a false spike. In practice
 * only 32-bit counters wrap. Any other counter that goes down was reset.
 */
export function rateOf(
  before: RawValue,
  now: RawValue,
  { lastRate, intervalSeconds }: { lastRate: number | null; intervalSeconds: number },
): number | undefined {
  const seconds = (now.time - before.time) / 1000;
  const restarted = now.uptime !== undefined && now.uptime < (before.uptime ?? 0);
  const mayHaveWrappedUnseen = now.bits === 32 && seconds > 2.5 * intervalSeconds;
  if (restarted || mayHaveWrappedUnseen || now.bits !== before.bits) return undefined;

  const increase = difference(before.raw, now.raw);
  if (increase >= 0) return increase / seconds;
  if (now.bits !== 32) return undefined;
  const plausible =
    lastRate === null ? WRAP / 2 : Math.max(PLAUSIBLE_SPEED_UP * lastRate * seconds, PLAUSIBLE_AT_ANY_RATE);
  return increase + WRAP <= plausible ? (increase + WRAP) / seconds : undefined;
}

function difference(before: string, now: string): number {
  const whole = /^\d+$/.test(before + now);
  return whole ? Number(BigInt(now) - BigInt(before)) : Number(now) - Number(before);
}
