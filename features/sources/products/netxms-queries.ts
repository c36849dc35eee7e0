import { z } from 'zod';
import { Refusal } from '../../../core/common/errors';
import { rounded } from '../../metrics';
import { Rejection, type SourceClient } from '../client';
import { boundsOf, compactValue, isoTime, type Period } from '../series';

const SEVERITIES = ['normal', 'warning', 'minor', 'major', 'critical'];
const STATES = ['outstanding', 'acknowledged', 'resolved', 'terminated'];

/** The specification says Unix seconds where the server sends ISO text. */
const time = z.union([z.string(), z.number().transform(isoTime)]).nullish();
const text = z.string().nullish();

const alarm = z.object({
  id: z.int(),
  severity: z.int(),
  state: z.int(),
  source: z.int(),
  sourceName: text,
  message: z.string(),
  repeatCount: z.int().optional(),
  creationTime: time,
  lastChangeTime: time,
});

/** Most severe first, and then newest first. */
export async function readAlarms(session: SourceClient, rootObject?: string): Promise<{ source: number }[]> {
  const query = { rootObject, includeObjectDetails: true };
  const alarms = await session.json(z.array(alarm), '/v1/alarms', { query });
  return alarms
    .sort((a, b) => b.severity - a.severity || b.id - a.id)
    .map((one) => ({ ...one, severity: SEVERITIES[one.severity], state: STATES[one.state] }));
}

const currentValues = z.object({
  values: z.array(
    z.object({
      id: z.int(),
      name: z.string(),
      description: text,
      value: text,
      unitName: text,
      timestamp: time,
      errorCount: z.int().optional(),
      hasActiveThreshold: z.boolean().optional(),
    }),
  ),
});

export async function readMetrics(session: SourceClient, objectId: string, part = ''): Promise<object[]> {
  const { values } = await session.json(
    currentValues,
    `/v1/objects/${objectId}/data-collection/current-values`,
  );
  return values
    .filter(({ name, description }) => `${name}\n${description}`.toLowerCase().includes(part.toLowerCase()))
    .map((metric) => ({
      id: metric.id,
      name: metric.description || metric.name,
      value: metric.value ? compactValue(metric.value) : null,
      unit: metric.unitName || undefined,
      at: metric.timestamp,
      errors: metric.errorCount || undefined,
      overThreshold: metric.hasActiveThreshold || undefined,
    }));
}

const figure = z.number().transform(rounded).optional();
const history = z.object({
  description: text,
  unitName: text,
  values: z.array(z.object({ timestamp: time, value: text, min: figure, avg: figure, max: figure })),
});

/** The server groups the raw tier of a numeric metric into buckets. Other metrics and older servers give raw points. */
export async function readNetxmsHistory(
  session: SourceClient,
  objectId: string,
  { metricId, points, ...period }: Period & { metricId: number; points: number },
): Promise<object> {
  const { from, to } = boundsOf(period);
  const path = `/v1/objects/${objectId}/data-collection/${metricId}/history`;
  const query = { timeFrom: from, timeTo: to, maxDataPoints: points, tier: 'raw' };
  const { description, unitName, values } = await session.json(history, path, { query });
  const rows = values
    .sort((a, b) => Date.parse(a.timestamp ?? '') - Date.parse(b.timestamp ?? ''))
    .map(({ timestamp, value, min, avg, max }) =>
      typeof value === 'string' ? [timestamp, compactValue(value)] : [timestamp, avg, min, max],
    );
  // Buckets are aligned to the clock, so there may be one more than was asked for.
  const kept = rows.slice(-points - 1);
  return {
    name: description,
    unit: unitName || undefined,
    columns: kept[0]?.length === 2 ? ['time', 'value'] : ['time', 'avg', 'min', 'max'],
    rows: kept,
    earlierOmitted: rows.length - kept.length || undefined,
  };
}

export const netxmsLogName = z.enum(['events', 'syslog']);

const LOGS = {
  events: {
    name: 'EventLog',
    columns: {
      time: 'event_timestamp',
      source: 'event_source',
      severity: 'event_severity',
      text: 'event_message',
    },
    severities: SEVERITIES,
  },
  syslog: {
    name: 'syslog',
    columns: { time: 'msg_timestamp', source: 'source_object_id', severity: 'severity', text: 'msg_text' },
    severities: ['emergency', 'alert', 'critical', 'error', 'warning', 'notice', 'info', 'debug'],
  },
};

const logPage = z.object({ records: z.array(z.record(z.string(), z.unknown())) });

export interface LogQuery extends Period {
  log: z.output<typeof netxmsLogName>;
  text?: string;
  offset: number;
  limit: number;
}

/** Newest first. Each page runs the query again, so the next one is given the same end. */
export async function readLog(
  session: SourceClient,
  objectId: string | undefined,
  query: LogQuery,
): Promise<object> {
  const { name, columns, severities } = LOGS[query.log];
  const { from, to } = boundsOf(query);
  const { offset, limit } = query;
  const filters = [
    { column: columns.time, type: 'range', from, to },
    objectId && { column: columns.source, type: 'equals', value: Number(objectId) },
    query.text && { column: columns.text, type: 'like', value: `%${query.text}%` },
  ].filter(Boolean);
  const body = { filters, orderBy: [{ column: columns.time, descending: true }], offset, limit };
  const { records } = await session
    .json(logPage, `/v1/logs/${name}/query`, { method: 'POST', body })
    .catch((error: unknown) => {
      if (!(error instanceof Rejection && error.status === 404)) throw error;
      throw new Refusal('unavailable', 'This NetXMS offers no logs over its API. Release 6.2.3 does not.');
    });
  return {
    columns: ['time', 'netxmsObjectId', 'severity', 'text'],
    rows: records.map((record) => [
      time.catch(null).parse(record[columns.time]),
      record[columns.source],
      severities[Number(record[columns.severity])],
      record[columns.text],
    ]),
    next: records.length === limit ? { offset: offset + limit, until: isoTime(to) } : undefined,
  };
}
