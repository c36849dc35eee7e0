import { randomBytes } from 'node:crypto';
import { type NewAlarm, raiseAlarms } from '../../core/estate/alarms';
import { createRegistry } from '../../features';
import { processEvents } from '../../features/event-rules/process';
import { startAnalyses } from '../../features/incidents/analysis/start';
import { startApi, type TestApi } from '../support/api';

/** An API with no worker, so a test says when events are processed. Each test starts with no rules and no incidents. */
export function useEstate() {
  const api = {} as TestApi;
  beforeAll(
    async () => Object.assign(api, await startApi({ services: { registry: createRegistry() } })),
    60_000,
  );
  afterAll(() => api.close());
  beforeEach(async () => {
    await api.db.run`
      with a as (delete from event_rules), b as (delete from event_progress), c as (delete from incidents),
        d as (delete from messages), e as (delete from settings), f as (delete from server_actions)
      delete from rule_firings`;
  });

  async function ok(response: ReturnType<typeof api.admin.post>) {
    const { status, body } = await response;
    if (status >= 300) throw new Error(`${status}: ${JSON.stringify(body)}`);
    return body;
  }

  const items = async (path: string, client = api.admin) => (await ok(client.get(path))).items as any[];
  const unique = (prefix: string) => `${prefix}-${randomBytes(3).toString('hex')}`;

  async function add(kind: string, fields: object = {}) {
    const object = { class: kind, name: unique(kind), ...fields };
    return { id: (await ok(api.admin.post('/v1/objects', object))).id as number, name: object.name };
  }

  const processBatch = () => processEvents({ ...api.services, signal: new AbortController().signal });

  return {
    api,
    ok,
    items,
    unique,
    add,
    processBatch,
    node: (fields: object = {}) => add('node', { address: '127.0.0.1', ...fields }),
    rule: (fields: object) => ok(api.admin.post('/v1/event-rules', { name: unique('rule'), ...fields })),
    async alarm(objectId: number | null, fields: Partial<NewAlarm> = {}) {
      const alarm = {
        key: unique('key'),
        source: 'generic',
        severity: 'major',
        message: 'It is broken',
      } as const;
      return (await raiseAlarms(api.db, [{ ...alarm, objectId, ...fields }]))[0]!.id;
    },
    async process() {
      while ((await processBatch()).kind !== 'end');
    },
    analyse: () => startAnalyses(api.services),
    set: (name: string, value: unknown) => ok(api.admin.put(`/v1/settings/${name}`, { value })),
    titles: async (client = api.admin) => (await items('/v1/messages', client)).map(({ title }) => title),
  };
}
