import { deepStrictEqual } from 'node:assert';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import express from 'express';
import type { InputOf, ReplyOf } from '../client';
import { createNetbox, V2_TOKEN } from '../lab/netbox';
import { atEnd, startSubject, withCleanUp } from './support';

type Report = ReplyOf<'sync-source'>;
type Counts = Partial<Pick<Report, 'created' | 'updated' | 'archived' | 'linksAdded'>>;

function addressOf(n: number, net: number): string {
  return `127.${net}.${n >> 8}.${n & 255}`;
}

async function serve(routes: (app: express.Express) => void): Promise<string> {
  const app = express();
  routes(app);
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(async () => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function measure(size: number): Promise<void> {
  const { client } = await startSubject(() => ({}));
  // Otherwise the server would start to poll the new nodes.
  await client.call('change-setting', { name: 'Polling.Interval', value: 0 });
  const devices = Array.from({ length: size }, (_, n) => ({
    id: n + 1,
    name: `node-${n}`,
    address: addressOf(n, 1),
    platform: 'Cisco IOS',
    site: `Site ${n % 100}`,
    role: 'Access',
  }));
  const netbox = createNetbox(devices, { maxPageSize: 1000 });
  netbox.data.cables = devices.map(({ id }) => [id, 'Gi0/1', (id % size) + 1, 'Gi0/2']);
  const url = await serve(netbox.routes);
  await client.call('create-source', { name: 'netbox', kind: 'netbox', url, login: { token: V2_TOKEN } });

  /** Returns the code that confirms the changes that the sync held back. */
  async function sync(
    label: string,
    options: Omit<InputOf<'sync-source'>, 'source'>,
    expected: Counts,
  ): Promise<string | undefined> {
    const began = performance.now();
    const report = await client.call('sync-source', { source: 'netbox', ...options });
    console.log(`${size} nodes and links, ${label}: ${Math.round(performance.now() - began)} ms`);
    deepStrictEqual(report, { ...report, ...expected });
    return report.confirmation ?? undefined;
  }

  await sync('preview', { dryRun: true }, { created: size });
  await sync('first sync', {}, { created: size, linksAdded: size });
  await sync('unchanged', {}, { created: 0, updated: 0, archived: 0, linksAdded: 0 });
  for (const device of devices)
    Object.assign(device, { address: addressOf(device.id, 2), site: `New ${device.id % 100}` });
  const moves = await sync('every address changed', {}, { updated: size });
  await sync('every node moved', { confirm: moves }, { updated: size });
  devices.length = 0;
  const removals = await sync('an empty source', {}, { archived: 0 });
  await sync('every node archived', { confirm: removals }, { archived: size });
}

export async function run(): Promise<void> {
  for (const size of [1000, 10_000]) await withCleanUp(() => measure(size));
}
