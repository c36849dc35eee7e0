import { join } from 'node:path';
import type { ApiClient } from '../cli/client';
import { buildRelease } from './baselines/cache';
import { compare, startSubject, timed } from './support';
import { addSite } from './support/sites';
import { treeSwitch } from './support/switches';

const SWITCHES = { name: 'switch', size: 1000, platform: 'linux' } as const;

function timeReading(client: ApiClient, route: 'discover-topology' | 'take-snapshots'): Promise<number> {
  return timed(async () => {
    const report = await client.call(route, {});
    if (report.complete !== SWITCHES.size) throw new Error(`Not all were read: ${JSON.stringify(report)}`);
  });
}

export async function run(): Promise<void> {
  const release = join(await buildRelease(), 'dist/cli/main.js');
  const today = await startSubject(() => ({}));
  // Otherwise the background job would already have read some of the switches, and left their sessions open.
  await today.client.call('change-setting', { name: 'Snapshots.IntervalHours', value: 0 });
  const servers = await addSite(today.client, SWITCHES, treeSwitch);
  const ours = await timeReading(today.client, 'discover-topology');
  for (const server of servers) server.dropConnections();
  const snapshot = await timeReading(today.client, 'take-snapshots');
  await today.stop();

  const { client } = await startSubject(() => ({}), {}, release);
  await addSite(client, SWITCHES, treeSwitch);
  const baseline = await timeReading(client, 'discover-topology');
  compare('Discovery of 1,000 switches, against 0.1.0', { ours, baseline, unit: 'ms', target: 5 });
  compare('A full snapshot of them, against their discovery', {
    ours: snapshot,
    baseline: ours,
    unit: 'ms',
    target: 0.5,
  });
}
