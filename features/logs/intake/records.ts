import { isRecord } from '../../../core/common/json';
import { shorten } from '../../../core/common/text';
import { LEVELS, type Level, type LogEntry } from '../line';

export const MAX_NAME_LENGTH = 255;
const MAX_VALUE_LENGTH = 8192;
const MAX_DEPTH = 8;
const MAX_FIELDS = 200;

/** The field names that Winlogbeat, NXLog, Fluent Bit and common loggers use. In lower case, most likely first. */
const NAMES = {
  eventId: ['winlog.event_id', 'eventid'],
  channel: ['winlog.channel', 'channel'],
  provider: ['winlog.provider_name', 'providername', 'sourcename'],
  host: ['winlog.computer_name', 'computer', 'computername', 'hostname', 'host.name', 'host', '_hostname'],
  message: ['message', 'msg', 'log', 'short_message'],
  app: ['app', 'service', 'service.name', 'program', 'ident', 'syslog_identifier', 'sourcename', 'logger'],
  level: ['log.level', 'level', 'severity', 'eventtype', 'priority'],
  reported: ['timecreated', 'timegenerated', 'eventtime', '@timestamp', 'timestamp', 'time', 'ts', 'date'],
};

const KNOWN_NAMES = new Set(Object.values(NAMES).flat());

const OTHER_NAMES: Record<Level, RegExp> = {
  emergency: /^emerg$/,
  alert: /^alrt$/,
  critical: /^(crit|fatal|panic|60)$/,
  error: /^(err|severe|50)$/,
  warning: /^(warn|40)$/,
  notice: /^note$/,
  info: /^(information|informational|30)$/,
  debug: /^(trace|verbose|10|20)$/,
};

/** Windows numbers its levels from 0, "always", which the Security log uses. */
const WINDOWS_LEVELS: Level[] = ['info', 'critical', 'error', 'warning', 'info', 'debug'];
const AUDIT_FAILURE = /audit[ _]?failure|failureaudit|^0x8010000000000000$/i;

export type LogFields = Record<string, string>;

/** Nested names are joined with dots. Past the limits, and in lists, values stay JSON. */
export function flatten(record: object): LogFields {
  const fields: [string, string][] = [];
  function visit(prefix: string, value: unknown, depth: number): void {
    if (value === null || value === '') return;
    if (isRecord(value) && depth < MAX_DEPTH) {
      for (const [name, inner] of Object.entries(value))
        visit(shorten(prefix ? `${prefix}.${name}` : name, MAX_NAME_LENGTH), inner, depth + 1);
    } else {
      fields.push([prefix, typeof value === 'string' ? value : JSON.stringify(value)]);
    }
  }
  visit('', record, 0);
  const excess = fields.filter(([name]) => !KNOWN_NAMES.has(name.toLowerCase())).slice(MAX_FIELDS);
  if (excess.length === 0) return Object.fromEntries(fields);
  const left = new Set(excess);
  return Object.fromEntries([...fields.filter((field) => !left.has(field)), ['…', asPairs(excess)]]);
}

/** Fields that have no column are kept as details. */
export function readLogRecord(fields: LogFields): LogEntry {
  const rest = new Map(Object.entries(fields));
  const spellings = new Map([...rest.keys()].map((name) => [name.trim().toLowerCase(), name]));
  const nameOf = (what: keyof typeof NAMES): string | undefined =>
    NAMES[what].map((name) => spellings.get(name)).find((name) => name !== undefined);
  const take = (what: keyof typeof NAMES): string | undefined => {
    const name = nameOf(what);
    if (name === undefined) return undefined;
    rest.delete(name);
    return fields[name]?.trim() || undefined;
  };

  const isWindows = nameOf('eventId') && (nameOf('channel') || nameOf('provider'));
  const level = fields[nameOf('level') ?? '']?.trim().toLowerCase();
  const own: Omit<LogEntry, 'message'> = isWindows
    ? { log: 'windows-events', code: take('eventId'), facility: take('channel'), app: take('provider') }
    : { log: 'other', app: take('app') };
  return {
    ...own,
    severity: isWindows ? windowsSeverity(level, spellings, fields) : severityOf(level),
    host: take('host'),
    reported: readable(take('reported')),
    message: take('message') ?? asPairs([...rest]),
    details: asDetails([...rest]),
  };
}

function asDetails(fields: [string, string][]): LogFields | undefined {
  if (fields.length === 0) return undefined;
  return Object.fromEntries(fields.map(([name, value]) => [name, shorten(value, MAX_VALUE_LENGTH)]));
}

function asPairs(fields: [string, string][]): string {
  return fields.map(([name, value]) => `${name}=${value}`).join(' ');
}

function severityOf(name = ''): number | undefined {
  const found = LEVELS.findIndex(
    (level, rank) => [level, `${rank}`].includes(name) || OTHER_NAMES[level].test(name),
  );
  return found === -1 ? undefined : found;
}

/** Windows logs a failed logon as information. Here it is a warning, so that a filter by severity finds it. */
function windowsSeverity(
  level: string | undefined,
  spellings: Map<string, string>,
  fields: LogFields,
): number | undefined {
  const marks = ['winlog.keywords', 'keywords', 'eventtype'].map(
    (name) => fields[spellings.get(name) ?? ''] ?? '',
  );
  if (marks.some((mark) => AUDIT_FAILURE.test(mark))) return LEVELS.indexOf('warning');
  return severityOf(WINDOWS_LEVELS[Number(level)] ?? level);
}

/** Seconds or milliseconds since 1970 become ISO 8601. */
function readable(stamp: string | undefined): string | undefined {
  if (/^\d{10}(\.\d+)?$/.test(stamp ?? '')) return new Date(Number(stamp) * 1000).toISOString();
  return /^\d{13}$/.test(stamp ?? '') ? new Date(Number(stamp)).toISOString() : stamp;
}
