import { once } from 'node:events';
import { connect } from 'node:net';
import { liveRedactor } from '../../core/access/redaction';
import { createRegistry } from '../../features';
import type { NewLine } from '../../features/logs/line';
import { storeLines } from '../../features/logs/store';
import { startApi, type TestApi } from '../support/api';

type Client = Pick<TestApi['admin'], 'get'>;

/** One API in process for a file, with every function's route. */
export function useLogApi() {
  const api = {} as TestApi;
  beforeAll(async () => {
    let live: ReturnType<typeof liveRedactor>;
    const services = { registry: createRegistry(), redact: (text, platform) => live.redact(text, platform) };
    Object.assign(api, await startApi({ services }));
    live = liveRedactor(api.db, api.services.bus, api.services.vault, []);
  });
  afterAll(() => api.close());

  async function ask(path: string, query: Record<string, unknown> = {}, client: Client = api.admin) {
    const { status, body } = await client.get(`/v1/logs/${path}?${new URLSearchParams(query as never)}`);
    if (status !== 200) throw new Error(`${status}: ${body.reason}`);
    return body;
  }

  return {
    api,
    ask,
    messages: async (query: Record<string, unknown>, client?: Client): Promise<string[]> =>
      (await ask('search', { limit: 1000, ...query }, client)).items.map(({ message }) => message),
    plant: (lines: Partial<NewLine>[]) =>
      storeLines(
        api.db,
        lines.map((line) => ({ log: 'syslog', receivedAt: Date.now() - 1000, message: '', ...line })),
      ),
    async addNode(name: string, fields = {}): Promise<number> {
      return (await api.admin.post('/v1/objects', { class: 'node', name, address: '127.0.9.9', ...fields }))
        .body.id;
    },
    async set(name: string, value: unknown) {
      expect((await api.admin.put(`/v1/settings/${name}`, { value })).body).toMatchObject({ value });
    },
  };
}

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export async function dial(port: number) {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect');
  return socket.on('error', () => {}).resume();
}
