import { createRegistry } from '../../features';
import { startApi, type TestApi } from '../support/api';

type Output = string | Error | { output: string; truncated: boolean };

/** An API whose nodes print what the test puts in their `outputs`, and refuse any other command. */
export function useEstate() {
  const printed = new Map<number, Record<string, Output>>();
  const asked: number[] = [];
  async function run(nodeId: number, command: string) {
    asked.push(nodeId);
    const output = printed.get(nodeId)?.[command];
    if (output instanceof Error) throw output;
    if (output === undefined) return { ok: false, output: '% Invalid input' };
    return typeof output === 'string' ? { ok: true, output } : { ok: true, ...output };
  }

  const estate = {
    api: {} as TestApi,
    asked,
    async add(name: string, outputs: Record<string, Output>, fields = {}) {
      const node = { class: 'node', name, address: '127.0.0.1', platform: 'ios', ...fields };
      const { id } = (await estate.api.admin.post('/v1/objects', node)).body;
      printed.set(id, outputs);
      return { id: id as number, outputs };
    },
    get: async (path: string) => (await estate.api.admin.get(path)).body,
    post: async (path: string, body: object) => (await estate.api.admin.post(path, body)).body,
  };
  beforeAll(async () => {
    estate.api = await startApi({ services: { registry: createRegistry(), devices: { run } as any } });
  });
  afterAll(() => estate.api.close());
  return estate;
}
