import { LEVELS, type LogEntry } from '../line';
import { HEADERS, readLeadingPairs } from './syslog-headers';

// biome-ignore format: a table
const FACILITIES = [
  'kern', 'user', 'mail', 'daemon', 'auth', 'syslog', 'lpr', 'news', 'uucp', 'cron', 'authpriv', 'ftp',
  'ntp', 'audit', 'console', 'clock', 'local0', 'local1', 'local2', 'local3', 'local4', 'local5', 'local6', 'local7',
];

const PRIORITY = /^<(\d{1,3})> */;
const TAG = /^([^\s:[\]%]{1,64})(?:\[([^\]\s]{1,32})\])?:(?: |$)/;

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

/** A line that matches no format is kept whole, as the message. */
export function parseSyslog(line: string): LogEntry {
  const [prefix = '', digits] = PRIORITY.exec(line) ?? [];
  const facility = FACILITIES[Math.floor(Number(digits) / 8)];
  const entry = parseHeader(facility ? line.slice(prefix.length) : line);
  // Do not read a host name from a program's message, because it could claim any name.
  if (!entry.details?.pid) Object.assign(entry, readLeadingPairs(entry.message));
  entry.code ??= codeIn(entry.message);
  if (facility) {
    entry.facility = facility;
    entry.severity = Number(digits) % 8;
  }
  return entry;
}

function parseHeader(text: string): LogEntry {
  for (const header of HEADERS) {
    const match = header.exec(text);
    if (match) return fromHeader(match.groups ?? {}, text.slice(match[0].length));
  }
  const topics = TOPICS.exec(text)?.[1] ?? '';
  const severity = LEVELS.findIndex((name) => topics.split(',').includes(name));
  if (severity === -1) return { log: 'syslog', message: text };
  return { log: 'syslog', severity, app: topics, message: text.slice(topics.length + 1) };
}

function fromHeader(fields: Record<string, string | undefined>, rest: string): LogEntry {
  const tag = fields.app === undefined ? tagOf(rest) : undefined;
  const pid = given(fields.pid) ?? tag?.[2];
  const data = given(fields.data);
  const { card, relay } = fields;
  const message = rest.slice(tag?.[0].length).trimStart();
  return {
    log: 'syslog',
    reported: given(fields.reported),
    host: given(fields.host),
    app: given(fields.app) ?? tag?.[1],
    code: given(fields.code),
    // JunOS can be set to send the structured data alone.
    message: message || (data ?? ''),
    details: pid || data || card || relay ? { pid, data, card, relay } : undefined,
  };
}

/** A message code looks like a tag. JunOS's `RT_FLOW:` really is a tag, because the code follows it. */
function tagOf(text: string): RegExpExecArray | undefined {
  const tag = TAG.exec(text);
  if (!tag) return undefined;
  return !codeIn(tag[0]) || codeIn(text.slice(tag[0].length)) ? tag : undefined;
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
