import { createPrivateKey, sign } from 'node:crypto';
import pLimit from 'p-limit';
import { type ParsedKey, utils } from 'ssh2';
import type { ApiClient } from '../../cli/client';
import type { InputOf } from '../../client';
import { generateKey, type LabDevice, type LabSsh, type LabSshOptions, startLabSsh } from '../../lab/ssh';
import { atEnd } from './clean-up';
import { DEVICE_LOGIN } from './work';

export const HOST_KEY = generateKey();
const SIGNER = createPrivateKey(HOST_KEY);

/**
 * One thread plays all the devices, so a slow one would make every fast client look alike. ssh2 would decode the host
 * key again for each signature.
 */
const SERVER: LabSshOptions = {
  ...DEVICE_LOGIN,
  hostKeys: [
    {
      key: Object.assign(utils.parseKey(HOST_KEY) as ParsedKey, {
        sign: (data: Buffer) => sign('sha256', data, SIGNER),
      }),
    },
  ],
  joinsWrites: true,
  // Every client gets the same algorithms. asyncssh would choose a key exchange that costs several times as much.
  algorithms: {
    kex: ['curve25519-sha256', 'curve25519-sha256@libssh.org'],
    cipher: ['aes128-gcm@openssh.com'],
  },
};

/** A container of nodes named `<name>-0` onwards, which share its login. */
export async function addSite(
  client: ApiClient,
  { name, size, platform }: { name: string; size: number; platform: InputOf<'create-object'>['platform'] },
  deviceFor: (hostname: string, index: number) => LabDevice,
): Promise<LabSsh[]> {
  const { id: parentId } = await client.call('create-object', {
    class: 'container',
    name,
    ssh: DEVICE_LOGIN,
  });
  const hostnames = Array.from({ length: size }, (_, index) => `${name}-${index}`);
  return pLimit(4).map(hostnames, async (hostname, index) => {
    const server = await startLabSsh(deviceFor(hostname, index), SERVER);
    atEnd(server.close);
    const node = { class: 'node', name: hostname, parentId, address: '127.0.0.1', platform } as const;
    await client.call('create-object', { ...node, ssh: { port: server.port } });
    return server;
  });
}
