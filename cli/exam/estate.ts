import type { Alert } from '../../lab/exam/flows';
import type { ExamNetwork } from '../../lab/exam/network';
import type { ApiClient } from '../client';

/** Adds the network's nodes, with their roles as tags, in a new container. Returns the container's id. */
export async function addNodes(client: ApiClient, network: ExamNetwork): Promise<number> {
  // The exam decides when snapshots are taken.
  await client.call('change-setting', { name: 'Snapshots.IntervalHours', value: 0 });
  const { id: parentId } = await client.call('create-object', { class: 'container', name: 'Network' });
  for (const device of network.devices) {
    const { name, platform, role } = device;
    const { ssh } = network.node(device);
    await client.call('create-object', {
      class: 'node',
      name,
      parentId,
      address: '127.0.0.1',
      platform,
      tags: [role],
      ssh,
    });
  }
  return parentId;
}

/** Has Nocturne read the nodes, as it would have by itself in a network that it has watched for a while. */
export async function readNodes(client: ApiClient, network: ExamNetwork): Promise<void> {
  await client.call('discover-topology', { nodes: network.devices.map(({ name }) => name) });
  const { failed } = await client.call('take-snapshots', {});
  if (failed.length > 0) throw new Error(`Some nodes could not be read: ${JSON.stringify(failed)}`);
}

export async function sendAlerts(client: ApiClient, alerts: Alert[]): Promise<void> {
  for (const alert of alerts)
    await client.call('send-generic-alerts', { ...alert, node: alert.to, severity: 'major' });
}
