/** Lines that change while the configuration does not. */
const VOLATILE = [
  // IOS, EOS, NX-OS, VRP and FRR
  /^Building configuration/,
  /^Current configuration ?:/,
  /^! ?(?:Last configuration|NVRAM config|No configuration change|Time:|Running configuration last done)/,
  /^! ?Startup.config (?:last modified|saved) at/,
  /^ntp clock-period /,
  // IOS with `exec prompt timestamp`
  /^(?:Load for five secs|Time source is |No time source, )/,
  // VRP with `timestamp enable`
  /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)? ?(?:[+-]\d\d:\d\d)?(?: DST)?$/,
  // JunOS, also with `set cli timestamp`
  /^## Last (?:commit|changed):/,
  /^[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d$/,
  // EXOS
  /^# .*Configuration generated/,
];

const ROUTEROS_HEADER = /^# \S+ \d\d:\d\d:\d\d by RouterOS/m;
/** A user's comment is a `comment=` value. RouterOS writes these itself, and all but the model and serial are status. */
const ROUTEROS_STATUS = /^# (?!(?:software id|system id|model|serial number) = )/;

/** A tunnel with automatic bandwidth rewrites its own bandwidth line. */
const AUTOMATIC_BANDWIDTH =
  /^ tunnel mpls traffic-eng bandwidth .*\n(?=(?: .*\n){0,50}? tunnel mpls traffic-eng auto-bw)/gm;

/** A configuration without the times and status lines that a device adds, so that two readings can be compared. */
export function withoutTimestamps(text: string): string {
  const volatile = ROUTEROS_HEADER.test(text) ? [ROUTEROS_STATUS] : VOLATILE;
  const lines = text.replace(AUTOMATIC_BANDWIDTH, '').split('\n');
  return lines
    .filter((line) => !volatile.some((pattern) => pattern.test(line)))
    .join('\n')
    .trim();
}
