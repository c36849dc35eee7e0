import { createNetworkDevice, type DeviceOptions } from '../../../lab/network';
import { startLabSsh } from '../../../lab/ssh';
import { call, LAB_PASSWORD, replies, resultsIn, useNocturne } from '../../support/nocturne';

export const fleet = (container: string, ...commands: string[]) =>
  call('execute-fleet-command', { container, commands });

/** A real Nocturne, and ways to fill it with lab switches and to make calls as a model would. */
export function useFleet(options?: Parameters<typeof useNocturne>[0]) {
  const nocturne = useNocturne(options);
  const servers: { close(): Promise<void> }[] = [];
  afterAll(() => Promise.all(servers.map((server) => server.close())));

  /** A container of IOS switches named `<name>-001` onwards. Each holds a copy of one login, named `name`. */
  async function addSite(name: string, size: number, options: Partial<DeviceOptions> = {}, ssh = {}) {
    const { id: parentId } = await nocturne.ok(
      nocturne.admin.post('/v1/objects', { class: 'container', name }),
    );
    const switches = [];
    for (let number = 1; number <= size; number++) {
      const hostname = `${name}-${String(number).padStart(3, '0')}`;
      const device = createNetworkDevice('ios', { hostname, ...options });
      const login = { username: name, password: LAB_PASSWORD };
      const server = await startLabSsh(device, login);
      servers.push(server);
      const node = { class: 'node', name: hostname, parentId, address: '127.0.0.1', platform: 'ios' };
      const { id } = await nocturne.ok(
        nocturne.admin.post('/v1/objects', { ...node, ssh: { ...login, ...ssh, port: server.port } }),
      );
      switches.push({ id, parentId, name: hostname, server, state: device.state });
    }
    return switches;
  }

  /** Starts a task that makes these calls in one reply. */
  async function start(...calls: ReturnType<typeof call>[]) {
    const task = await nocturne.task(replies({ calls }));
    const results = async () => {
      await task.until('completed');
      return resultsIn(task.requests.at(-1)!);
    };
    return { ...task, results };
  }

  return {
    nocturne,
    addSite,
    start,
    /** What the model is told of a call that needs nobody's approval. */
    unasked: async (made: ReturnType<typeof call>) => (await (await start(made)).results())[0]!,
    /** What the model is told of a call, once it has been approved. */
    async approved(made: ReturnType<typeof call>) {
      const task = await start(made);
      await nocturne.approve(await task.approval());
      return (await task.results())[0]!;
    },
  };
}
