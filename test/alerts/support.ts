import { reconcileAlerts } from '../../features/alerts/intake';
import { startApi } from '../support/api';

/** An API with an intake token. `reset` empties it between tests. */
export async function startIntake() {
  const api = await startApi();
  const { db } = api;
  const issued = await api.admin.post('/v1/tokens', { name: 'intake', rights: ['send-alerts'] });
  const sender = api.withToken(issued.body.token);
  const alarms = async (state = 'active'): Promise<any[]> =>
    db.all`
      select alarms.*, objects.name as object from alarms left join objects on objects.id = object_id
      where ${state} = 'all' or active order by alarms.id`;
  return {
    ...api,
    token: issued.body.token as string,
    alarms,
    connect: (format: string, name = format) =>
      api.admin.call('create-alert-sender', { format, name, baseUrl: api.url }),
    senders: async () => (await api.admin.call('list-alert-senders')).items,
    send: (format: string, body: unknown, headers?: Record<string, string>) =>
      sender.post(`/v1/intake/${format}`, body, headers),
    async addNode(name: string, address: string, aliases: string[] = []) {
      expect((await api.admin.post('/v1/objects', { class: 'node', name, address, aliases })).status).toBe(
        201,
      );
    },
    async set(name: string, value: unknown) {
      expect((await api.admin.put(`/v1/settings/${name}`, { value })).status).toBe(200);
    },
    reconcile: () => reconcileAlerts(api.services, new AbortController().signal),
    /** Makes everything that has happened so far that much older. */
    async pass(minutes: number) {
      const age = `${minutes} minutes`;
      await db.run`update alarms set changed_at = changed_at - ${age}::interval`;
      await db.run`
        update alerts set heard_at = heard_at - ${age}::interval, recovered_at = recovered_at - ${age}::interval,
          unlisted_since = unlisted_since - ${age}::interval`;
    },
    async reset() {
      await db.run`
        with e as (delete from events), a as (delete from alerts) delete from settings where name like 'Alerts.%'`;
      await db.run`delete from alarms`;
    },
  };
}

export type Intake = Awaited<ReturnType<typeof startIntake>>;

const minute = (n: number) => new Date(Date.UTC(2030, 0, 1, 0, n)).toISOString();

export function firing(labels: Record<string, string> = {}, start = 0) {
  return {
    status: 'firing',
    labels: { alertname: 'LinkDown', severity: 'warning', ...labels },
    annotations: { summary: 'The uplink is down' },
    startsAt: minute(start),
    endsAt: '0001-01-01T00:00:00Z',
  };
}

export function resolved(labels: Record<string, string> = {}, start = 0, end = start + 5) {
  return { ...firing(labels, start), status: 'resolved', endsAt: minute(end) };
}

export function notification(...alerts: object[]) {
  return { version: '4', groupKey: '{}:{}', externalURL: 'http://alertmanager.invalid:9093', alerts };
}
