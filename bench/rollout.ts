import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from '../cli/client';
import { createNetworkDevice } from '../lab/network';
import { buildRelease } from './baselines/cache';
import { compare, type InstantModel, startInstantModel, startSubject, startTask, until } from './support';
import { addSite } from './support/sites';

const NODES = 500;
const SNAPSHOT_IS_OLD_MS = 10_000;
const LINE = 'ntp server 192.0.2.50';

/** Milliseconds from the approval until the model has the result. */
export async function timeRollout(
  client: ApiClient,
  model: InstantModel,
  hasSnapshots: boolean,
): Promise<number> {
  const servers = await addSite(client, { name: 'campus', size: NODES, platform: 'ios' }, (hostname) =>
    createNetworkDevice('ios', { hostname }),
  );
  if (hasSnapshots) {
    // As in a real estate, each node has an old snapshot. So a new one is taken before its write.
    await client.call('take-snapshots', {});
    for (const server of servers) server.dropConnections();
    await sleep(SNAPSHOT_IS_OLD_MS);
  }
  const commands = [`configure terminal\n${LINE}\nend`];
  const requests: { at: number; body: Buffer }[] = [];
  model.script = (body) =>
    requests.push({ at: performance.now(), body }) === 1
      ? { calls: [{ name: 'execute-fleet-command', arguments: { container: 'campus', commands } }] }
      : { text: 'Done.' };
  await startTask(client);
  const { id } = await until(async () => (await client.call('list-approvals', {})).items[0]);

  const began = performance.now();
  await client.call('approve-call', { id });
  const { at, body } = await until(() => requests[1]);
  const sentOnce = servers.every(({ executed }) => executed.filter((line) => line === LINE).length === 1);
  if (!sentOnce || !body.includes(`${NODES} succeeded`)) throw new Error('Not every node was changed once');
  return at - began;
}

export async function run(): Promise<void> {
  const release = join(await buildRelease(), 'dist/cli/main.js');
  const model = await startInstantModel();
  const today = await startSubject(model);
  const ours = await timeRollout(today.client, model, true);
  await today.stop();
  const baseline = await timeRollout((await startSubject(model, {}, release)).client, model, false);
  compare(`An approved write on ${NODES} nodes, against 0.1.0`, { ours, baseline, unit: 'ms', target: 10 });
}
