import { startLabSsh } from '../lab/ssh';
import { atEnd, report, startSubject, timed } from './support';

const SIZES = [100, 1000];
const FAN_OUT = 10;
const STATIONS_PER_SWITCH = 100;
const LOGIN = { username: 'ops', password: 'for-this-benchmark-only' };

const parentOf = (index: number): number => Math.floor((index - 1) / FAN_OUT);
const macOf = (index: number, station: number): string =>
  `02${index.toString(16).padStart(6, '0')}${station.toString(16).padStart(4, '0')}`;

/** What one switch in a tree of Linux bridges prints, by the first word of the command. */
function outputsOf(index: number): Record<string, string> {
  const stations = Array.from({ length: STATIONS_PER_SWITCH }, (_, station) => station);
  const uplink = `Interface: swp0, via: LLDP\n SysName: switch-${parentOf(index)}\n PortID: ifname down${index}`;
  return {
    grep: `Linux switch-${index} 6.1.0`,
    ip: stations
      .map((port) => `${port + 1}: swp${port}: <UP,LOWER_UP> mtu 1500`)
      .slice(0, 48)
      .join('\n'),
    lldpctl: index === 0 ? '' : uplink,
    bridge: stations.map((port) => `${macOf(index, port)} dev swp${(port % 47) + 1} master br0`).join('\n'),
  };
}

export async function run(): Promise<void> {
  const { client } = await startSubject(() => ({}));
  const time = (name: string, count: number, work: () => Promise<unknown>): Promise<void> =>
    report(name, count, () => timed(work));

  let index = 0;
  for (const size of SIZES) {
    for (; index < size; index++) {
      const outputs = outputsOf(index);
      const exec = (command: string): { stdout: string; stderr: string; exitCode: number } => ({
        stdout: outputs[command.split(' ')[0] ?? ''] ?? '',
        stderr: '',
        exitCode: 0,
      });
      const server = await startLabSsh({ attach() {}, exec }, LOGIN);
      atEnd(server.close);
      const ssh = { ...LOGIN, port: server.port };
      await client.call('create-object', {
        class: 'node',
        name: `switch-${index}`,
        address: '127.0.0.1',
        platform: 'linux',
        ssh,
      });
    }
    await time(`${size} switches: discover`, 1, async () => {
      const { complete } = await client.call('discover-topology', {});
      if (complete !== size) throw new Error(`Only ${complete} were read in full`);
    });
    const reads = {
      peers: () => client.call('get-node-peers', { node: 'switch-1' }),
      path: () => client.call('find-network-path', { from: 'switch-11', to: `switch-${size - 1}` }),
      locate: () => client.call('locate-address', { address: macOf(50, 7) }),
      map: () => client.call('get-network-map'),
    };
    for (const [name, read] of Object.entries(reads)) await time(`${size} switches: ${name}`, 5, read);
  }
}
