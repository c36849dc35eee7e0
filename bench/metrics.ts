import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { ApiClient } from '../cli/client';
import { silentUdpPort, startSnmpd } from '../lab/snmpd';
import { atEnd, report, startSubject, timed } from './support';

type SnmpLogin = Awaited<ReturnType<typeof startSnmpd>>['v2c' | 'v3'];

const NODES = 500;
const DEAD_NODES = 50;
const MINUTES = 2;
const MONTH_OF_SAMPLES = 30 * 1440;

/** Twenty counters of the agent's own SNMP group, so that every sample is a rate. */
const OIDS = [1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21].map(
  (arc) => `1.3.6.1.2.1.11.${arc}.0`,
);

async function addNode(client: ApiClient, name: string, login: SnmpLogin): Promise<number[]> {
  const { id: node } = await client.call('create-object', {
    class: 'node',
    name,
    address: '127.0.0.1',
  });
  await client.call('set-snmp-login', { object: node, ...login });
  const ids: number[] = [];
  for (const oid of OIDS) {
    ids.push((await client.call('create-metric', { node, name: oid, origin: 'snmp', oid })).id);
  }
  await client.call('add-threshold', { metricId: String(ids[0]), condition: '>', value: 1e9 });
  return ids;
}

async function addNodes(
  client: ApiClient,
  prefix: string,
  count: number,
  login: (index: number) => SnmpLogin,
): Promise<number[]> {
  const indexes = Array.from({ length: count }, (_, index) => index);
  return (
    await pLimit(4).map(indexes, (index) => addNode(client, `${prefix}-${index}`, login(index)))
  ).flat();
}

/** Counts the stored samples of every metric over whole minutes, once the first, unevenly spaced polls are past. */
async function measurePolling(client: ApiClient, ids: number[]): Promise<void> {
  await sleep(90_000 + MINUTES * 60_000);
  const load = loadavg()[0]?.toFixed(1);
  const to = Date.now() - 3000;
  const query = { period: `${MINUTES}m`, to: new Date(to).toISOString(), points: 1000 };
  const failing = await client.list('get-metrics', { state: 'error' });
  const series = await pLimit(4).map(ids, async (id) => {
    const { points } = await client.call('get-historical-data', { id, ...query });
    return points.map(([time]) => Date.parse(time));
  });
  // The count varies with what falls just inside the window. A missed poll would show as a long silence.
  const silences = series.map((times) => {
    const edges = [to - MINUTES * 60_000, ...times, to];
    return Math.max(...edges.slice(1).map((time, index) => time - (edges[index] as number)));
  });
  console.log(
    `${series.flat().length / MINUTES} samples stored a minute from ${ids.length} metrics; ` +
      `the longest that any went without one was ${Math.max(...silences)} ms; ` +
      `${failing.length} metrics show an error (load ${load})`,
  );
}

async function measureHistory(client: ApiClient): Promise<void> {
  const { id } = await client.call('create-metric', {
    node: 'live-0',
    name: 'month',
    origin: 'push',
  });
  const samples = Array.from({ length: MONTH_OF_SAMPLES }, (_, index) => ({
    name: 'month',
    value: index % 1440,
    time: new Date(Date.now() - (MONTH_OF_SAMPLES - index) * 60_000).toISOString(),
  }));

  await report('Push 8,640 samples', 5, () =>
    timed(() => client.call('push-samples', { node: 'live-0', samples: samples.splice(0, 8640) })),
  );
  for (const period of ['1h', '30d']) {
    await report(`Read ${period} as 240 points`, 9, () =>
      timed(() => client.call('get-historical-data', { id, period, points: 240 })),
    );
  }
}

export async function run(): Promise<void> {
  const { client } = await startSubject(() => ({ text: 'Hello.' }));
  const [snmpd, hole] = [await startSnmpd(), await silentUdpPort()];
  atEnd(() => Promise.all([snmpd.close(), hole.close()]));
  await client.call('change-setting', { name: 'Polling.Interval', value: 0 });
  await addNodes(client, 'dead', DEAD_NODES, () => ({ ...snmpd.v2c, port: hole.port }));
  await measurePolling(
    client,
    await addNodes(client, 'live', NODES, (index) => (index % 2 ? snmpd.v2c : snmpd.v3)),
  );
  await measureHistory(client);
}
