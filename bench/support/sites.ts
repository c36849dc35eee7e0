import pLimit from 'p-limit';
import type { ApiClient } from '../../cli/client';
import type { InputOf } from '../../client';
import { generateKey, type LabDevice, type LabSsh, startLabSsh } from '../../lab/ssh';
import { atEnd } from './clean-up';
import { DEVICE_LOGIN } from './work';

export const HOST_KEY = generateKey();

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
    const server = await startLabSsh(deviceFor(hostname, index), { ...DEVICE_LOGIN, hostKeys: [HOST_KEY] });
    atEnd(server.close);
    const node = { class: 'node', name: hostname, parentId, address: '127.0.0.1', platform } as const;
    await client.call('create-object', { ...node, ssh: { port: server.port } });
    return server;
  });
}
