import { Registry } from '../../engine/gate/registry';
import { functions } from '../../features/estate/functions';
import { skill } from '../../features/metrics/skill';
import { startApi } from '../support/api';

export const MINUTE = 60_000;

/** An API with the skill's routes, and short ways to add metrics and samples. */
export async function startMetrics() {
  const api = await startApi({ services: { registry: new Registry(functions, [skill]) } });

  async function ok(response: ReturnType<typeof api.admin.post>) {
    const { status, body } = await response;
    if (status >= 300) throw new Error(`${status}: ${body.reason}`);
    return body;
  }

  async function node(name: string, more = {}): Promise<number> {
    const fields = { class: 'node', name, address: '127.0.0.1', platform: 'linux', ...more };
    return (await ok(api.admin.post('/v1/objects', fields))).id;
  }

  async function metric(
    nodeId: number,
    name: string,
    fields: object = { origin: 'push' },
    start = Date.now() - 60 * MINUTE,
  ) {
    const { id } = await ok(api.admin.post('/v1/metrics', { node: nodeId, name, ...fields }));
    const path = `/v1/metrics/${id}`;
    let clock = start;
    const tick = () => {
      clock += MINUTE;
      return new Date(clock).toISOString();
    };
    return {
      id: id as number,
      path,
      get: () => ok(api.admin.get(path)),
      /** A minute apart, and after those before. */
      push: (...values: number[]) =>
        ok(
          api.admin.post('/v1/metrics/push', {
            node: nodeId,
            samples: values.map((value) => ({ name, value, time: tick() })),
          }),
        ),
    };
  }

  const events = async (nodeId: number, prefix: string) =>
    (await ok(api.admin.get(`/v1/events?objectId=${nodeId}`))).items
      .filter(({ name }) => name.startsWith(prefix))
      .reverse();

  return { ...api, ok, node, metric, events };
}

export function useMetrics() {
  const lab = {} as Awaited<ReturnType<typeof startMetrics>>;
  beforeAll(async () => Object.assign(lab, await startMetrics()));
  afterAll(() => lab.close());
  return lab;
}
