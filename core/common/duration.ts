/** Seconds in each unit. */
export const UNITS = { d: 86_400, h: 3600, m: 60, s: 1 };

/** The two largest units: `23h 59m`. */
export function formatDuration(totalSeconds: number): string {
  let left = Math.round(totalSeconds);
  const parts = Object.entries(UNITS).map(([unit, size]) => {
    const count = Math.floor(left / size);
    left %= size;
    return count > 0 ? `${count}${unit}` : '';
  });
  const first = parts.findIndex(Boolean);
  return first < 0
    ? '0s'
    : parts
        .slice(first, first + 2)
        .join(' ')
        .trim();
}
