// biome-ignore lint/plugin: It imports nothing, and the CLI and messages write money in the same way.
export { formatMoney } from '../../../core/common/money';

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
] as const;

/** A length of time in its largest units: "2 h 5 min". */
export function formatSeconds(seconds: number, precision = 2): string {
  const whole = Math.floor(seconds);
  const largest = UNITS.findIndex(([, size]) => whole >= size);
  if (largest < 0) return '0 s';
  let rest = whole;
  const parts: string[] = [];
  for (const [unit, size] of UNITS.slice(largest, largest + precision)) {
    if (rest >= size) parts.push(`${Math.floor(rest / size)} ${unit}`);
    rest %= size;
  }
  return parts.join(' ');
}

export function formatMs(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 10_000 ? `${(ms / 1000).toFixed(1)} s` : formatSeconds(ms / 1000);
}

const exact = new Intl.NumberFormat('en');
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export function formatCount(count: number): string {
  return (count < 100_000 ? exact : compact).format(count);
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

export function formatTime(time: string): string {
  return dateTime.format(new Date(time));
}

/** "provider-outage" becomes "Provider outage". */
export function inWords(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll('-', ' ');
}

export function formatBetween(from: string, to: string): string {
  return formatMs(Date.parse(to) - Date.parse(from));
}
