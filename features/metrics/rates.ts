/** What a source gave, before it is made a rate or scaled. */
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
/** How much faster than before a counter may have run, for a fall to count as a wrap. */
const PLAUSIBLE_SPEED_UP = 10;
const PLAUSIBLE_AT_ANY_RATE = 2 ** 24;

/**
 * The increase a second, or nothing where it cannot be known: a gap is better than a false spike.
 * Only a 32-bit counter wraps in practice; any other that falls was reset.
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
