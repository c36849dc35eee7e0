import { raiseAlarms } from '../../core/estate/alarms';
import { recordProbes } from '../../core/estate/reachability';
import { Registry } from '../../engine/gate/registry';
import { skill } from '../../features/estate/alarm-skill';
import { functions } from '../../features/estate/functions';
import { startApi } from '../support/api';

/** An API with the estate's functions, and short ways to fill its tree. */
export async function startEstate() {
  const api = await startApi({ services: { registry: new Registry(functions, [skill]) } });

  async function create(object: Record<string, unknown>): Promise<number> {
    const { status, body } = await api.admin.post('/v1/objects', object);
    if (status !== 201) throw new Error(`${status}: ${body.reason}`);
    return body.id;
  }

  async function alarm(key: string, objectId: number | null, severity: any = 'major', message = key) {
    const [raised] = await raiseAlarms(api.db, [{ key, source: 'test', objectId, severity, message }]);
    return raised!;
  }

  /** Records polls without dialling. */
  async function polled(id: number, ...outcomes: ('answered' | 'missed' | 'inconclusive')[]) {
    await api.db.run`insert into reachability (node_id) values (${id}) on conflict do nothing`;
    for (const outcome of outcomes) await recordProbes(api.db, [{ id, outcome, detail: outcome }]);
  }

  return {
    ...api,
    create,
    alarm,
    polled,
    container: (name: string, more = {}) => create({ class: 'container', name, ...more }),
    node: (name: string, more = {}) =>
      create({ class: 'node', name, address: '127.0.0.1', platform: 'linux', ...more }),
    statusOf: async (id: number) => (await api.admin.get(`/v1/objects/${id}`)).body.status,
  };
}

export type Estate = Awaited<ReturnType<typeof startEstate>>;

export const namesOf = (objects: { name: string }[]) => objects.map(({ name }) => name);
