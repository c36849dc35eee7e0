import { z } from 'zod';
import { Refusal } from '../../../core/common/errors';
import type { SourceClient } from '../client';
import { pickFields, type Row, rows } from '../rows';
import { firstOf } from '../series';
import { signedIn } from './librenms';

export const librenmsList = z.enum(['devices', 'ports', 'alerts', 'events']);

const DEVICE =
  'hostname sysName status status_reason disabled uptime last_polled os version hardware serial location';
const PORT =
  'ifName ifAlias ifAdminStatus ifOperStatus ifSpeed ifMtu ifDuplex ifInOctets_rate ifOutOctets_rate ifInErrors_delta ifOutErrors_delta';
const ALERT = 'hostname rule severity acknowledged timestamp note';
const EVENT = 'datetime hostname type severity message';

/** Open alerts have the states 1 (alerting), 2 (acknowledged), 3 (worse) and 4 (better). */
const OPEN_STATES = '1,2,3,4';

export async function queryLibrenms(
  anonymous: SourceClient,
  list: z.output<typeof librenmsList>,
  deviceId: string | undefined,
  limit: number,
): Promise<{ items: Row[]; omitted?: number }> {
  const client = signedIn(anonymous);
  const shown = (found: Row[], fields: string): Row[] =>
    found.map((row) => pickFields(row, fields.split(' ')));
  const ofDevice = deviceId ? `/${encodeURIComponent(deviceId)}` : '';

  switch (list) {
    case 'devices': {
      const { devices } = await client.json(z.object({ devices: rows }), `/api/v0/devices${ofDevice}`);
      const downFirst = devices.toSorted((a, b) => Number(a.status) - Number(b.status));
      return firstOf(shown(downFirst, DEVICE), limit);
    }
    case 'ports': {
      if (!deviceId) throw new Refusal('invalid', 'node: It is required for the list of ports');
      const query = { columns: PORT.replaceAll(' ', ',') };
      const { ports } = await client.json(z.object({ ports: rows }), `/api/v0/devices${ofDevice}/ports`, {
        query,
      });
      return firstOf(shown(ports, PORT), limit);
    }
    case 'alerts':
      return firstOf(shown(await readAlerts(client, deviceId), ALERT), limit);
    case 'events': {
      const { logs, total } = await readLatestEvents(client, `/api/v0/logs/eventlog${ofDevice}`, limit);
      return { items: shown(logs.toReversed(), EVENT), omitted: total - logs.length || undefined };
    }
  }
}

/** LibreNMS cannot filter alerts by device, and gives only the id of their rule. */
async function readAlerts(client: SourceClient, deviceId?: string): Promise<Row[]> {
  const query = { state: OPEN_STATES };
  const { alerts } = await client.json(z.object({ alerts: rows }), '/api/v0/alerts', { query });
  const wanted = alerts.filter((alert) => !deviceId || String(alert.device_id) === deviceId);
  if (wanted.length === 0) return [];
  const { rules } = await client.json(z.object({ rules: rows }), '/api/v0/rules');
  const names = new Map(rules.map(({ id, name }) => [String(id), name]));
  return wanted.map((alert) => ({
    ...alert,
    rule: names.get(String(alert.rule_id)),
    acknowledged: Number(alert.state) === 2,
  }));
}

const eventPage = z.object({ logs: rows, total: z.coerce.number() });

/** The log comes oldest first, so the latest events are its last page. */
async function readLatestEvents(
  client: SourceClient,
  path: string,
  limit: number,
): Promise<z.output<typeof eventPage>> {
  const first = await client.json(eventPage, path, { query: { limit } });
  if (first.total <= limit) return first;
  return client.json(eventPage, path, { query: { limit, start: first.total - limit } });
}
