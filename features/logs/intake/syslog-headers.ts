const r = String.raw;

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';
const BSD_DATE = r`(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) )?(?:\d{4} )?${MONTH} {1,2}\d{1,2}(?:,? \d{4})? {1,2}`;
const NUMERIC_DATE = r`\d{4}[-/]\d{1,2}[-/]\d{1,2}[T ]|\d\d/\d\d/\d{4}[: ]`;
/** Huawei counts the messages of one millisecond after a second dot. */
const TIME = r`\d\d:\d\d:\d\d(?:[.,]\d{1,9}(?:\.\d{1,4})?)?`;
const OFFSET = r`Z| ?[+-]\d\d:?\d\d`;
const STAMP = r`(?:${BSD_DATE}|${NUMERIC_DATE})${TIME}(?:${OFFSET})?(?: (?:19|20)\d\d\b(?![.-]))?`;
const UPTIME = r`\d\d:\d\d:\d\d|\d{1,3}[dwy]\d{1,2}[hdw]`;
const CISCO_STAMP = r`[*.]?${STAMP}(?: [A-Za-z]{1,7})?`;
const COUNTER = r`\d{1,10}: `;

const HOST = r`[\w.:@-]{0,254}\w`;
const GAP = r`[ \t]{1,8}`;
const TAG_NOT_ZONE = '[A-Za-z]{1,7}: [^%]';
const ELEMENT = r`\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\]`;
const FIELD = r`\S{1,255}`;
const FACILITY_AND_LEVEL = r`(?:kern|user|daemon|auth|authpriv|local\d)\.(?:emerg|alert|crit|err|warn|warning|notice|info|debug)`;

/** The first header that matches is used. The text after it is the message, which may start with a tag. */
export const HEADERS = [
  // RFC 5424, which JunOS calls structured-data.
  r`1${GAP}(?<reported>${STAMP}|-)${GAP}(?<host>${FIELD})${GAP}(?<app>${FIELD})${GAP}(?<pid>${FIELD})${GAP}(?<code>${FIELD})${GAP}(?<data>-|(?:${ELEMENT})+)(?: \uFEFF?|$)`,
  // IOS and NX-OS: counters and the name, if any, come first. A star or dot marks a clock that is not in sync.
  r`(?!${STAMP} ${TAG_NOT_ZONE})(?:${COUNTER})?(?:(?<host>(?!\d+:)${HOST})?: {1,2})?(?:${COUNTER})?(?<reported>${CISCO_STAMP}|${UPTIME}): `,
  // IOS XR names the card that logged.
  r`(?:${COUNTER})?(?:(?<host>${HOST}):? )?(?<card>[A-Z]{2,3}/\d{1,3}/[\w/]{1,20}):(?<reported>${CISCO_STAMP}) ?: `,
  // Cisco's wireless controllers name the task that logged.
  r`(?<host>${HOST}): \*(?<app>[\w -]{1,64}): (?<reported>${CISCO_STAMP}): `,
  // IOS without timestamps.
  r`${COUNTER}(?:(?<host>(?!\d+:)${HOST}): )?(?:${COUNTER})?(?=%)`,
  // ASA without timestamps, and ScreenOS.
  r`(?<host>${HOST}) ?:? (?=%(?:ASA|FTD|PIX|FWSM)-|NetScreen )`,
  // A relay's header before the sender's own. The program's name shows that the second is a header too.
  r`${STAMP}${GAP}(?<relay>${HOST})${GAP}(?<reported>${BSD_DATE}${TIME})${GAP}(?<host>${HOST})${GAP}(?=[\w/.-]{1,64}\[\d{1,10}\]: |[A-Z]{2,20}_\w{1,64}[ :])`,
  // NetApp puts the name in brackets with the event's.
  r`(?<reported>${STAMP})${GAP}(?=\[(?<host>[\w.-]{1,255}): ?[\w.-]{1,100}:[\w.:-]{1,100}\]:)`,
  // RFC 3164, as rsyslog, JunOS, Arista, Huawei, F5 and MikroTik vary it. Some put the version of RFC 5424 before it.
  r`(?:1 )?(?<reported>${STAMP}(?: (?:UTC|GMT|DST))?|${TIME} GMT)${GAP}(?:${FACILITY_AND_LEVEL} )?(?:(?:(?<card>slot\d{1,2})/)?(?<host>${HOST})(?:${GAP}(?:: )?|,(?=\w{1,64}=)))?`,
  // Meraki counts seconds since 1970.
  r`(?:1 )?(?<reported>1\d{9}(?:\.?\d{1,9})?) (?<host>${HOST}) `,
  // Opengear.
  r`(?<host>${HOST}) (?<app>${FIELD}) (?<reported>\d{4}-${MONTH}- ?\d{1,2} ${TIME}) `,
].map((header) => new RegExp(`^${header}`, 's'));

const PAIR = /(\w{1,64})=(?:"([^"]{0,255})"|([^\s,"]{0,255}))(?:[ ,]|$)/gy;
const PAIRS_WITHIN = 500;

/**
 * FortiOS sends no header. Its name and time are among the key-value pairs at the start of the message. Later pairs are
 * not trusted, because they may be text that someone else made the sender log.
 */
export function readLeadingPairs(message: string): { host: string; reported?: string } | undefined {
  const pairs = [...message.slice(0, PAIRS_WITHIN).matchAll(PAIR)];
  const values = new Map(pairs.map(([, name, quoted, bare]) => [name, quoted ?? bare] as const).reverse());
  const [host, date, time] = ['devname', 'date', 'time'].map((name) => values.get(name));
  if (!host || !(date || values.has('devid'))) return undefined;
  return date && time ? { host, reported: `${date} ${time}` } : { host };
}
