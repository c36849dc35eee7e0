import { report, startSubject, timed } from './support';
import { addSite } from './support/sites';
import { macOf, treeSwitch } from './support/switches';

const SIZE = 1000;

/** Times the questions about a discovered network. The benchmark `discovery` times the discovery itself. */
export async function run(): Promise<void> {
  const { client } = await startSubject(() => ({}));
  await client.call('change-setting', { name: 'Snapshots.IntervalHours', value: 0 });
  await addSite(client, { name: 'switch', size: SIZE, platform: 'linux' }, treeSwitch);
  const { complete } = await client.call('discover-topology', {});
  if (complete !== SIZE) throw new Error(`Only ${complete} were read in full`);

  const reads = {
    peers: () => client.call('get-node-peers', { node: 'switch-1' }),
    path: () => client.call('find-network-path', { from: 'switch-11', to: `switch-${SIZE - 1}` }),
    locate: () => client.call('locate-address', { address: macOf(50, 7) }),
    map: () => client.call('get-network-map'),
  };
  for (const [name, read] of Object.entries(reads))
    await report(`${SIZE} switches: ${name}`, 5, () => timed(read));
}
