import { randomBytes } from 'node:crypto';
import type { Platform } from '../../core/platforms';
import { createLinuxHost, type LinuxHost } from '../linux';
import { createNetworkDevice } from '../network';
import type { Neighbour } from '../network/types';
import { type LabDevice, type LabSsh, startLabSsh } from '../ssh';

interface LabNode {
  /** The body of POST /v1/objects. */
  record: { class: 'node'; name: string; address: string; platform: Platform; tags: string[]; ssh: object };
  server: LabSsh;
}

export interface LabEstate {
  nodes: LabNode[];
  webServers: [LinuxHost, LinuxHost];
  close(): Promise<void>;
}

const ROUTERS = { 'core-1': 'ios', 'core-2': 'junos', 'access-1': 'eos' } as const;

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
  const nodes = await Promise.all([
    ...webServers.map((host) => serve(host.name, 'linux', 'web', host)),
    ...Object.entries(ROUTERS).map(([hostname, platform]) =>
      serve(
        hostname,
        platform,
        'network',
        createNetworkDevice(platform, { hostname, neighbours: neighboursOf(hostname) }),
      ),
    ),
  ]);
  return {
    nodes,
    webServers,
    async close() {
      await Promise.all(nodes.map(({ server }) => server.close()));
    },
  };
}
