import { type Entry, LEVELS } from '../../core/logs/line';

// biome-ignore format: a table
const FACILITIES = [
  'kern', 'user', 'mail', 'daemon', 'auth', 'syslog', 'lpr', 'news', 'uucp', 'cron', 'authpriv', 'ftp',
  'ntp', 'audit', 'console', 'clock', 'local0', 'local1', 'local2', 'local3', 'local4', 'local5', 'local6', 'local7',
];

const r = String.raw;
const DAY = r`(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) {1,2}\d{1,2}`;
const DATE = r`(?:(?:\d{4} )?${DAY}(?: \d{4})? |\d{4}-\d{1,2}-\d{1,2}[T ])`;
const STAMP = r`${DATE}\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?(?: (?:19|20)\d\d\b(?![.-]))?`;
const UPTIME = r`\d\d:\d\d:\d\d|\d{1,3}[dwy]\d{1,2}[hdw]`;
const HOST = r`[\w.:@-]{0,254}\w`;
const TAG_NOT_ZONE = '[A-Za-z]{1,7}: [^%]';
const ELEMENT = r`\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\]`;
const FIELD = r`\S{1,255}`;

const PRIORITY = /^<(\d{1,3})> ?/;
const TAG = /^([^\s:[\]%]{1,64})(?:\[([^\]\s]{1,32})\])?:(?: |$)/;

/** The first that fits is used. What follows it is the message, which may start with a tag. */
const HEADERS = [
  // RFC 5424, which JunOS calls structured-data.
  r`1 (?<reported>${STAMP}|-) (?<host>${FIELD}) (?<app>${FIELD}) (?<pid>${FIELD}) (?<code>${FIELD}) (?<data>-|(?:${ELEMENT})+)(?: \uFEFF?|$)`,
  // IOS and NX-OS: counters and the name, if any, come first. A star or dot marks a clock that is not in sync.
  r`(?!${STAMP} ${TAG_NOT_ZONE})(?:\d{1,10}: )?(?:(?<host>(?!\d+:)${HOST})?: )?(?:\d{1,10}: )?(?<reported>[*.]?${STAMP}(?: [A-Za-z]{1,7})?|${UPTIME}): `,
  // IOS without timestamps.
  r`\d{1,10}: (?:(?<host>(?!\d+:)${HOST}): )?(?:\d{1,10}: )?(?=%)`,
  // RFC 3164, as rsyslog, JunOS, Arista, Huawei and MikroTik vary it.
  r`(?<reported>${STAMP}(?: (?:UTC|GMT|DST))?) (?:(?<host>${HOST}) (?:: )?)?`,
].map((header) => new RegExp(`^${header}`, 's'));

/** MikroTik's own format has no header, only topics. */
const TOPICS = /^((?:[a-z0-9-]{1,20},){1,6}[a-z0-9-]{1,20}) /;

const CODES = [
  // Cisco and Arista: %LINK-3-UPDOWN
  /%([A-Z][A-Z0-9_-]{0,40}-[0-7]-[A-Z0-9_]{1,64}) ?:/,
  // Huawei: %%01IFNET/4/LINK_STATE(l)
  /^(?:%%\d\d)?([A-Z][\w-]{0,40}\/[0-7]\/\w{1,64})[(:[]/,
  // JunOS: UI_COMMIT
  /^([A-Z][A-Z0-9]{0,20}_[A-Z0-9_]{1,64}):/,
];
const CODE_WITHIN = 200;

/** What fits no format is kept whole, as the message. */
export function parseSyslog(line: string): Entry {
  const [prefix = '', digits] = PRIORITY.exec(line) ?? [];
  const facility = FACILITIES[Math.floor(Number(digits) / 8)];
  const entry = parseHeader(facility ? line.slice(prefix.length) : line);
  entry.code ??= codeIn(entry.message);
  if (facility) {
    entry.facility = facility;
    entry.severity = Number(digits) % 8;
  }
  return entry;
}

function parseHeader(text: string): Entry {
  for (const header of HEADERS) {
    const match = header.exec(text);
    if (match) return fromHeader(match.groups ?? {}, text.slice(match[0].length));
  }
  const topics = TOPICS.exec(text)?.[1] ?? '';
  const severity = LEVELS.findIndex((name) => topics.split(',').includes(name));
  if (severity === -1) return { log: 'syslog', message: text };
  return { log: 'syslog', severity, app: topics, message: text.slice(topics.length + 1) };
}

function fromHeader(fields: Record<string, string | undefined>, rest: string): Entry {
  const isTagged = fields.app === undefined && !codeIn(rest.slice(0, rest.indexOf(':') + 1));
  const tag = isTagged ? TAG.exec(rest) : null;
  const pid = given(fields.pid) ?? tag?.[2];
  const data = given(fields.data);
  const message = rest.slice(tag?.[0].length).trimStart();
  return {
    log: 'syslog',
    reported: given(fields.reported),
    host: given(fields.host),
    app: given(fields.app) ?? tag?.[1],
    code: given(fields.code),
    // JunOS can be set to send the structured data alone.
    message: message || (data ?? ''),
    details: pid || data ? { pid, data } : undefined,
  };
}

function given(field: string | undefined): string | undefined {
  return field === '-' ? undefined : field;
}

function codeIn(message: string): string | undefined {
  const start = message.slice(0, CODE_WITHIN);
  for (const pattern of CODES) {
    const code = pattern.exec(start)?.[1];
    if (code) return code;
  }
  return undefined;
}
