import pLimit from 'p-limit';
import { request } from 'undici';
import type { ApiClient } from '../cli/client';
import { pathOf } from '../client';
import type { Database } from '../core/store/db';
import { addHost, secondsOf, startServers, startSubject } from './support';

const ALERTS = 10_000;
const SENDERS = 64;

/** Sends 10,000 alerts about `host`, spread over the APIs. It avoids fetch, which would use more of the cores than they do. */
export async function storm(
  clients: [ApiClient, ...ApiClient[]],
  db: Database,
  name: string,
  alertsARequest: number,
): Promise<void> {
  const { token } = await clients[0].call('create-token', { name, rights: ['send-alerts'] });
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const batches = Array.from({ length: ALERTS / alertsARequest }, (_, batch) =>
    Array.from({ length: alertsARequest }, (_, n) => ({
      status: 'firing',
      labels: { alertname: name, instance: 'host', link: `${batch}/${n}`, severity: 'major' },
    })),
  );
  const took = await secondsOf(() =>
    pLimit(SENDERS).map(batches, async (alerts, n) => {
      const url = `${clients[n % clients.length]?.server}${pathOf('send-alertmanager-alerts')}`;
      await (await request(url, { method: 'POST', headers, body: JSON.stringify({ alerts }) })).body.dump();
    }),
  );
  const [stored] = await db.column<number>`select count(*) from alarms where message like ${`${name}%`}`;
  console.log(`${stored} alerts, ${alertsARequest} a request, are stored in ${took}`);
}

export async function run(): Promise<void> {
  const { env, db } = await startServers();
  const { client } = await startSubject(() => ({}), env);
  await addHost(client);
  await storm([client], db, 'LinkDown', 100);
  await storm([client], db, 'FanStopped', 1);
}
