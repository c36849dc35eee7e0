import { randomBytes } from 'node:crypto';
import type { Platform } from '../../core/platforms';
import { createLinuxHost, type LinuxHost } from '../linux';
import { createNetworkDevice, type NetworkDevice } from '../network';
import type { Neighbour, Port } from '../network/types';
import { type LabDevice, type LabSsh, startLabSsh } from '../ssh';

interface LabNode {
  /** The body of POST /v1/objects. */
  record: { class: 'node'; name: string; address: string; platform: Platform; tags: string[]; ssh: object };
  server: LabSsh;
}

export interface LabEstate {
  nodes: LabNode[];
  webServers: [LinuxHost, LinuxHost];
  /** Makes two harmless changes, and shuts down the port of web-2. Returns what turns that port on again. */
  changeNetwork(): () => void;
  close(): Promise<void>;
}

type End = [name: string, port: string];
const CABLES: [End, End][] = [
  [
    ['core-1', 'GigabitEthernet0/2'],
    ['core-2', 'ge-0/0/1'],
  ],
  [
    ['core-1', 'GigabitEthernet0/3'],
    ['access-1', 'Ethernet1'],
  ],
  [
    ['core-2', 'ge-0/0/2'],
    ['access-1', 'Ethernet2'],
  ],
  [
    ['access-1', 'Ethernet3'],
    ['web-1', 'eth0'],
  ],
  [
    ['access-1', 'Ethernet4'],
    ['web-2', 'eth0'],
  ],
];

function neighboursOf(hostname: string): Neighbour[] {
  return CABLES.flatMap(([one, other]): [End, End][] => [
    [one, other],
    [other, one],
  ])
    .filter(([[near]]) => near === hostname)
    .map(([[, localPort], [name, port]]) => ({ localPort, name, port }));
}

function router(hostname: string, platform: NetworkDevice['platform']): NetworkDevice {
  return createNetworkDevice(platform, { hostname, neighbours: neighboursOf(hostname) });
}

function setPort({ state }: NetworkDevice, name: string, changes: Partial<Port>): void {
  Object.assign(state.running.interfaces[name] ?? {}, changes);
}

/** Two web servers and three network devices, each behind its own SSH server on loopback. */
export async function startLabEstate(): Promise<LabEstate> {
  const login = { username: 'ops', password: randomBytes(12).toString('hex') };
  const serve = async (
    name: string,
    platform: Platform,
    tag: string,
    device: LabDevice,
  ): Promise<LabNode> => {
    const server = await startLabSsh(device, login);
    const ssh = { ...login, port: server.port };
    return { server, record: { class: 'node', name, address: '127.0.0.1', platform, tags: [tag], ssh } };
  };

  const webServers: LabEstate['webServers'] = [createLinuxHost('web-1'), createLinuxHost('web-2')];
  const [core1, core2, access] = [
    router('core-1', 'ios'),
    router('core-2', 'junos'),
    router('access-1', 'eos'),
  ];
  const nodes = await Promise.all([
    ...webServers.map((host) => serve(host.name, 'linux', 'web', host)),
    ...[core1, core2, access].map((device) =>
      serve(device.state.running.hostname, device.platform, 'network', device),
    ),
  ]);
  return {
    nodes,
    webServers,
    changeNetwork() {
      setPort(core1, 'GigabitEthernet0/2', { description: 'to core-2, circuit 4471' });
      setPort(access, 'Ethernet4', { up: false });
      core2.state.running.ntpServers.push('192.0.2.124');
      return () => setPort(access, 'Ethernet4', { up: true });
    },
    async close() {
      await Promise.all(nodes.map(({ server }) => server.close()));
    },
  };
}
